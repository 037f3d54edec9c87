//! The configuration that `init` writes, and its report.

use std::collections::BTreeSet;

use serde_json::json;

use super::diagnostics::diagnostics;
use super::output::{self, Format};
use super::style::{Style, safe_list};
use super::{rehearsal, views, workflow};
use crate::base::error::{Error, Result};
use crate::base::text::{listing, printable_lines};
use crate::init::concern::Concern;
use crate::lint::Finding;
use crate::model::config::{self, Declaration, Level};
use crate::model::workflow::{Workflow, WorkflowStep, secret_name};
use crate::rehearsal::Rehearsal;

const HEADER: &str = "# `mcp-evolution snapshot` captures each server again. Only that, `probe`, `rehearse` and `init` start one.";
const LISTED_NAMES: usize = 9;

/// `earlier` is the text of a file that is there already.
pub fn configuration(earlier: Option<&str>, servers: &[Declaration]) -> Result<String> {
    #[derive(serde::Serialize)]
    struct File<'f> {
        server: &'f [Declaration],
    }
    let entries = toml::to_string(&File { server: servers })
        .map_err(|error| Error::Usage(format!("cannot write TOML: {error}")))?;
    let start = earlier.unwrap_or(HEADER).trim_end();
    let mut added = format!("\n\n{entries}");
    if start.contains("\r\n") {
        added = added.replace('\n', "\r\n");
    }
    Ok(start.to_owned() + &added)
}

/// What `init` did.
#[derive(Default)]
pub struct SetupReport {
    /// Each file's path, and what it is for.
    pub files: Vec<(String, String)>,
    pub workflow: Workflow,
    /// The path and the text of a workflow that was there already.
    pub kept_workflow: Option<(String, String)>,
    /// The variables that need no real value.
    pub placeholders: BTreeSet<String>,
    /// The variables and headers whose values were written down.
    pub kept: Vec<String>,
    pub concerns: Vec<Concern>,
    pub rehearsals: Vec<Rehearsal>,
    /// The listing and the Dockerfile by which the workflow starts a server too.
    pub also_started: Vec<String>,
    pub has_image: bool,
    pub is_in_repository: bool,
    pub source: EntrySource,
}

/// Where the entries come from. A client's file goes by its path.
#[derive(Default)]
pub enum EntrySource {
    #[default]
    Typed,
    Copied(String),
    Followed(String),
}

impl SetupReport {
    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.concerns.iter().filter_map(|concern| match concern {
            Concern::Finding(finding) => Some(&**finding),
            _ => None,
        })
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for warning in self.concerns.iter().filter_map(worded) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        if self.kept_workflow.is_some() {
            return warnings;
        }
        for step in &self.workflow.steps {
            if let WorkflowStep::Marked(task) = step {
                warnings.push(format!("You must write one step of the workflow yourself. It is marked with TODO: {task}."));
            }
        }
        warnings
    }

    fn workflow_lacks(&self) -> String {
        self.kept_workflow
            .as_ref()
            .map(|(_, text)| workflow::lacking(&self.workflow, text))
            .unwrap_or_default()
    }
}

fn worded(concern: &Concern) -> Option<String> {
    Some(match concern {
        Concern::AbsolutePath(path) => format!(
            "The absolute path {path} only works on this machine. In the entry, write a path inside the repository, or the name of a program on PATH."
        ),
        Concern::Backslash(word) => format!(
            "The backslash in {word} only works on Windows, and the workflow runs on Linux. Write / in the entry."
        ),
        Concern::LoopbackWithoutCommand => {
            "The address is a loopback one, and nothing listens there in the workflow. \
            Give the entry the command that starts the server, as `init --url URL -- COMMAND` does."
                .into()
        }
        Concern::Ignored(path) => format!(
            "git ignores {path}, so `git add` would leave it out. Add this line to .gitignore: !{path}"
        ),
        Concern::TokenUnassigned(snapshot) => format!(
            "Several entries now have an address, so MCP_TOKEN no longer goes to that of {snapshot}. If it needs the token, give it token-env = \"MCP_TOKEN\"."
        ),
        Concern::ValuesLeftOut(paths) => format!(
            "These values differ from start to start, so skip-values leaves them out of the snapshot: {}.",
            safe_list(paths, LISTED_NAMES)
        ),
        Concern::ItemsVary(names) => format!(
            "Two captures differ in {}, so the snapshot will be stale at each run. Make the server list the same each \
             time, or leave such resources out with skip-resources.",
            safe_list(names, LISTED_NAMES)
        ),
        Concern::Formatter(advice) => advice.clone(),
        Concern::NotProbed(error) => {
            format!("The workflow's probe could not be tried here: {error}")
        }
        Concern::NotRehearsed(error) => {
            format!("The workflow's rehearsal could not be tried here: {error}")
        }
        Concern::NoStartInSandbox(log) => format!(
            "The server does not start in the sandbox, so the workflow has no rehearsal. Give it what it lacks under \
             [server.rehearsal], try `mcp-evolution rehearse`, and run init again for the step.\n  | {}",
            log.join("\n  | ")
        ),
        Concern::Finding(_) => return None,
    })
}

pub fn report(setup: &SetupReport, format: Format, style: Style) -> Result<String> {
    let paths: Vec<&str> = setup.files.iter().map(|(path, _)| path.as_str()).collect();
    if format == Format::Json {
        let findings = setup
            .findings()
            .map(|finding| views::Finding::of(&finding.clone().into()));
        return output::json(&json!({
            "ok": true,
            "files": paths,
            "variables": setup.workflow.variables,
            "secrets": Vec::from_iter(setup.workflow.variables.iter().map(|name| secret_name(name))),
            "placeholders": setup.placeholders,
            "kept": setup.kept,
            "vendors": setup.workflow.vendors,
            "warnings": setup.warnings(),
            "findings": Vec::from_iter(findings),
            "rehearsals": setup.rehearsals,
            "workflowLacks": setup.workflow_lacks(),
        }));
    }
    let mut out = what_was_written(setup);
    out.extend(
        setup
            .rehearsals
            .iter()
            .map(|first| rehearsal::summary(first, style)),
    );
    for warning in setup.warnings() {
        out += &format!("warning: {warning}\n");
    }
    let mut ending = String::from(if setup.workflow.vendors.is_empty() {
        "\nAfter you change the server, run `mcp-evolution snapshot`, then `mcp-evolution check`.\n\
         To compare what its tools do, run `mcp-evolution rehearse`. Now commit these files:\n\n"
    } else {
        "\nTo review an upgrade here, run `mcp-evolution snapshot`, then `mcp-evolution check`.\n\
         To hear only of the tools that you use, list them under `tools`. Now commit these files:\n\n"
    });
    ending += &format!(
        "    git add {}\n",
        shlex::try_join(paths).unwrap_or_default()
    );
    ending += "    git commit -m \"Gate changes to the MCP server\"\n";
    Ok(printable_lines(&out) + &forecast(setup, style) + &printable_lines(&ending))
}

/// `text` is that of the workflow at `path`.
pub fn rehearsal_offer(path: &str, text: &str, build: &[String], format: Format) -> Result<String> {
    let lacks = workflow::lacking_rehearsal(text);
    if format == Format::Json {
        return output::json(
            &json!({"ok": true, "files": [], "build": build, "workflowLacks": lacks}),
        );
    }
    let mut out = format!(
        "This server is set up already, so nothing was written. To rehearse its tools, add this to {path}:\n\n"
    );
    out.extend(lacks.lines().map(|line| format!("    {line}\n")));
    if !build.is_empty() {
        out += &format!(
            "\nAdd this to its entry in {}:\n\n    build = {}\n",
            config::FILE,
            toml::Value::from(build.to_vec())
        );
    }
    Ok(printable_lines(&out))
}

fn what_was_written(setup: &SetupReport) -> String {
    let mut out = String::new();
    for (path, purpose) in &setup.files {
        out += &format!("Wrote {path}: {purpose}.\n");
    }
    if let Some((path, _)) = &setup.kept_workflow {
        let lacks = setup.workflow_lacks();
        out += &format!("Left {path} as it is.");
        out += if lacks.is_empty() {
            "\n"
        } else {
            " It lacks this:\n"
        };
        out.extend(lacks.lines().map(|line| format!("    {line}\n")));
        if !lacks.is_empty() {
            out += "A daily workflow needs the same steps and variables.\n";
        }
    }
    if !setup.also_started.is_empty() {
        out += &format!(
            "The workflow also starts the server by {}, as its users do.\n",
            listing(&setup.also_started, usize::MAX)
        );
    }
    if setup.has_image {
        out += "The image was not built here. To try it before you commit, run `mcp-evolution probe --packed`.\n";
    }
    if let Some(runner) = setup.workflow.runner {
        out += &format!(
            "The package does not run on Linux, so the workflow runs on {runner}, without a rehearsal.\n"
        );
    }
    if !setup.placeholders.is_empty() {
        let names = listing(&setup.placeholders, usize::MAX);
        out += &format!(
            "A placeholder will do for {names}, so the workflow needs no secret for that.\n"
        );
    }
    for name in &setup.workflow.variables {
        out += &match name.as_str() {
            "GITHUB_TOKEN" => {
                "Set GITHUB_TOKEN in your shell. The workflow uses the job's own token.\n"
                    .to_owned()
            }
            _ => format!(
                "Set {name} in your shell, and add the repository secret {}. Forks and Dependabot do not get it.\n",
                secret_name(name)
            ),
        };
    }
    out += &match &setup.source {
        EntrySource::Typed => kept_as_written(setup),
        EntrySource::Copied(file) => format!(
            "The entries are copies, since {file} is not committed here. A new version in that file will go unseen.\n\
             Its variables and headers are stored as references. Where one is only a setting, write its value into the entry.\n{}",
            kept_as_written(setup)
        ),
        EntrySource::Followed(file) => {
            format!(
                "The entries follow {file}, so a new version there is what gets started. The workflow needs that file committed, with no secret in it.\n"
            )
        }
    };
    if !setup.workflow.vendors.is_empty() {
        out += &format!(
            "Marked as vendor: {}. The workflow starts other people's code, which gets only ordinary variables and its own env.\n",
            listing(&setup.workflow.vendors, usize::MAX)
        );
    }
    if !setup.is_in_repository {
        out += "This folder is not a git repository yet. Run `git init` first.\n";
    }
    out
}

fn kept_as_written(setup: &SetupReport) -> String {
    if setup.kept.is_empty() {
        return String::new();
    }
    format!(
        "{} holds the values of {}.\n",
        config::FILE,
        listing(&setup.kept, usize::MAX)
    )
}

/// The findings that the first run will have.
fn forecast(setup: &SetupReport, style: Style) -> String {
    let shown = diagnostics(setup.findings(), style);
    if shown.is_empty() {
        return shown;
    }
    let errors = setup
        .findings()
        .filter(|finding| finding.level == Level::Error);
    let rules: BTreeSet<&str> = errors.map(|finding| finding.rule.id).collect();
    if rules.is_empty() {
        return format!("\n{}\n", shown.trim_end());
    }
    let mut out = format!(
        "\n{shown}The first run would fail on this. Fix it, or lower it for now in {}:\n\n    [rules]\n",
        config::FILE
    );
    out.extend(
        rules
            .iter()
            .map(|rule| format!("    {rule} = \"warning\"\n")),
    );
    if setup.workflow.is_packed {
        out += "\nIf nobody installs this server as a package, remove `package` from its entry, and --packed from the workflow.\n";
    }
    out
}

//! `check`, driven by the runner's environment, with the comment, annotations and outputs.

mod evaluation;
mod event;
mod runner;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use self::event::{Event, Plan};
use self::runner::{annotate, flag, input, list, parsed, variable};
use crate::base::error::{Error, Result};
use crate::gate::{self, Inputs, Report};
use crate::io::git::History;
use crate::io::github::{Api, Posting};
use crate::io::inputs::{self, Policy};
use crate::io::{files, tree};
use crate::model::config::{self, Level};
use crate::render::{self, Gate, MAX_COMMENT_BYTES, Style};

/// The runner drops a summary over 1 MiB.
const MAX_SUMMARY_BYTES: usize = 1_000_000;
/// It keeps this many annotations of each severity.
const MAX_ANNOTATIONS: usize = 10;
const TITLE: &str = "mcp-evolution";

struct Job {
    event: Event,
    api: Option<Rc<Api>>,
    workspace: PathBuf,
    comment_id: Option<String>,
    comments: bool,
}

/// Whether the gate passed.
pub fn run() -> Result<bool> {
    let job = Job::from_runner();
    let outcome = job.as_ref().map_err(Error::clone).and_then(Job::check);
    if let Err(error) = &outcome {
        annotate(Level::Error, "mcp-evolution could not run", None, &error.to_string());
        // These only repeat the error, which must not be lost to a second one.
        let markdown = render::failure(error);
        _ = runner::set_outputs(&[("passed", "false".into())]);
        _ = runner::append("GITHUB_STEP_SUMMARY", &markdown);
        job.iter().for_each(|job| job.comment(&markdown, Posting::UpdateOnly));
    }
    outcome
}

impl Job {
    fn from_runner() -> Result<Self> {
        let workspace =
            variable("GITHUB_WORKSPACE").map(PathBuf::from).filter(|path| path.is_dir()).unwrap_or_else(|| ".".into());
        std::env::set_current_dir(&workspace).map_err(|error| Error::io(&workspace, error))?;
        let root = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".into());
        let token = input("github-token").unwrap_or_default();
        let api = variable("GITHUB_REPOSITORY").map(|repository| Api::new(&root, &repository, &token)).transpose()?;
        let plain = |id: String| {
            id.chars().take(100).map(|it| if it.is_alphanumeric() || "._".contains(it) { it } else { '-' }).collect()
        };
        Ok(Self {
            event: Event::from_runner()?,
            api: api.map(Rc::new),
            workspace: std::env::current_dir().map_err(|error| Error::io(workspace, error))?,
            comment_id: input("comment-id").map(plain),
            comments: flag("comment")?.unwrap_or(true),
        })
    }

    fn check(&self) -> Result<bool> {
        let policy = policy()?;
        let mut cases_from = None;
        let inputs = match (input("base"), input("head")) {
            (Some(base), Some(head)) => inputs::from_files(base.as_ref(), head.as_ref(), &policy)?,
            (None, None) => {
                let history = History::open(&self.workspace, self.api.clone())?;
                match self.event.plan(&history)? {
                    Plan::Compare(range) => {
                        let inputs = inputs::from_git(&history, &range, &self.workspace, &policy)?;
                        cases_from = range.head.map(|head| (history, head.commit));
                        inputs
                    }
                    Plan::Skip(reason) => {
                        Inputs { warnings: vec![format!("Nothing was compared: {reason}.")], ..Inputs::default() }
                    }
                }
            }
            _ => return Err(Error::Usage("the inputs base and head go together. Set both, or neither.".into())),
        };
        let mut report = gate::run(&inputs)?;
        let evaluation =
            evaluation::run(&inputs, &mut report, cases_from.as_ref().map(|(history, commit)| (history, *commit)))?;
        let gate = Gate { report: &report, evaluation: evaluation.as_ref() };
        self.publish(&gate)?;
        match evaluation.as_ref().and_then(|review| review.error.clone()) {
            Some(cause) => Err(Error::Unavailable(cause)),
            None => Ok(report.ok),
        }
    }

    fn publish(&self, gate: &Gate<'_>) -> Result<()> {
        let report = gate.report;
        crate::io::console::print(&gate.text(Style::PLAIN));
        annotate_lines(report);
        let report_file = format!(
            "mcp-evolution-report{}.json",
            self.comment_id.as_ref().map(|id| format!("-{id}")).unwrap_or_default()
        );
        let saved = files::replace(Path::new(&report_file), &gate.json()?);
        let saved = saved.inspect_err(|error| annotate(Level::Warning, TITLE, None, &error.to_string())).is_ok();
        if let Some(path) = input("sarif-file") {
            files::replace(Path::new(&path), &render::sarif(report)?)?;
        }
        runner::set_outputs(&[
            ("passed", report.ok.to_string()),
            ("breaking-count", report.breaking_count.to_string()),
            ("unacknowledged-count", report.unacknowledged_count.to_string()),
            ("bump", report.bump.name().into()),
            ("report-file", if saved { report_file } else { String::new() }),
        ])?;
        runner::append("GITHUB_STEP_SUMMARY", &gate.markdown(MAX_SUMMARY_BYTES)?)?;
        self.comment(
            &gate.markdown(MAX_COMMENT_BYTES)?,
            if report.is_notable() { Posting::CreateOrUpdate } else { Posting::UpdateOnly },
        );
        Ok(())
    }

    /// A comment that cannot be posted never changes the verdict.
    fn comment(&self, markdown: &str, posting: Posting) {
        let Some((api, pull)) = self.api.as_ref().zip(self.event.pull_request()).filter(|_| self.comments) else {
            return;
        };
        let outcome = match input("github-token") {
            Some(_) => api.publish(pull, self.comment_id.as_deref().unwrap_or("default"), markdown, posting),
            None => Err(Error::Usage("github-token is empty".into())),
        };
        if let Err(error) = outcome {
            annotate(
                Level::Warning,
                TITLE,
                None,
                &format!(
                    "The comment was not posted: {error}. The verdict stands, and the report is in the job summary."
                ),
            );
        }
    }
}

fn policy() -> Result<Policy> {
    let clients =
        list("client").iter().flat_map(|it| it.split_whitespace()).map(config::choice).collect::<Result<_, _>>();
    Ok(Policy {
        snapshots: list("snapshot"),
        config: None,
        acknowledgment_file: input("acknowledgment-file").map(PathBuf::from),
        acknowledgments: parsed("acknowledgments", config::choice)?,
        fail_on_breaking: flag("fail-on-breaking")?,
        lint: parsed("lint", config::choice)?,
        rename_threshold: parsed("rename-threshold", config::threshold)?,
        clients: clients.map_err(|cause| runner::invalid("client", cause))?,
        server_name: input("server-name"),
        token_budget: parsed("token-budget", str::parse)?,
    })
}

fn annotate_lines(report: &Report) {
    let mut shown = [0; 3];
    let mut add = |level: Level, title: &str, place: Option<(&str, usize)>, message: String| {
        shown[level as usize] += 1;
        // One warning is kept in hand for a comment that cannot be posted.
        if shown[level as usize] + usize::from(level == Level::Warning) <= MAX_ANNOTATIONS {
            let place = place.and_then(|(file, line)| Some((tree::normalized("", file)?, line)));
            annotate(level, title, place.as_ref().map(|(file, line)| (file.as_str(), *line)), &message);
        }
    };
    for change in report.changes.iter().filter(|change| change.is_open()) {
        let level = if report.fails_on_breaking { Level::Error } else { Level::Warning };
        let advice = change.migration.as_ref().map_or("", |migration| &migration.suggestion);
        let message = format!("{}: {}.\n{advice}.", crate::base::text::inert(&change.tool_name), change.description);
        add(level, &format!("Breaking change: {}", change.category.name()), Some(change.place()), message);
    }
    report.warnings.iter().for_each(|warning| add(Level::Warning, TITLE, None, warning.clone()));
    for finding in report.findings.iter().filter(|finding| finding.level > Level::Info && report.is_current(finding)) {
        let message =
            format!("{}: {}.\n{}", crate::base::text::inert(&finding.tool_name), finding.message, finding.help);
        add(finding.level, &format!("Lint: {}", finding.rule), Some((&finding.file, finding.line)), message);
    }
}

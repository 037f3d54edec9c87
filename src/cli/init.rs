//! `init`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::flags::{OutputFlags, ServerFlags, TextOrJson};
use super::targets::skipped;
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion, words};
use crate::io::capture::capture;
use crate::io::capture_form::Form;
use crate::io::console::print;
use crate::io::secrets::variables::{self, Values};
use crate::io::secrets::{Doubtful, Scrubber};
use crate::io::session::{Connection, Extent};
use crate::io::{client_file, files, project};
use crate::model::config::{self, DEFAULT_SNAPSHOT, Declaration};
use crate::render::setup::{self, SetupReport, Workflow};
use crate::{render, snapshot};

const WORKFLOW: &str = ".github/workflows/mcp-evolution.yml";
const VERSION_FILES: [&str; 4] = [
    "package.json",
    "pyproject.toml",
    "Cargo.toml",
    "server.json",
];

#[derive(Args)]
#[command(group = clap::ArgGroup::new("source").required(true).multiple(true).args(["url", "command", "from"]))]
pub struct InitCommand {
    /// Take the servers from a client's file, such as .mcp.json or .vscode/mcp.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command"])]
    from: Option<PathBuf>,
    /// Only this server of that file; repeatable [default: all]
    #[arg(long, value_name = "NAME", requires = "from")]
    server: Vec<String>,
    #[command(flatten)]
    pub output: OutputFlags<TextOrJson>,
    #[command(flatten)]
    connection: ServerFlags,
}

impl InitCommand {
    pub fn run(&self) -> Result<Ending> {
        let repository_root = files::repository_root();
        let root = repository_root.clone().unwrap_or_default();
        let here = files::current_folder()?;
        let absolute_root = here
            .ancestors()
            .nth(root.components().count())
            .unwrap_or(&here);
        let folder = here
            .strip_prefix(absolute_root)
            .map(files::slashed)
            .unwrap_or_default();
        let servers = self.servers()?;
        refuse_to_overwrite(&root.join(config::FILE))?;
        for server in &servers {
            refuse_to_overwrite(Path::new(&server.snapshot))?;
        }

        let mut scrubber = Scrubber::new(if self.from.is_some() {
            Doubtful::Replaced
        } else {
            Doubtful::Kept
        });
        let mut planned = Vec::new();
        let mut entries = Vec::new();
        for server in &servers {
            let scrubbed = scrubber.scrub(server);
            planned.push(self.snapshot_of(&scrubbed, &scrubber.values)?);
            entries.push(portable(&scrubbed, &here, &folder));
        }
        let variables = Vec::from_iter(
            entries
                .iter()
                .flat_map(variables::needed)
                .collect::<BTreeSet<_>>(),
        );
        planned.push(PlannedFile {
            path: root.join(config::FILE),
            text: setup::configuration(&entries)?,
            purpose: "how to start the server".into(),
        });
        let has_workflow = root.join(WORKFLOW).symlink_metadata().is_ok();
        if !has_workflow {
            let text = workflow(&servers, folder, &variables).text()?;
            planned.push(PlannedFile {
                path: root.join(WORKFLOW),
                text,
                purpose: "the gate on pull requests".into(),
            });
        }

        let mut report = SetupReport {
            files: Vec::new(),
            kept_workflow: has_workflow.then(|| WORKFLOW.to_owned()),
            variables,
            kept: scrubber.kept.into_iter().collect(),
            is_in_repository: repository_root.is_some(),
        };
        for file in planned {
            files::create(&file.path, &file.text)?;
            report
                .files
                .push((files::slashed(&file.path), file.purpose));
        }
        print(&setup::report(&report, self.output.format())?)?;
        Ok(Ending::Passed)
    }

    fn snapshot_of(&self, server: &Declaration, values: &Values) -> Result<PlannedFile> {
        let connection = Connection::declared(server, Path::new(""), values)?;
        let answer = capture(&connection, Extent::Whole, self.connection.timeout)?.lists;
        let value = Form::whole().shape(answer, &skipped(&server.skip_resources)?);
        let read = snapshot::from_value("the server's answer", &value)?;
        Ok(PlannedFile {
            path: PathBuf::from(&server.snapshot),
            text: format!("{value:#}\n"),
            purpose: render::snapshot::inventory(&read),
        })
    }

    /// Each with its snapshot's path from the current folder.
    fn servers(&self) -> Result<Vec<Declaration>> {
        let mut named = match &self.from {
            Some(path) => client_file::servers(path)?,
            None => Vec::from_iter(
                self.connection
                    .declaration()?
                    .map(|entry| (String::new(), entry)),
            ),
        };
        if let Some(unknown) = self
            .server
            .iter()
            .find(|wanted| named.iter().all(|(name, _)| name != *wanted))
        {
            let hint = suggestion(unknown, named.iter().map(|(name, _)| name.as_str()));
            return Err(Error::Usage(format!(
                "the file has no server {}. {hint}",
                quoted(unknown)
            )));
        }
        named.retain(|(name, _)| self.server.is_empty() || self.server.contains(name));
        let (is_alone, mut taken) = (named.len() == 1, foldhash::HashSet::default());
        let place = |(index, (name, entry)): (usize, (String, Declaration))| {
            let label = Some(words(&name).join("-"))
                .filter(|it| !it.is_empty() && taken.insert(it.clone()))
                .unwrap_or(format!("server-{}", index + 1));
            let snapshot = if is_alone {
                DEFAULT_SNAPSHOT.into()
            } else {
                format!("mcp/{label}/{DEFAULT_SNAPSHOT}")
            };
            Declaration {
                snapshot,
                skip_resources: self.connection.skip_resources.clone(),
                ..entry
            }
        };
        Ok(named.into_iter().enumerate().map(place).collect())
    }
}

struct PlannedFile {
    path: PathBuf,
    text: String,
    purpose: String,
}

fn refuse_to_overwrite(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        let cause = "already exists, and init overwrites nothing. Add a [[server]] entry to \
            mcp-evolution.toml and run `mcp-evolution snapshot --all`, or move the file away.";
        return Err(Error::io(path, cause));
    }
    Ok(())
}

fn workflow(servers: &[Declaration], folder: String, variables: &[String]) -> Workflow {
    let started = servers.iter().find(|server| !server.command.is_empty());
    let (toolchain, build) = project::detect(started.map_or(&[], |server| &server.command));
    Workflow {
        toolchain,
        build: started.and(build),
        folder,
        secrets: variables.to_vec(),
    }
}

/// The entry as it is stored at the repository's root: without this machine's paths.
fn portable(server: &Declaration, here: &Path, folder: &str) -> Declaration {
    let from_root = |path: &str| {
        if folder.is_empty() || Path::new(path).is_absolute() {
            path.to_owned()
        } else {
            format!("{folder}/{path}")
        }
    };
    let relative = |word: &String| {
        Path::new(word)
            .strip_prefix(here)
            .map_or(word.clone(), |rest| {
                files::slashed(&Path::new(".").join(rest))
            })
    };
    let cwd = server
        .cwd
        .as_ref()
        .map(relative)
        .filter(|it| !["./", "."].contains(&it.as_str()));
    Declaration {
        snapshot: from_root(&server.snapshot),
        command: if cwd.is_none() {
            server.command.iter().map(relative).collect()
        } else {
            server.command.clone()
        },
        cwd: cwd
            .map(|it| from_root(&it))
            .or((!folder.is_empty() && !server.command.is_empty()).then(|| folder.to_owned())),
        version_file: VERSION_FILES
            .into_iter()
            .find(|file| Path::new(file).exists())
            .map(from_root),
        ..server.clone()
    }
}

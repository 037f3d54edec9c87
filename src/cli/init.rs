//! `init`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::flags::{Ending, Output, Reaching, UP_TO_JSON};
use super::snapshot::{contents, skipped};
use crate::base::error::{Error, Result};
use crate::base::text::{listing, printable_lines, quoted, suggestion, words};
use crate::io::capture::{Connection, Extent, Form, capture, secrets};
use crate::io::console::print;
use crate::io::{client_file, files, project};
use crate::model::config::{self, DEFAULT_SNAPSHOT, Declaration};
use crate::model::item::Kind;
use crate::render::setup::{self, Workflow};
use crate::render::{self, Format};
use crate::snapshot;

const WORKFLOW: &str = ".github/workflows/mcp-evolution.yml";
const VERSION_FILES: [&str; 4] = [
    "package.json",
    "pyproject.toml",
    "Cargo.toml",
    "server.json",
];

#[derive(Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["url", "command", "from"]))]
pub struct Init {
    /// Take the servers from a client's file, such as .mcp.json or .vscode/mcp.json
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Only this server of that file; repeatable [default: all]
    #[arg(long, value_name = "NAME", requires = "from")]
    server: Vec<String>,
    #[command(flatten)]
    pub output: Output<UP_TO_JSON>,
    #[command(flatten)]
    reaching: Reaching,
}

impl Init {
    pub fn run(&self) -> Result<Ending> {
        let root = files::repository_root();
        let up = root.clone().unwrap_or_default();
        let here = std::env::current_dir().map_err(|error| Error::io(".", error))?;
        let absolute_root = here
            .ancestors()
            .nth(up.components().count())
            .unwrap_or(&here);
        let folder = here
            .strip_prefix(absolute_root)
            .map(files::slashed)
            .unwrap_or_default();
        let servers = self.servers()?;
        let config_path = up.join(config::FILE);
        let paths = || {
            servers
                .iter()
                .map(|it| Path::new(&it.snapshot))
                .chain([&*config_path])
        };
        if let Some(path) = paths().find(|it| it.symlink_metadata().is_ok()) {
            let way_out = "Add a [[server]] entry to mcp-evolution.toml and run `mcp-evolution snapshot --all`, or move the file away.";
            return Err(Error::io(
                path,
                format!("already exists, and init overwrites nothing. {way_out}"),
            ));
        }

        let (mut planned, mut entries) = (Vec::new(), Vec::new());
        for server in &servers {
            let connection = if self.from.is_some() {
                Connection::declared
            } else {
                Connection::literal
            }(server, Path::new(""))?;
            let value = Form::whole().shape(
                capture(&connection, Extent::Whole, self.reaching.timeout)?,
                &skipped(&server.skip_resources)?,
            );
            snapshot::from_value("the server's answer", &value)?;
            planned.push((
                PathBuf::from(&server.snapshot),
                format!("{value:#}\n"),
                contents(&value, &Kind::LISTED),
            ));
            entries.push(portable(server, &here, &folder));
        }
        let secrets: Vec<String> = entries
            .iter()
            .flat_map(secrets::variables)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        let (toolchain, build) = project::detect(
            &servers
                .iter()
                .map(|it| it.command.clone())
                .find(|it| !it.is_empty())
                .unwrap_or_default(),
        );
        let workflow = Workflow {
            toolchain,
            build: build.filter(|_| servers.iter().any(|it| it.url.is_none())),
            folder,
            secrets: secrets.clone(),
        };
        planned.push((
            config_path,
            setup::configuration(&entries)?,
            "how to start the server".into(),
        ));
        let has_workflow = up.join(WORKFLOW).symlink_metadata().is_ok();
        if !has_workflow {
            planned.push((
                up.join(WORKFLOW),
                workflow.text()?,
                "the gate on pull requests".into(),
            ));
        }
        planned
            .iter()
            .try_for_each(|(path, text, _)| files::create(path, text))?;

        let names: Vec<String> = planned
            .iter()
            .map(|(path, ..)| files::slashed(path))
            .collect();
        if self.output.format() == Format::Json {
            return print(&render::json(
                &json!({"ok": true, "files": names, "variables": secrets}),
            )?)
            .map(|()| Ending::Passed);
        }
        let mut lines: Vec<String> = names
            .iter()
            .zip(&planned)
            .map(|(name, (.., what))| format!("Wrote {name}: {what}."))
            .collect();
        lines.extend(has_workflow.then(|| format!("Left {WORKFLOW} as it is.")));
        lines.extend((!secrets.is_empty()).then(|| {
            format!(
                "No secret was copied. Set {} in your shell, and in the repository's secrets.",
                listing(&secrets, 20)
            )
        }));
        lines.extend(
            root.is_none().then(|| {
                "This folder is not a git repository yet. Run `git init` first.".to_owned()
            }),
        );
        lines.push("\nAfter you change the server, run `mcp-evolution snapshot`, then `mcp-evolution check`,\nwith npx or uvx in front if it is not installed. Now commit these files:\n".into());
        lines.push(format!(
            "    git add {}",
            shlex::try_join(names.iter().map(String::as_str)).unwrap_or_default()
        ));
        lines.push("    git commit -m \"Gate changes to the MCP server\"\n".into());
        print(&printable_lines(&lines.join("\n"))).map(|()| Ending::Passed)
    }

    /// Each with its snapshot's path from the current folder.
    fn servers(&self) -> Result<Vec<Declaration>> {
        let mut named = match &self.from {
            Some(path) => client_file::servers(path)?,
            None => Vec::from_iter(
                self.reaching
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
                skip_resources: self.reaching.skip_resources.clone(),
                ..entry
            }
        };
        Ok(named.into_iter().enumerate().map(place).collect())
    }
}

/// The entry as it is stored at the repository's root: without secrets, and without this machine's paths.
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
    let server = Declaration {
        snapshot: from_root(&server.snapshot),
        command: if cwd.is_none() {
            server.command.iter().map(relative).collect()
        } else {
            server.command.clone()
        },
        cwd: cwd
            .map(|it| from_root(&it))
            .or((!folder.is_empty() && server.url.is_none()).then(|| folder.to_owned())),
        version_file: VERSION_FILES
            .into_iter()
            .find(|file| Path::new(file).exists())
            .map(from_root),
        ..server.clone()
    };
    secrets::scrubbed(&server)
}

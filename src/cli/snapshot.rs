//! `snapshot`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::ending::Ending;
use super::flags::{OutputFlags, ServerFlags, WithMarkdown};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::printable;
use crate::io::capture::{Connection, Extent, Form, capture};
use crate::io::console::{note, print};
use crate::io::files;
use crate::io::secrets::Secrets;
use crate::io::secrets::variables::Values;
use crate::io::settings::Overrides;
use crate::model::config::{Config, DEFAULT_SNAPSHOT, Declaration};
use crate::model::glob::Glob;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::render::snapshot::{CheckedSnapshot, SavedSnapshot, Unrecorded};
use crate::render::{self, Format};
use crate::snapshot::Surroundings;
use crate::{gate, snapshot};

#[derive(Args)]
pub struct SnapshotCommand {
    /// The file to write or check; - is standard output [default: mcp-tools.json, or each [[server]]'s own]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also record prompts, resources, instructions and capabilities. Otherwise a file keeps its form
    #[arg(long)]
    all: bool,
    /// Write nothing, and fail if the file is stale
    #[arg(long)]
    check: bool,
    /// Let an empty list replace a file that has tools
    #[arg(long)]
    allow_empty: bool,
    /// The configuration file [default: mcp-evolution.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub report: OutputFlags<WithMarkdown>,
    #[command(flatten)]
    server: ServerFlags,
}

/// One server, and its file.
struct Target {
    connection: Connection,
    path: PathBuf,
    skipped_resources: Vec<String>,
    /// The command that captures it again.
    refresh: String,
}

impl Target {
    fn is_standard_output(&self) -> bool {
        self.path == Path::new("-")
    }
}

struct Captured {
    /// In the form of the file.
    value: Value,
    live: Server,
    /// `None` if there is no file, or it cannot be read.
    saved: Option<Server>,
    unrecorded: Unrecorded,
    surroundings: Surroundings,
}

pub fn skipped(globs: &[String]) -> Result<Vec<Glob>> {
    globs
        .iter()
        .map(|glob| Glob::for_names(glob).map_err(Error::Usage))
        .collect()
}

impl SnapshotCommand {
    pub fn run(&self) -> Result<Ending> {
        let overrides = Overrides {
            config: self.config.clone(),
            ..Overrides::default()
        };
        let targets = match self.server.declaration()? {
            Some(entry) => vec![self.named_target(entry)?],
            None => {
                let (config, folder) = overrides.load()?;
                self.declared_targets(&config, &folder)?
            }
        };
        // No file is touched until every server has answered.
        let mut captures = Vec::new();
        for target in &targets {
            captures.push(self.capture(target).map_err(|error| match error {
                Error::Unavailable(cause) if targets.len() > 1 => {
                    Error::Unavailable(format!("{}: {cause}", files::name_of(&target.path)))
                }
                other => other,
            })?);
        }
        if self.check {
            let (config, _) = overrides.load()?;
            self.compare(&targets, captures, &config)
        } else {
            self.save(&targets, &captures)
        }
    }

    fn named_target(&self, entry: Declaration) -> Result<Target> {
        let connection = Connection::literal(&entry)?;
        Ok(Target {
            refresh: self.refresh_command(&entry, &connection.secrets),
            connection,
            path: self.output.clone().unwrap_or(DEFAULT_SNAPSHOT.into()),
            skipped_resources: entry.skip_resources,
        })
    }

    fn declared_targets(&self, config: &Config, folder: &Path) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        for entry in &config.servers {
            let own_path = folder.join(&entry.snapshot);
            let is_chosen = match &self.output {
                None => true,
                Some(output) if output == "-" => config.servers.len() == 1,
                Some(output) => {
                    std::path::absolute(output).ok() == std::path::absolute(&own_path).ok()
                }
            };
            if is_chosen {
                targets.push(Target {
                    connection: Connection::declared(entry, folder, &Values::new())?,
                    path: self.output.clone().unwrap_or(own_path),
                    skipped_resources: [&entry.skip_resources[..], &self.server.skip_resources]
                        .concat(),
                    refresh: self.refresh_command(&Declaration::default(), &Secrets::default()),
                });
            }
        }
        if targets.is_empty() {
            let cause = if config.servers.is_empty() {
                "the configuration has no [[server]]"
            } else {
                "no [[server]] has that --output as its snapshot"
            };
            return Err(Error::Usage(format!(
                "no server is named, and {cause}. Pass -- COMMAND or --url, or run `mcp-evolution init`."
            )));
        }
        Ok(targets)
    }

    fn capture(&self, target: &Target) -> Result<Captured> {
        let path = &target.path;
        // Reading a pipe or a device such as /dev/stdout would wait for ever.
        let has_file = !target.is_standard_output() && (path.is_file() || path.is_dir());
        let saved = self.saved(target, has_file)?;
        let mut surroundings = Surroundings::default();
        if has_file
            && !self.check
            && let Ok(Some(text)) = files::read_text(path)
        {
            surroundings = Surroundings::of(&files::name_of(path), &text)?;
        }
        let form = match &saved {
            _ if self.all => Form::whole(),
            Some(saved) => Form::of(saved),
            None if has_file => Form::of_damaged(path),
            None => Form::Array,
        };
        let extent = if !form.has_only_tools() {
            Extent::Whole
        } else if saved.is_some() || has_file {
            Extent::Tools
        } else {
            Extent::ToolsAndHint
        };
        let skipped = skipped(&target.skipped_resources)?;
        let answer = capture(&target.connection, extent, self.server.timeout)?;
        let unrecorded = if extent == Extent::ToolsAndHint {
            besides_tools(&answer)
        } else {
            Unrecorded::default()
        };
        let value = form.shape(answer, &skipped);
        let whole = if value.is_array() {
            &json!({"tools": value})
        } else {
            &value
        };
        let live = snapshot::from_value("the server's answer", whole)?;
        Ok(Captured {
            value,
            live,
            saved,
            unrecorded,
            surroundings,
        })
    }

    /// With `--check` the file must be readable. Otherwise a damaged one is simply replaced.
    fn saved(&self, target: &Target, has_file: bool) -> Result<Option<Server>> {
        let path = &target.path;
        if !self.check {
            return Ok(if has_file {
                files::load(path).ok()
            } else {
                None
            });
        }
        if !target.is_standard_output() && !path.exists() {
            let cause = format!(
                "no such file, so there is nothing to check. Capture it: {}",
                target.refresh
            );
            return Err(Error::io(path, cause));
        }
        files::load(path).map(Some)
    }

    fn save(&self, targets: &[Target], captures: &[Captured]) -> Result<Ending> {
        for (target, captured) in targets.iter().zip(captures) {
            self.refuse_to_empty(&target.path, captured)?;
        }
        let mut written = Vec::new();
        for (target, captured) in targets.iter().zip(captures) {
            if target.is_standard_output() {
                print(&render::json(&captured.value)?)?;
                return Ok(Ending::Passed);
            }
            let text =
                files::snapshot_text(&target.path, &captured.surroundings.around(&captured.value))?;
            files::write(
                &target.path,
                &format!("{}{text}", captured.surroundings.header),
            )?;
            let saved = SavedSnapshot {
                file: files::name_of(&target.path),
                server: &captured.live,
                unrecorded: &captured.unrecorded,
            };
            for line in render::snapshot::saved_notes(&saved) {
                note(&line);
            }
            written.push(saved);
        }
        if self.report.format() == Format::Json {
            print(&render::snapshot::saved_json(&written)?)?;
        }
        Ok(Ending::Passed)
    }

    /// A server that lacks a setting often lists no tools, and that must not erase its snapshot.
    fn refuse_to_empty(&self, path: &Path, captured: &Captured) -> Result<()> {
        let had_tools = match &captured.saved {
            Some(saved) => saved.tools().next().is_some(),
            None => path
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() > 0),
        };
        if had_tools && captured.live.tools().next().is_none() && !self.allow_empty {
            let cause = "was left as it is, because the server lists no tools. If that is right, \
                pass --allow-empty.";
            return Err(Error::io(path, cause));
        }
        Ok(())
    }

    fn compare(
        &self,
        targets: &[Target],
        captures: Vec<Captured>,
        config: &Config,
    ) -> Result<Ending> {
        let mut checked = Vec::new();
        for (target, Captured { live, saved, .. }) in targets.iter().zip(captures) {
            let saved = saved.unwrap_or_else(|| Server::empty(""));
            checked.push(CheckedSnapshot {
                freshness: gate::freshness(saved, live, config)?,
                refresh: target.refresh.clone(),
            });
        }
        print(&render::snapshot::checked(
            &checked,
            self.report.format(),
            self.report.style(),
        )?)?;
        Ok(Ending::of(
            checked.iter().all(|snapshot| snapshot.freshness.is_fresh()),
        ))
    }

    /// This command without `--check`. `named` is the server that its flags name, if any.
    fn refresh_command(&self, named: &Declaration, secrets: &Secrets) -> String {
        let mut words = vec!["mcp-evolution".to_owned(), "snapshot".to_owned()];
        if self.all {
            words.push("--all".into());
        }
        if let Some(path) = &self.output
            && path != DEFAULT_SNAPSHOT
        {
            words.extend(["--output".into(), files::slashed(path)]);
        }
        if let Some(path) = &self.config {
            words.extend(["--config".into(), files::slashed(path)]);
        }
        for glob in &self.server.skip_resources {
            words.extend(["--skip-resources".into(), glob.clone()]);
        }
        if let Some(url) = &named.url {
            words.extend(["--url".into(), url.clone()]);
        }
        if let Some(variable) = &named.token_env {
            words.extend(["--token-env".into(), variable.clone()]);
        }
        for name in named.headers.keys() {
            words.extend(["--header".into(), format!("{name}: ***")]);
        }
        if !named.command.is_empty() {
            words.push("--".into());
            words.extend(named.command.clone());
        }
        let redacted: Vec<String> = words.iter().map(|word| secrets.redact(word)).collect();
        printable(&shlex::try_join(redacted.iter().map(String::as_str)).unwrap_or_default())
    }
}

fn besides_tools(answer: &Value) -> Unrecorded {
    let mut unrecorded = Unrecorded {
        has_instructions: answer["instructions"] != "",
        counts: Vec::new(),
    };
    for kind in [Kind::Prompt, Kind::Resource, Kind::ResourceTemplate] {
        let count = json::items(&answer[kind.section()]).count();
        if count > 0 {
            unrecorded.counts.push((kind, count));
        }
    }
    unrecorded
}

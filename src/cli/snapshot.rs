//! `snapshot`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use super::ending::Ending;
use super::flags::{OutputFlags, ServerFlags, WithMarkdown};
use super::targets::{Choice, Target, warn_of_concessions};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::gate;
use crate::io::capture::{Capture, capture};
use crate::io::capture_form::{self, Form};
use crate::io::console::{note, print, warn};
use crate::io::files;
use crate::io::session::Extent;
use crate::model::config::Config;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::probe::{self, Wire};
use crate::render::snapshot::{CheckedSnapshot, SavedSnapshot, Unrecorded};
use crate::render::{self, Format};
use crate::snapshot::Surroundings;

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

struct Captured {
    /// In the form of the file.
    value: Value,
    live: Server,
    /// `None` if there is no file, or it cannot be read.
    saved: Option<Server>,
    unrecorded: Unrecorded,
    surroundings: Surroundings,
    wire: Wire,
}

impl SnapshotCommand {
    pub fn run(&self) -> Result<Ending> {
        let choice = Choice {
            server: &self.server,
            config: self.config.as_deref(),
            snapshot: self.output.as_deref(),
            is_whole: self.all,
        };
        let targets = choice.targets()?;
        // No file is touched until every server has answered.
        let mut captures = Vec::new();
        for target in &targets {
            captures.push(
                self.capture(target)
                    .map_err(|error| target.blamed(error, &targets))?,
            );
        }
        let loaded = choice.overrides().load().map(|(config, _)| config);
        // Saving a server that flags name needs no configuration, so a broken one does not stop it.
        let config = if self.check {
            loaded?
        } else {
            loaded.unwrap_or_default()
        };
        for (target, captured) in targets.iter().zip(&captures) {
            warn_of_concessions(&captured.wire);
            for finding in
                probe::wire_findings(&captured.wire, &files::name_of(&target.path), &config)
            {
                warn(&render::probing::forewarning(&finding));
            }
        }
        if self.check {
            self.compare(&targets, captures, &config)
        } else {
            self.save(&targets, &captures)
        }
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
        let Capture {
            lists: answer,
            wire,
        } = capture(&target.connection, extent, self.server.timeout)?;
        let unrecorded = if extent == Extent::ToolsAndHint {
            besides_tools(&answer)
        } else {
            Unrecorded::default()
        };
        let value = form.shape(answer, &target.omissions);
        let live = capture_form::read(&value)?;
        Ok(Captured {
            value,
            live,
            saved,
            unrecorded,
            surroundings,
            wire,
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
            let whole = captured.surroundings.around(&captured.value);
            // A file that a formatter has reshaped stays as it is while it says the same.
            if !captured.surroundings.already_holds(&whole) {
                let text = files::snapshot_text(&target.path, &whole)?;
                files::write(
                    &target.path,
                    &format!("{}{text}", captured.surroundings.header),
                )?;
            }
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

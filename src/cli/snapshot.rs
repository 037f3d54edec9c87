//! `snapshot`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::Args;
use serde_json::Value;

use super::ending::Ending;
use super::flags::{OutputFlags, ServerFlags, WithMarkdown};
use super::targets::{Choice, Target, as_one, warn_of_concessions};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::gate;
use crate::io::console::{note, print, warn};
use crate::io::files;
use crate::live::capture::{Capture, capture};
use crate::live::capture_form::{self, Form};
use crate::live::interrupts::Interrupts;
use crate::live::session::Extent;
use crate::model::config::Config;
use crate::model::server::Server;
use crate::probe::{self, Wire};
use crate::render::snapshot::{CheckedSnapshot, SavedSnapshot};
use crate::render::{self, Format};
use crate::snapshot::{self, Surroundings};

const MAX_AT_ONCE: usize = 16;

#[derive(Args)]
pub struct SnapshotCommand {
    /// The file to write or check; - is standard output [default: mcp-tools.json, or each [[server]]'s own]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Record all that the server lists, also in a file that has only tools. A new file always does
    #[arg(long)]
    all: bool,
    /// Write a plain array of tools, without prompts, resources, instructions and capabilities
    #[arg(long, conflicts_with = "all")]
    tools_only: bool,
    /// Write nothing, and fail if the file is stale
    #[arg(long)]
    check: bool,
    /// Let an empty list replace a file that has tools
    #[arg(long)]
    allow_empty: bool,
    /// Only the [[server]] with this name or snapshot; repeatable [default: all]
    #[arg(long = "server", value_name = "NAME", conflicts_with_all = ["url", "command"])]
    names: Vec<String>,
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
    wire: Wire,
}

impl SnapshotCommand {
    pub fn run(&self) -> Result<Ending> {
        let choice = Choice {
            server: &self.server,
            config: self.config.as_deref(),
            snapshot: self.output.as_deref(),
            names: &self.names,
            form_flag: self.form_flag(),
            implies_only_entry: false,
        };
        let targets = choice.targets()?;
        let outcomes = self.capture_all(&targets.usable)?;
        let mut captures = Vec::new();
        let mut failures = targets.failures.clone();
        for (target, outcome) in targets.usable.iter().zip(outcomes) {
            match outcome {
                Ok(captured) => captures.push((target, captured)),
                Err(error) if Interrupts::came() => return Err(error),
                Err(error) => failures.push(targets.blamed(error, &target.path)),
            }
        }
        let failure = as_one(failures);
        if let Some(error) = failure.clone().filter(|_| captures.is_empty()) {
            return Err(error);
        }
        let loaded = choice.config_for(&targets.usable);
        // Saving a server that flags name needs no configuration, so a broken one does not stop it.
        let config = if self.check {
            loaded?
        } else {
            loaded.unwrap_or_default()
        };
        for (target, captured) in &captures {
            warn_of_concessions(&captured.wire);
            for finding in
                probe::wire_findings(&captured.wire, &files::name_of(&target.path), &config)
            {
                warn(&render::probing::forewarning(&finding));
            }
        }
        let (report, ending) = if self.check {
            self.compare(captures, &config)?
        } else {
            (self.save(&captures)?, Ending::Passed)
        };
        // In JSON, the error is the one document.
        if failure.is_none() || self.report.format() != Format::Json {
            print(&report)?;
        }
        failure.map_or(Ok(ending), Err)
    }

    fn form_flag(&self) -> Option<&'static str> {
        match (self.all, self.tools_only) {
            (true, _) => Some("--all"),
            (_, true) => Some("--tools-only"),
            _ => None,
        }
    }

    /// Side by side, except that servers which listen at one address take turns.
    fn capture_all(&self, targets: &[Target]) -> Result<Vec<Result<Captured>>> {
        let addresses = targets
            .iter()
            .filter_map(|target| target.connection.own_address());
        let turns: BTreeMap<String, Mutex<()>> = addresses
            .map(|address| (address, Mutex::default()))
            .collect();
        parallel::side_by_side(targets, MAX_AT_ONCE, |target| {
            self.capture(
                target,
                target
                    .connection
                    .own_address()
                    .and_then(|address| turns.get(&address)),
            )
        })
    }

    fn capture(&self, target: &Target, turn: Option<&Mutex<()>>) -> Result<Captured> {
        let path = &target.path;
        // Reading a pipe or a device such as /dev/stdout would wait for ever.
        let has_file = !target.is_standard_output() && (path.is_file() || path.is_dir());
        let mut saved = self.saved(target, has_file)?;
        if has_file
            && !self.check
            && let Some(mending) = surroundings_of(path)?.mending
        {
            saved = snapshot::from_value(&files::name_of(path), &mending.version).ok();
        }
        let form = match &saved {
            _ if self.all => Form::whole(),
            _ if self.tools_only => Form::Array,
            Some(saved) => Form::of(saved),
            None if has_file => Form::of_damaged(path),
            None => Form::whole(),
        };
        let extent = if form.has_only_tools() {
            Extent::Tools
        } else {
            Extent::Whole
        };
        let held_turn = turn.map(Mutex::lock);
        let Capture {
            lists: answer,
            wire,
        } = capture(
            &target.connection.beside(saved.as_ref()),
            extent,
            self.server.timeout,
        )?;
        drop(held_turn);
        let value = form.shape(answer, &target.omissions);
        let live = capture_form::read(&value)?;
        let captured = Captured {
            value,
            live,
            saved,
            wire,
        };
        if !self.check {
            self.refuse_to_empty(path, &captured)?;
        }
        Ok(captured)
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

    /// Returns what goes to standard output.
    fn save(&self, captures: &[(&Target, Captured)]) -> Result<String> {
        let mut written = Vec::new();
        for (target, captured) in captures {
            if target.is_standard_output() {
                return render::json(&captured.value);
            }
            // Another run may have recorded shapes while the server was asked.
            let _lock = files::lock(&target.path)?;
            let surroundings = surroundings_of(&target.path)?;
            let whole = surroundings.around(&captured.value);
            // A file that a formatter has reshaped stays as it is while it says the same.
            if !surroundings.already_holds(&whole) {
                let text = files::snapshot_text(&target.path, &whole)?;
                files::write(&target.path, &format!("{}{text}", surroundings.header))?;
            }
            if let Some(mending) = &surroundings.mending {
                note(&render::snapshot::mended(
                    &files::name_of(&target.path),
                    &mending.disputed,
                ));
            }
            let saved = SavedSnapshot {
                file: files::name_of(&target.path),
                server: &captured.live,
            };
            note(&render::snapshot::saved_note(&saved));
            written.push(saved);
        }
        if self.report.format() == Format::Json {
            return render::snapshot::saved_json(&written);
        }
        Ok(String::new())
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
        captures: Vec<(&Target, Captured)>,
        config: &Config,
    ) -> Result<(String, Ending)> {
        let mut checked = Vec::new();
        for (target, Captured { live, saved, .. }) in captures {
            let saved = saved.unwrap_or_else(|| Server::empty(""));
            checked.push(CheckedSnapshot {
                freshness: gate::freshness(saved, live, config)?,
                refresh: target.refresh.clone(),
            });
        }
        let report =
            render::snapshot::checked(&checked, self.report.format(), self.report.style())?;
        let is_fresh = checked.iter().all(|snapshot| snapshot.freshness.is_fresh());
        Ok((report, Ending::of(is_fresh)))
    }
}

fn surroundings_of(path: &Path) -> Result<Surroundings> {
    if path.is_file()
        && let Ok(Some(text)) = files::read_text(path)
    {
        return Surroundings::of(&files::name_of(path), &text);
    }
    Ok(Surroundings::default())
}

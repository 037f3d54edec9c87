//! The functions of the library.

use std::path::Path;
use std::sync::Arc;

use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::gate::{self, Comparison, Inputs, Warning, ack};
use crate::model::config::Config;
use crate::model::server::Server;
use crate::render::{Contents, Diff, Lint, Report};
use crate::{io, snapshot};

/// What one server offers.
#[derive(Clone, Debug)]
pub struct Snapshot(Arc<Server>);

impl Snapshot {
    /// Reads a snapshot in any supported form. `name` stands for the file in reports and errors.
    ///
    /// # Errors
    /// When the bytes hold no tool list, or one that is partial, ambiguous or past a limit.
    pub fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        snapshot::from_files(name, [Ok((name.to_owned(), bytes.into()))])
            .map(|server| Self(server.into()))
    }
}

/// Reads a snapshot from a file, from a folder of one tool a file, or from standard input for `-`.
///
/// # Errors
/// When the path cannot be read, or [`Snapshot::parse`] refuses its content.
pub fn load(path: impl AsRef<Path>) -> Result<Snapshot> {
    io::files::load(path.as_ref()).map(|server| Snapshot(server.into()))
}

/// Compares two snapshots by meaning. Of `config`, only the rename threshold applies.
///
/// # Errors
/// When the analysis runs out of memory.
pub fn diff(old: &Snapshot, new: &Snapshot, config: &Config) -> Result<Diff> {
    let servers = BeforeAfter::new(old.0.clone(), new.0.clone());
    let verdict = gate::diff(&Inputs::of_servers(servers, config.for_diff()))?;
    Ok(Diff::of(&Contents::of(&verdict)))
}

/// Runs every rule that `config` leaves on, and counts tokens.
///
/// # Errors
/// When the analysis runs out of memory.
pub fn lint(snapshot: &Snapshot, config: &Config) -> Result<Lint> {
    let verdict = gate::lint(vec![snapshot.0.clone()], None, config)?;
    Ok(Lint::of(&Contents::of(&verdict)))
}

/// Runs the gate on two snapshots. `acknowledgments` is the text of an acknowledgment file, in
/// which every line counts. It reads no files, so it warns if `config` has `calls` or `references`.
///
/// # Errors
/// For a malformed acknowledgment, and for a name under `tools` that matches nothing.
pub fn check(
    base: &Snapshot,
    head: &Snapshot,
    acknowledgments: &str,
    config: &Config,
) -> Result<Report> {
    let mut inputs = Inputs {
        comparison: Comparison {
            base: base.0.name.clone(),
            head: head.0.name.clone(),
            acknowledgment_file: ack::FILE.into(),
            ..Comparison::default()
        },
        acknowledgments: ack::parse(ack::FILE, acknowledgments)
            .into_iter()
            .collect::<Result<_>>()?,
        today: io::settings::today_in_utc(),
        ..Inputs::of_servers(
            BeforeAfter::new(base.0.clone(), head.0.clone()),
            config.clone(),
        )
    };
    let references = config.references.as_deref().unwrap_or_default();
    for (setting, globs) in [("calls", &config.calls[..]), ("references", references)] {
        if !globs.is_empty() {
            inputs.warnings.push(Warning::FilesNotRead { setting });
        }
    }
    Ok(Report::of(&Contents::of(&gate::check(&inputs)?)))
}

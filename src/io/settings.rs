//! The configuration on disk, and the flags and Action inputs that override it.

use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::files;
use crate::base::error::{Error, Result};
use crate::gate;
use crate::model::config::{self, Client, Config, Counted, Declaration, LintMode};
use crate::model::glob::{Glob, Selection};

#[derive(Clone, Default)]
pub struct Overrides {
    pub snapshots: Vec<String>,
    pub config: Option<PathBuf>,
    pub acknowledgment_file: Option<PathBuf>,
    pub acknowledgments: Option<Counted>,
    pub fail_on_breaking: Option<bool>,
    pub lint: Option<LintMode>,
    pub rename_threshold: Option<f64>,
    pub clients: Vec<Client>,
    pub server_name: Option<String>,
    pub token_budget: Option<usize>,
    pub select: Vec<String>,
    pub ignore: Vec<String>,
    pub tools: Vec<String>,
    pub calls: Vec<String>,
    pub references: Vec<String>,
    pub today: Option<Date>,
    pub version_file: Option<PathBuf>,
    pub check_version: bool,
}

impl Overrides {
    /// Those that are settings, as a configuration in which all else is unset.
    pub fn as_config(&self) -> Result<Config> {
        let mut tools = Selection::default();
        for glob in &self.tools {
            tools.add(glob).map_err(Error::Usage)?;
        }
        let references = path_globs(&self.references)?;
        Ok(Config {
            acknowledgments: self.acknowledgments,
            fail_on_breaking: self.fail_on_breaking,
            lint: self.lint,
            rename_threshold: self.rename_threshold,
            clients: self.clients.clone(),
            server_name: self.server_name.clone(),
            token_budget: self.token_budget,
            select: rule_ids(&self.select)?,
            ignore: rule_ids(&self.ignore)?,
            tools: tools.into_counted(),
            calls: path_globs(&self.calls)?,
            references: if references.is_empty() {
                None
            } else {
                Some(references)
            },
            ..Config::default()
        })
    }

    pub fn config_file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(nearest_config)
    }

    /// The configuration on disk with these overrides, and the folder that its paths start from.
    pub fn load(&self) -> Result<(Config, PathBuf)> {
        let mut config = Config::default();
        let mut folder = PathBuf::new();
        if let Some(path) = self.config_file() {
            config = Config::parse(&files::name_of(&path), &files::read_existing_text(&path)?)?;
            folder.extend(path.parent());
        }
        Ok((config.overridden_by(&self.as_config()?), folder))
    }

    pub fn today(&self) -> Date {
        self.today.unwrap_or_else(today_in_utc)
    }
}

/// In UTC, so that a laptop and a runner agree.
pub fn today_in_utc() -> Date {
    jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date()
}

/// The first one on the way from the current folder up to the root of its repository.
fn nearest_config() -> Option<PathBuf> {
    let depth = files::repository_root().map_or(0, |root| root.components().count());
    let mut candidates =
        (0..=depth).map(|levels| Path::new(&"../".repeat(levels)).join(config::FILE));
    candidates.find(|path| path.exists())
}

fn rule_ids(names: &[String]) -> Result<Vec<&'static str>> {
    let mut ids = Vec::new();
    for name in names {
        ids.extend(gate::rule_ids(name).map_err(Error::Usage)?);
    }
    Ok(ids)
}

fn path_globs(texts: &[String]) -> Result<Vec<Glob>> {
    let mut globs = Vec::new();
    for text in texts {
        // A path that exists means itself, even with brackets or backslashes in it.
        let path = Path::new(text);
        globs.push(if path.exists() {
            Glob::literal(
                files::slashed(path)
                    .trim_start_matches("./")
                    .trim_end_matches('/'),
            )
        } else {
            Glob::for_paths(text).map_err(Error::Usage)?
        });
    }
    Ok(globs)
}

/// Lets a snapshot that goes by a path from the current folder have the role of its entry. `folder`
/// holds the configuration.
pub fn assign_role(config: &mut Config, folder: &Path, snapshot: &Path) {
    let role = entry_of(config, folder, snapshot).map(Declaration::role);
    config.set_role(&files::name_of(snapshot), role.unwrap_or_default());
}

/// The `[[server]]` of a snapshot on the disk, however its path is spelled.
pub fn entry_of<'c>(config: &'c Config, folder: &Path, snapshot: &Path) -> Option<&'c Declaration> {
    let mut entries = config.servers.iter();
    entries.find(|entry| snapshot.exists() && is_entry_of(entry, folder, snapshot))
}

/// The snapshot need not be captured yet.
pub fn is_entry_of(entry: &Declaration, folder: &Path, snapshot: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().or(std::path::absolute(path)).ok();
    real(&folder.join(&entry.snapshot)) == real(snapshot)
}

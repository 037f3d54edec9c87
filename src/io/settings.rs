//! The configuration on disk, and the flags and Action inputs that override it.

use std::path::{Path, PathBuf};

use jiff::civil::Date;

use super::files;
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::lint;
use crate::model::config::{self, Client, Config, Counted, LintMode};
use crate::model::config_file::counted_items;
use crate::model::glob::{Glob, Selection};

#[derive(Default)]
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
    pub fn over(&self, config: Config) -> Result<Config> {
        fn or<T>(own: Vec<T>, configured: Vec<T>) -> Vec<T> {
            if own.is_empty() { configured } else { own }
        }
        let rules = |names: &[String]| {
            names
                .iter()
                .map(|name| lint::rule_ids(name))
                .collect::<Result<Vec<_>, _>>()
                .map(|it| it.concat())
        };
        let glob = |text: &String| match Path::new(text) {
            path if path.exists() => Ok(Glob::literal(
                files::slashed(path)
                    .trim_start_matches("./")
                    .trim_end_matches('/'),
            )),
            _ => Glob::for_paths(text),
        };
        let globs = |texts: &[String]| {
            texts
                .iter()
                .map(glob)
                .collect::<Result<Vec<_>, _>>()
                .map_err(Error::Usage)
        };
        let mut tools = Selection::default();
        self.tools
            .iter()
            .try_for_each(|glob| tools.add(glob))
            .map_err(Error::Usage)?;
        Ok(Config {
            acknowledgments: self.acknowledgments.or(config.acknowledgments),
            fail_on_breaking: self.fail_on_breaking.or(config.fail_on_breaking),
            lint: self.lint.or(config.lint),
            rename_threshold: self.rename_threshold.or(config.rename_threshold),
            clients: or(self.clients.clone(), config.clients),
            server_name: self.server_name.clone().or(config.server_name),
            token_budget: self.token_budget.or(config.token_budget),
            select: or(rules(&self.select).map_err(Error::Usage)?, config.select),
            ignore: [rules(&self.ignore).map_err(Error::Usage)?, config.ignore].concat(),
            tools: or(counted_items(tools).into_iter().collect(), config.tools),
            calls: or(globs(&self.calls)?, config.calls),
            references: Some(globs(&self.references)?)
                .filter(|it| !it.is_empty())
                .or(config.references),
            ..config
        })
    }

    /// The configuration on disk with these overrides, and the folder that its paths start from.
    pub fn load(&self) -> Result<(Config, PathBuf)> {
        let nearest = || {
            let depth = files::repository_root().map_or(0, |root| root.components().count());
            (0..=depth)
                .map(|up| Path::new(&"../".repeat(up)).join(config::FILE))
                .find(|path| path.exists())
        };
        let Some(path) = self.config.clone().or_else(nearest) else {
            return Ok((self.over(Config::default())?, PathBuf::new()));
        };
        let name = files::name_of(&path);
        let config = Config::parse(
            &name,
            &encoding::decode(&name, &files::read_existing(&path)?)?,
        )?;
        Ok((
            self.over(config)?,
            path.parent().map(Path::to_path_buf).unwrap_or_default(),
        ))
    }

    /// In UTC, so that a laptop and a runner agree.
    pub fn today(&self) -> Date {
        self.today.unwrap_or_else(|| {
            jiff::tz::Offset::UTC
                .to_datetime(jiff::Timestamp::now())
                .date()
        })
    }
}

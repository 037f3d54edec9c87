//! Reads `mcp-evolution.toml`. Every error has its line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;

use super::rules::rule_ids;
use crate::base::encoding::{line_at, reject_conflict_markers};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::model::config::{
    Config, DEFAULT_SNAPSHOT, Declaration, Level, Setting, Treatment, choice, roles_of, threshold,
};
use crate::model::glob::{Glob, ItemGlob, Selection};
use crate::model::topic::Topic;
use crate::snapshot::varying;

const KEYS: &[&str] = &[
    "snapshots",
    "rename-threshold",
    "unstable",
    "fail-on-breaking",
    "acknowledgments",
    "tools",
    "calls",
    "references",
    "lint",
    "clients",
    "server-name",
    "token-budget",
    "select",
    "ignore",
    "rules",
    "exemptions",
    "changes",
    "release",
    "server",
];

type SpannedText = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
struct RootTable {
    snapshots: Vec<SpannedText>,
    rename_threshold: Option<Spanned<f64>>,
    unstable: Vec<SpannedText>,
    fail_on_breaking: Option<bool>,
    acknowledgments: Option<SpannedText>,
    tools: Vec<SpannedText>,
    calls: Vec<SpannedText>,
    references: Option<Vec<SpannedText>>,
    lint: Option<SpannedText>,
    clients: Vec<SpannedText>,
    server_name: Option<String>,
    token_budget: Option<usize>,
    select: Vec<SpannedText>,
    ignore: Vec<SpannedText>,
    rules: BTreeMap<SpannedText, SpannedText>,
    exemptions: BTreeMap<SpannedText, Vec<SpannedText>>,
    changes: BTreeMap<SpannedText, SpannedText>,
    release: ReleaseTable,
    server: Vec<Spanned<Declaration>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct ReleaseTable {
    deprecation_days: Option<u16>,
}

impl Config {
    /// Reads the text of a `mcp-evolution.toml`. `name` stands for the file in errors.
    ///
    /// # Errors
    /// For invalid TOML, and for an unknown key, rule or value.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        reject_conflict_markers(name, text)?;
        let reader = ConfigReader { file: name, text };
        reader.reject_unknown_keys()?;
        reader.config(reader.parse()?)
    }
}

struct ConfigReader<'t> {
    file: &'t str,
    text: &'t str,
}

impl ConfigReader<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let line = error
                .span()
                .map(|span| line_at(self.text.as_bytes(), span.start));
            let cause = error
                .message()
                .trim()
                .replace("usize", "a whole number")
                .replace("u16", "a whole number of days")
                .replace("f64", "a number");
            Error::malformed(self.file, line, format!("{cause}. Fix that line."))
        })
    }

    fn reject_unknown_keys(&self) -> Result<()> {
        let table: BTreeMap<SpannedText, IgnoredAny> = self.parse()?;
        for key in table.keys() {
            let name = key.get_ref().as_str();
            if !KEYS.contains(&name) {
                let hint = suggestion(name, KEYS.iter().copied());
                return Err(
                    self.error_at(key, format!("has the unknown key {}. {hint}", quoted(name)))
                );
            }
        }
        Ok(())
    }

    fn config(&self, table: RootTable) -> Result<Config> {
        let changes = self.settings(&table.changes, Topic::matching)?;
        let references = table
            .references
            .map(|globs| self.each(&globs, Glob::for_paths));
        let servers = self.servers(&table.server)?;
        Ok(Config {
            snapshots: self.each(&table.snapshots, Glob::for_paths)?,
            roles: roles_of(&servers),
            servers,
            rename_threshold: self.optional(&table.rename_threshold, threshold)?,
            unstable: self.selection(&table.unstable)?,
            fail_on_breaking: table.fail_on_breaking,
            acknowledgments: self.optional(&table.acknowledgments, choice)?,
            tools: self.selection(&table.tools)?.into_counted(),
            tools_at_base: None,
            tools_to_come: None,
            calls: self.each(&table.calls, Glob::for_paths)?,
            references: references.transpose()?,
            changes: changes
                .into_iter()
                .map(|(topic, setting)| (topic, Treatment::of(setting)))
                .collect(),
            deprecation_days: table.release.deprecation_days,
            lint: self.optional(&table.lint, choice)?,
            clients: self.each(&table.clients, choice)?,
            server_name: table.server_name,
            token_budget: table.token_budget,
            select: self.each(&table.select, rule_ids)?.concat(),
            ignore: self.each(&table.ignore, rule_ids)?.concat(),
            rules: self.settings(&table.rules, rule_ids)?,
            exemptions: self.exemptions(&table.exemptions)?,
        })
    }

    fn error_at<T>(&self, value: &Spanned<T>, cause: String) -> Error {
        Error::malformed(
            self.file,
            line_at(self.text.as_bytes(), value.span().start),
            cause,
        )
    }

    fn one<T: ToString, U>(
        &self,
        value: &Spanned<T>,
        read: impl FnOnce(&str) -> Result<U, String>,
    ) -> Result<U> {
        read(&value.get_ref().to_string()).map_err(|cause| self.error_at(value, cause))
    }

    fn optional<T: ToString, U>(
        &self,
        value: &Option<Spanned<T>>,
        read: impl FnOnce(&str) -> Result<U, String>,
    ) -> Result<Option<U>> {
        value
            .as_ref()
            .map(|value| self.one(value, read))
            .transpose()
    }

    fn each<U>(
        &self,
        values: &[SpannedText],
        read: impl Fn(&str) -> Result<U, String>,
    ) -> Result<Vec<U>> {
        values.iter().map(|value| self.one(value, &read)).collect()
    }

    fn selection(&self, globs: &[SpannedText]) -> Result<Selection> {
        let mut selection = Selection::default();
        for glob in globs {
            self.one(glob, |glob| selection.add(glob))?;
        }
        Ok(selection)
    }

    fn exemptions(
        &self,
        table: &BTreeMap<SpannedText, Vec<SpannedText>>,
    ) -> Result<Vec<(ItemGlob, Vec<&'static str>)>> {
        let mut exemptions = Vec::new();
        for (items, rules) in table {
            exemptions.push((
                self.one(items, ItemGlob::new)?,
                self.each(rules, rule_ids)?.concat(),
            ));
        }
        Ok(exemptions)
    }

    fn servers(&self, entries: &[Spanned<Declaration>]) -> Result<Vec<Declaration>> {
        let mut servers = Vec::new();
        let mut snapshots = foldhash::HashSet::default();
        for entry in entries {
            let server = checked(entry.get_ref()).map_err(|cause| self.error_at(entry, cause))?;
            if !snapshots.insert(server.snapshot.clone()) {
                let cause = format!(
                    "two servers have the snapshot {}. Give each its own.",
                    quoted(&server.snapshot)
                );
                return Err(self.error_at(entry, cause));
            }
            servers.push(server);
        }
        Ok(servers)
    }

    /// A setting for everything that the keys of a table stand for. Where keys overlap, the one
    /// that stands for the fewest wins, then an exact one, then the stricter setting.
    fn settings<T: Ord>(
        &self,
        table: &BTreeMap<SpannedText, SpannedText>,
        members_of: impl Fn(&str) -> Result<Vec<T>, String>,
    ) -> Result<BTreeMap<T, Setting>> {
        let mut rows = Vec::new();
        for (key, value) in table {
            let is_exact = !key.get_ref().contains('*');
            rows.push((
                self.one(key, &members_of)?,
                is_exact,
                self.one(value, setting)?,
            ));
        }
        rows.sort_by_key(|(members, is_exact, setting)| {
            (Reverse(members.len()), *is_exact, *setting)
        });
        let mut settings = BTreeMap::new();
        for (members, _, setting) in rows {
            for member in members {
                settings.insert(member, setting);
            }
        }
        Ok(settings)
    }
}

fn setting(name: &str) -> Result<Setting, String> {
    match name {
        "off" => Ok(Setting::Off),
        "info" => Ok(Setting::At(Level::Info)),
        "warning" => Ok(Setting::At(Level::Warning)),
        "error" => Ok(Setting::At(Level::Error)),
        _ => {
            let hint = suggestion(name, ["off", "info", "warning", "error"]);
            Err(format!("{} is not a level. {hint}", quoted(name)))
        }
    }
}

/// The entry with its snapshot's default filled in, or what is wrong with it.
fn checked(entry: &Declaration) -> Result<Declaration, String> {
    if entry.from.is_some() && entry.name.is_none() {
        return Err(
            "this server has `from` and no `name`. Add the name that it has in that file.".into(),
        );
    }
    if entry.from.is_some() && (entry.url.is_some() || !entry.command.is_empty()) {
        return Err(
            "this server has `from`, and also a `command` or `url`. Keep one way to start it."
                .into(),
        );
    }
    for glob in [
        &entry.skip_resources,
        &entry.rehearsal.skip,
        &entry.rehearsal.show,
    ]
    .into_iter()
    .flatten()
    {
        Glob::for_names(glob)?;
    }
    for reply in &entry.rehearsal.replies {
        Glob::for_names(&reply.request)?;
        if reply.request.contains("://") || !reply.request.contains([' ', '*']) {
            return Err(format!(
                "{} matches no request. Write it as in \"GET api.example.com/v1/me\".",
                quoted(&reply.request)
            ));
        }
        if reply
            .status
            .is_some_and(|status| !(200..600).contains(&status))
        {
            return Err("the status of a reply must be from 200 to 599.".into());
        }
    }
    for path in &entry.skip_values {
        varying::skippable_path(path)?;
    }
    let snapshot = match entry.snapshot.trim_start_matches("./") {
        "" => DEFAULT_SNAPSHOT,
        named => named,
    };
    Ok(Declaration {
        snapshot: snapshot.to_owned(),
        ..entry.clone()
    })
}

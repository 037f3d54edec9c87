//! Reads `mcp-evolution.toml`. Every error has its line.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::config::{Config, DEFAULT_SNAPSHOT, Declaration, Level, Treatment, choice, threshold};
use super::glob::{Glob, ItemGlob, Selection};
use super::topic::Topic;
use crate::base::encoding::{line_at, reject_conflict_markers};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};

const KEYS: [&str; 19] = [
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

/// Turns the name of a rule or a group into rule ids, or says why it cannot.
pub type RuleIds = fn(&str) -> Result<Vec<&'static str>, String>;

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
struct ConfigFile {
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

pub fn read(file: &str, text: &str, rule_ids: RuleIds) -> Result<Config> {
    reject_conflict_markers(file, text)?;
    let reader = Reader { file, text };
    for key in reader
        .parse::<BTreeMap<SpannedText, serde::de::IgnoredAny>>()?
        .keys()
    {
        let unknown = |key: &str| {
            format!(
                "has the unknown key {}. {}",
                quoted(key),
                suggestion(key, KEYS)
            )
        };
        reader.check(key, |key| {
            if KEYS.contains(&key.as_str()) {
                Ok(())
            } else {
                Err(unknown(key))
            }
        })?;
    }
    let written: ConfigFile = reader.parse()?;
    let rules = |names: &[SpannedText]| {
        reader
            .each(names, |it| rule_ids(it))
            .map(|ids| ids.concat())
    };
    let paths = |globs: &[SpannedText]| reader.each(globs, |it| Glob::for_paths(it));
    let exemptions = written
        .exemptions
        .iter()
        .map(|(items, names)| Ok((reader.check(items, |it| ItemGlob::new(it))?, rules(names)?)));
    let treatment = |level| match level {
        None => Treatment::Off,
        Some(Level::Error) => Treatment::Gated,
        Some(_) => Treatment::Tolerated,
    };
    let mut snapshots = foldhash::HashSet::default();
    Ok(Config {
        snapshots: paths(&written.snapshots)?,
        servers: reader.each(&written.server, |it| declaration(it, &mut snapshots))?,
        rename_threshold: reader
            .each(&written.rename_threshold, |it| threshold(&it.to_string()))?
            .pop(),
        unstable: reader.selection(&written.unstable)?,
        fail_on_breaking: written.fail_on_breaking,
        acknowledgments: reader
            .each(&written.acknowledgments, |it| choice(it))?
            .pop(),
        tools: Some(reader.selection(&written.tools)?)
            .and_then(counted_items)
            .into_iter()
            .collect(),
        calls: paths(&written.calls)?,
        references: written.references.as_deref().map(paths).transpose()?,
        changes: reader
            .levels(&written.changes, Topic::matching)?
            .into_iter()
            .map(|(it, level)| (it, treatment(level)))
            .collect(),
        deprecation_days: written.release.deprecation_days,
        lint: reader.each(&written.lint, |it| choice(it))?.pop(),
        clients: reader.each(&written.clients, |it| choice(it))?,
        server_name: written.server_name,
        token_budget: written.token_budget,
        select: rules(&written.select)?,
        ignore: rules(&written.ignore)?,
        levels: reader.levels(&written.rules, rule_ids)?,
        exemptions: exemptions.collect::<Result<_>>()?,
    })
}

/// `None` if it names nothing. With only negations, it has all other items.
pub fn counted_items(mut selection: Selection) -> Option<Selection> {
    if selection.included.is_empty() && !selection.excluded.is_empty() {
        selection.add("*").ok()?;
    }
    (!selection.included.is_empty()).then_some(selection)
}

fn declaration(
    written: &Declaration,
    snapshots: &mut foldhash::HashSet<String>,
) -> Result<Declaration, String> {
    let named = written.snapshot.trim_start_matches("./");
    let snapshot = if named.is_empty() {
        DEFAULT_SNAPSHOT
    } else {
        named
    }
    .to_owned();
    written
        .skip_resources
        .iter()
        .try_for_each(|glob| Glob::for_names(glob).map(drop))?;
    if written.url.is_some() && !written.command.is_empty() {
        return Err("this server has both a command and a url. Keep one.".into());
    }
    if !snapshots.insert(snapshot.clone()) {
        return Err(format!(
            "two servers have the snapshot {}. Give each its own.",
            quoted(&snapshot)
        ));
    }
    Ok(Declaration {
        snapshot,
        ..written.clone()
    })
}

struct Reader<'t> {
    file: &'t str,
    text: &'t str,
}

impl Reader<'_> {
    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let line = error
                .span()
                .map(|span| line_at(self.text.as_bytes(), span.start));
            let types = [
                ("usize", "a whole number"),
                ("u16", "a whole number of days"),
                ("f64", "a number"),
            ];
            let cause = types
                .iter()
                .fold(error.message().trim().to_owned(), |text, (name, words)| {
                    text.replace(name, words)
                });
            Error::malformed(self.file, line, format!("{cause}. Fix that line."))
        })
    }

    fn check<T, U>(
        &self,
        value: &Spanned<T>,
        read: impl FnOnce(&T) -> Result<U, String>,
    ) -> Result<U> {
        read(value.get_ref()).map_err(|cause| {
            Error::malformed(
                self.file,
                line_at(self.text.as_bytes(), value.span().start),
                cause,
            )
        })
    }

    fn each<'v, T: 'v, U>(
        &self,
        values: impl IntoIterator<Item = &'v Spanned<T>>,
        mut read: impl FnMut(&T) -> Result<U, String>,
    ) -> Result<Vec<U>> {
        values
            .into_iter()
            .map(|value| self.check(value, &mut read))
            .collect()
    }

    fn selection(&self, globs: &[SpannedText]) -> Result<Selection> {
        let mut selection = Selection::default();
        self.each(globs, |glob| selection.add(glob))?;
        Ok(selection)
    }

    /// A level for all that each key stands for. The key that stands for the fewest wins, then the stricter level.
    fn levels<T: Ord>(
        &self,
        table: &BTreeMap<SpannedText, SpannedText>,
        members: impl Fn(&str) -> Result<Vec<T>, String>,
    ) -> Result<BTreeMap<T, Option<Level>>> {
        let level = |name: &String| {
            let levels = [
                None,
                Some(Level::Info),
                Some(Level::Warning),
                Some(Level::Error),
            ];
            let names = levels.map(|level| level.map_or("off", Level::name));
            let known = names
                .iter()
                .position(|known| known == name)
                .map(|index| levels[index]);
            known.ok_or_else(|| {
                format!(
                    "{} is not a level. {}",
                    quoted(name),
                    suggestion(name, names)
                )
            })
        };
        let mut entries = Vec::new();
        for (key, name) in table {
            entries.push((
                self.check(key, |key| members(key))?,
                !key.get_ref().contains('*'),
                self.check(name, level)?,
            ));
        }
        entries.sort_by_key(|(members, is_exact, level)| {
            (std::cmp::Reverse(members.len()), *is_exact, *level)
        });
        let mut levels = BTreeMap::new();
        for (members, _, level) in entries {
            members
                .into_iter()
                .for_each(|member| _ = levels.insert(member, level));
        }
        Ok(levels)
    }
}

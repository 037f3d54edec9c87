//! `mcp-evolution.toml`, and the flags that override it.

use std::collections::BTreeMap;

use clap::ValueEnum;
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::base::encoding::{line_at, reject_conflict_markers};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};

pub(crate) const FILE: &str = "mcp-evolution.toml";
pub(crate) const DEFAULT_SNAPSHOTS: &str = "**/mcp-tools.json";
const KEYS: [&str; 11] = [
    "snapshots",
    "rename-threshold",
    "unstable",
    "fail-on-breaking",
    "acknowledgments",
    "lint",
    "clients",
    "server-name",
    "token-budget",
    "rules",
    "exemptions",
];

/// The settings of `mcp-evolution.toml`. The default is that of an empty file.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) snapshots: Vec<Glob>,
    pub(crate) rename_threshold: Option<f64>,
    pub(crate) unstable: Vec<ToolGlob>,
    pub(crate) fail_on_breaking: Option<bool>,
    pub(crate) acknowledgments: Option<Counted>,
    pub(crate) lint: Option<LintMode>,
    pub(crate) clients: Vec<Client>,
    pub(crate) server_name: Option<String>,
    pub(crate) token_budget: Option<usize>,
    /// By rule id. `None` switches a rule off.
    pub(crate) levels: BTreeMap<&'static str, Option<Level>>,
    pub(crate) exemptions: Vec<(ToolGlob, Vec<&'static str>)>,
}

/// How serious a lint finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A suggestion.
    Info,
    /// Likely to hurt, but it fails nothing.
    Warning,
    /// Fails `lint`, and fails `check` when the change introduces it.
    Error,
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        ["info", "warning", "error"][self as usize]
    }
}

/// Which acknowledgment lines count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Counted {
    /// Only lines added since the base
    New,
    /// Every line
    All,
}

/// Which lint errors fail a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum LintMode {
    /// Those that the change introduces
    New,
    /// Every one
    All,
    /// None: lint does not run
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Client {
    Anthropic,
    Openai,
    OpenaiStrict,
    Gemini,
    Bedrock,
    Vscode,
    Cursor,
}

/// A pattern for paths or names.
#[derive(Clone, Debug)]
pub(crate) struct Glob(GlobMatcher);

impl Glob {
    pub fn for_paths(pattern: &str) -> Result<Self, String> {
        Self::new(pattern.trim_start_matches("./").trim_end_matches('/'), true)
    }

    pub fn for_names(pattern: &str) -> Result<Self, String> {
        Self::new(pattern, false)
    }

    fn new(pattern: &str, literal_separator: bool) -> Result<Self, String> {
        if pattern.len() > 2_000 || pattern.matches('{').count() > 32 {
            return Err(format!("the glob {} is too long. Split it.", quoted(pattern)));
        }
        let glob = GlobBuilder::new(pattern).literal_separator(literal_separator).backslash_escape(true).build();
        glob.map(|glob| Self(glob.compile_matcher()))
            .map_err(|error| format!("{} is not a glob: {}.", quoted(pattern), error.kind()))
    }

    /// A pattern that matches `text` literally.
    pub fn escape(text: &str) -> String {
        text.chars().flat_map(|it| "\\*?[]{}".contains(it).then_some('\\').into_iter().chain([it])).collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub fn as_str(&self) -> &str {
        self.0.glob().glob()
    }
}

/// `TOOL` or `SNAPSHOT:TOOL`. A tool's own name may hold a colon, so both readings are tried.
#[derive(Clone, Debug)]
pub(crate) struct ToolGlob {
    whole: Glob,
    scoped: Option<(Glob, Glob)>,
}

impl ToolGlob {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let scoped = |(snapshot, tool): (&str, &str)| {
            Glob::for_names(snapshot.trim().trim_start_matches("./")).ok().zip(Glob::for_names(tool.trim()).ok())
        };
        Ok(Self { whole: Glob::for_names(pattern)?, scoped: pattern.split_once(':').and_then(scoped) })
    }

    pub fn matches(&self, snapshot: &str, tool: &str) -> bool {
        let in_scope = |(snapshots, tools): &(Glob, Glob)| {
            snapshots.matches(snapshot.trim_start_matches("./")) && tools.matches(tool)
        };
        self.whole.matches(tool) || self.scoped.as_ref().is_some_and(in_scope)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Written {
    #[serde(default)]
    snapshots: Vec<Spanned<String>>,
    rename_threshold: Option<Spanned<f64>>,
    #[serde(default)]
    unstable: Vec<Spanned<String>>,
    fail_on_breaking: Option<bool>,
    acknowledgments: Option<Spanned<String>>,
    lint: Option<Spanned<String>>,
    #[serde(default)]
    clients: Vec<Spanned<String>>,
    server_name: Option<String>,
    token_budget: Option<usize>,
    #[serde(default)]
    rules: BTreeMap<Spanned<String>, Spanned<String>>,
    #[serde(default)]
    exemptions: BTreeMap<Spanned<String>, Vec<Spanned<String>>>,
}

impl Config {
    /// `rule_id` turns a rule's id or name into its id, or says why it cannot.
    pub(crate) fn read(file: &str, text: &str, rule_id: fn(&str) -> Result<&'static str, String>) -> Result<Self> {
        reject_conflict_markers(file, text)?;
        let reader = Reader { file, text };
        for key in reader.parse::<BTreeMap<Spanned<String>, serde::de::IgnoredAny>>()?.keys() {
            let unknown = |key: &str| format!("has the unknown key {}. {}", quoted(key), suggestion(key, KEYS));
            reader.check(key, |key| if KEYS.contains(&key.as_str()) { Ok(()) } else { Err(unknown(key)) })?;
        }
        let written: Written = reader.parse()?;
        let level = |name: &String| {
            let levels = [None, Some(Level::Info), Some(Level::Warning), Some(Level::Error)];
            let names = levels.map(|level| level.map_or("off", Level::name));
            let known = names.iter().position(|known| known == name);
            known
                .map(|index| levels[index])
                .ok_or_else(|| format!("{} is not a level. {}", quoted(name), suggestion(name, names)))
        };
        let levels = written
            .rules
            .iter()
            .map(|(rule, name)| Ok((reader.check(rule, |it| rule_id(it))?, reader.check(name, level)?)));
        let exemptions = written.exemptions.iter().map(|(tools, rules)| {
            Ok((reader.check(tools, |it| ToolGlob::new(it))?, reader.each(rules, |it| rule_id(it))?))
        });
        Ok(Self {
            snapshots: reader.each(&written.snapshots, |it| Glob::for_paths(it))?,
            rename_threshold: reader.each(&written.rename_threshold, |it| threshold(&it.to_string()))?.pop(),
            unstable: reader.each(&written.unstable, |it| ToolGlob::new(it))?,
            fail_on_breaking: written.fail_on_breaking,
            acknowledgments: reader.each(&written.acknowledgments, |it| choice(it))?.pop(),
            lint: reader.each(&written.lint, |it| choice(it))?.pop(),
            clients: reader.each(&written.clients, |it| choice(it))?,
            server_name: written.server_name,
            token_budget: written.token_budget,
            levels: levels.collect::<Result<_>>()?,
            exemptions: exemptions.collect::<Result<_>>()?,
        })
    }

    pub(crate) fn rename_threshold(&self) -> f64 {
        self.rename_threshold.unwrap_or(0.8)
    }

    /// The settings for a change from `base` to this configuration. An edit cannot excuse the breaks beside it.
    pub(crate) fn since(mut self, base: &Self) -> Self {
        self.unstable.clone_from(&base.unstable);
        self.fail_on_breaking = self.fail_on_breaking.filter(|_| self.fail_on_breaking == base.fail_on_breaking);
        self.acknowledgments = self.acknowledgments.filter(|_| self.acknowledgments == base.acknowledgments);
        self.snapshots = [self.snapshot_globs(), base.snapshot_globs()].concat();
        self
    }

    pub(crate) fn snapshot_globs(&self) -> Vec<Glob> {
        if self.snapshots.is_empty() {
            Glob::for_paths(DEFAULT_SNAPSHOTS).into_iter().collect()
        } else {
            self.snapshots.clone()
        }
    }
}

struct Reader<'t> {
    file: &'t str,
    text: &'t str,
}

impl Reader<'_> {
    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let line = error.span().map(|span| line_at(self.text.as_bytes(), span.start));
            Error::malformed(
                self.file,
                line,
                format!(
                    "{}. Fix that line.",
                    error.message().trim().replace("usize", "a whole number").replace("f64", "a number")
                ),
            )
        })
    }

    fn check<T, U>(&self, value: &Spanned<T>, read: impl Fn(&T) -> Result<U, String>) -> Result<U> {
        read(value.get_ref())
            .map_err(|cause| Error::malformed(self.file, line_at(self.text.as_bytes(), value.span().start), cause))
    }

    fn each<'v, T: 'v, U>(
        &self,
        values: impl IntoIterator<Item = &'v Spanned<T>>,
        read: impl Fn(&T) -> Result<U, String>,
    ) -> Result<Vec<U>> {
        values.into_iter().map(|value| self.check(value, &read)).collect()
    }
}

pub(crate) fn threshold(text: &str) -> Result<f64, String> {
    let value = text.parse().ok().filter(|value| (0.0..=1.0).contains(value));
    value.ok_or_else(|| format!("the rename threshold must be a number from 0 to 1, not {}.", quoted(text)))
}

pub(crate) fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, true).map_err(|_| {
        let known: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        format!("{} is not known. {}", quoted(text), suggestion(text, known.iter().map(|it| it.get_name())))
    })
}

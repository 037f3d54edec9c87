//! The settings, and which of them a change may alter for itself.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Serialize;

use super::glob::{Glob, ItemGlob, Selection};
use super::topic::Topic;
use crate::base::text::{quoted, suggestion};

pub const FILE: &str = "mcp-evolution.toml";
pub const DEFAULT_SNAPSHOT: &str = "mcp-tools.json";

/// The settings of `mcp-evolution.toml`. The default is that of an empty file.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) snapshots: Vec<Glob>,
    pub(crate) servers: Vec<Declaration>,
    pub(crate) rename_threshold: Option<f64>,
    pub(crate) unstable: Selection,
    pub(crate) fail_on_breaking: Option<bool>,
    pub(crate) acknowledgments: Option<Counted>,
    /// An item counts if any of these has it. Without any, all do.
    pub(crate) tools: Vec<Selection>,
    pub(crate) calls: Vec<Glob>,
    pub(crate) references: Option<Vec<Glob>>,
    pub(crate) changes: BTreeMap<Topic, Treatment>,
    pub(crate) deprecation_days: Option<u16>,
    pub(crate) lint: Option<LintMode>,
    pub(crate) clients: Vec<Client>,
    pub(crate) server_name: Option<String>,
    pub(crate) token_budget: Option<usize>,
    /// Rule ids. Without any, all rules run.
    pub(crate) select: Vec<&'static str>,
    pub(crate) ignore: Vec<&'static str>,
    /// By rule id. `None` switches a rule off.
    pub(crate) levels: BTreeMap<&'static str, Option<Level>>,
    pub(crate) exemptions: Vec<(ItemGlob, Vec<&'static str>)>,
}

/// A `[[server]]` entry. Its paths are relative to the configuration file.
#[derive(Clone, Debug, Default, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case", default, deny_unknown_fields)]
pub struct Declaration {
    pub snapshot: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    pub url: Option<String>,
    pub cwd: Option<String>,
    pub token_env: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skip_resources: Vec<String>,
    pub version_file: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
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

/// What `[changes]` says about a category or a caution, from lax to strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Treatment {
    /// Its breaks pass, and a caution is not shown.
    Off,
    /// Its breaks pass.
    Tolerated,
    /// Its breaks need an acknowledgment.
    Usual,
    /// Every such change needs one.
    Gated,
}

/// Which acknowledgment lines count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Counted {
    /// Only lines added since the base
    New,
    /// Every line
    All,
}

/// Which lint errors fail a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum LintMode {
    /// Those that the change introduces
    New,
    /// Every one
    All,
    /// None: lint does not run
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    Anthropic,
    Openai,
    OpenaiStrict,
    Gemini,
    Bedrock,
    Vscode,
    Cursor,
}

impl Client {
    pub fn name(self) -> &'static str {
        [
            "Anthropic",
            "OpenAI",
            "OpenAI in strict mode",
            "Gemini",
            "Bedrock",
            "VS Code",
            "Cursor",
        ][self as usize]
    }
}

impl Config {
    pub(crate) fn rename_threshold(&self) -> f64 {
        self.rename_threshold.unwrap_or(0.8)
    }

    pub(crate) fn treatment(&self, topic: Topic) -> Treatment {
        self.changes
            .get(&topic)
            .copied()
            .unwrap_or(Treatment::Usual)
    }

    pub(crate) fn targets(&self, client: Client) -> bool {
        let targets = if self.clients.is_empty() {
            &[Client::Anthropic, Client::Openai][..]
        } else {
            &self.clients
        };
        targets.contains(&client)
            || (client == Client::Openai && targets.contains(&Client::OpenaiStrict))
    }

    pub(crate) fn runs(&self, rule: &str) -> bool {
        (self.select.is_empty() || self.select.contains(&rule))
            && !self.ignore.contains(&rule)
            && self.levels.get(rule) != Some(&None)
    }

    pub(crate) fn counts(&self, snapshot: &str, item: &str) -> bool {
        self.tools.is_empty() || self.tools.iter().any(|tools| tools.matches(snapshot, item))
    }

    /// The settings for a change from `base` to this configuration. An edit cannot excuse the breaks beside it.
    pub(crate) fn since(self, base: &Self) -> Self {
        let narrows = !self.tools.is_empty() && !base.tools.is_empty();
        Self {
            unstable: base.unstable.clone(),
            deprecation_days: base.deprecation_days,
            // Where a rename and a removal have different levels, the threshold decides the verdict.
            rename_threshold: if base.changes.is_empty() {
                self.rename_threshold
            } else {
                base.rename_threshold
            },
            fail_on_breaking: self
                .fail_on_breaking
                .filter(|_| self.fail_on_breaking == base.fail_on_breaking),
            acknowledgments: self
                .acknowledgments
                .filter(|_| self.acknowledgments == base.acknowledgments),
            tools: if narrows {
                [&self.tools[..], &base.tools].concat()
            } else {
                Vec::new()
            },
            changes: Topic::all()
                .map(|topic| (topic, self.treatment(topic).max(base.treatment(topic))))
                .collect(),
            ..self
        }
    }
}

pub fn threshold(text: &str) -> Result<f64, String> {
    let value = text
        .parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value));
    value.ok_or_else(|| {
        format!(
            "the rename threshold must be a number from 0 to 1, not {}.",
            quoted(text)
        )
    })
}

pub fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, true).map_err(|_| {
        let known: Vec<_> = T::value_variants()
            .iter()
            .filter_map(T::to_possible_value)
            .collect();
        format!(
            "{} is not known. {}",
            quoted(text),
            suggestion(text, known.iter().map(|it| it.get_name()))
        )
    })
}

pub fn date(text: &str) -> Result<jiff::civil::Date, String> {
    text.parse()
        .map_err(|_| format!("{} is not a date. Write it as YYYY-MM-DD.", quoted(text)))
}

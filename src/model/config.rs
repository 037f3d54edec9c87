//! The settings.

use std::collections::BTreeMap;

use clap::ValueEnum;
use serde::Serialize;

use super::glob::{Glob, ItemGlob, Selection};
use super::rehearsal::RehearsalSettings;
use super::role::{Owner, Role, Roles};
use super::topic::Topic;
use crate::base::text::{quoted, suggestion};

pub const FILE: &str = "mcp-evolution.toml";
pub const DEFAULT_SNAPSHOT: &str = "mcp-tools.json";
const DEFAULT_RENAME_THRESHOLD: f64 = 0.8;
const DEFAULT_CLIENTS: &[Client] = &[Client::Anthropic, Client::Openai];

/// The settings of `mcp-evolution.toml`. The default is that of an empty file.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub(crate) snapshots: Vec<Glob>,
    pub(crate) servers: Vec<Declaration>,
    pub(crate) roles: Roles,
    pub(crate) rename_threshold: Option<f64>,
    pub(crate) unstable: Selection,
    pub(crate) fail_on_breaking: Option<bool>,
    pub(crate) acknowledgments: Option<Counted>,
    /// The items that count. `None` means all.
    pub(crate) tools: Option<Selection>,
    /// Between commits, the items that counted at the base still do.
    pub(crate) tools_at_base: Option<Selection>,
    /// Between commits, a `tools` that only the head has. It applies from the next change on.
    pub(crate) tools_to_come: Option<Selection>,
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
    /// By rule id.
    pub(crate) rules: BTreeMap<&'static str, Setting>,
    pub(crate) exemptions: Vec<(ItemGlob, Vec<&'static str>)>,
}

/// A `[[server]]` entry. Its paths are relative to the configuration file.
#[derive(Clone, Debug, Default, Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case", default, deny_unknown_fields)]
pub struct Declaration {
    pub snapshot: String,
    pub name: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vendor: bool,
    /// A client's file that says how to start `name`.
    pub from: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    pub url: Option<String>,
    pub cwd: Option<String>,
    pub token_env: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skip_resources: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skip_values: Vec<String>,
    pub version_file: Option<String>,
    pub probes: Option<String>,
    pub aliases: Option<String>,
    pub package: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub package_command: Vec<String>,
    pub registry_file: Option<String>,
    /// A Dockerfile.
    pub image: Option<String>,
    /// Shell lines that make a clean checkout runnable.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub build: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "RehearsalSettings::is_empty")]
    pub rehearsal: RehearsalSettings,
}

impl Declaration {
    pub fn role(&self) -> Role {
        Role {
            name: self.name.clone(),
            owner: if self.vendor {
                Owner::Vendor
            } else {
                Owner::Maintainer
            },
        }
    }
}

pub fn roles_of<'d>(entries: impl IntoIterator<Item = &'d Declaration>) -> Roles {
    entries
        .into_iter()
        .map(|entry| (entry.snapshot.clone(), entry.role()))
        .collect()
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
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A value in `[rules]` or `[changes]`, from lax to strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Off,
    At(Level),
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

impl Treatment {
    pub fn of(setting: Setting) -> Self {
        match setting {
            Setting::Off => Self::Off,
            Setting::At(Level::Info | Level::Warning) => Self::Tolerated,
            Setting::At(Level::Error) => Self::Gated,
        }
    }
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum LintMode {
    /// Those that the change introduces
    #[default]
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
    Kimi,
    ClaudeDirectory,
    OpenaiDirectory,
}

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "Anthropic",
            Self::Openai => "OpenAI",
            Self::OpenaiStrict => "OpenAI in strict mode",
            Self::Gemini => "Gemini",
            Self::Bedrock => "Bedrock",
            Self::Vscode => "VS Code",
            Self::Cursor => "Cursor",
            Self::Kimi => "Kimi",
            Self::ClaudeDirectory => "Claude's directory",
            Self::OpenaiDirectory => "OpenAI's directory",
        }
    }
}

impl Config {
    pub(crate) fn rename_threshold(&self) -> f64 {
        self.rename_threshold.unwrap_or(DEFAULT_RENAME_THRESHOLD)
    }

    pub(crate) fn owner(&self, snapshot: &str) -> Owner {
        self.roles
            .get(snapshot)
            .map(|role| role.owner)
            .unwrap_or_default()
    }

    pub(crate) fn is_vendor(&self, snapshot: &str) -> bool {
        self.owner(snapshot) == Owner::Vendor
    }

    /// The name that clients put before the tools of a snapshot.
    pub(crate) fn name_in_clients(&self, snapshot: &str) -> Option<&str> {
        let own = self
            .roles
            .get(snapshot)
            .and_then(|role| role.name.as_deref());
        own.or(self.server_name.as_deref())
    }

    pub(crate) fn lint_mode(&self) -> LintMode {
        self.lint.unwrap_or_default()
    }

    pub(crate) fn treatment(&self, topic: Topic) -> Treatment {
        self.changes
            .get(&topic)
            .copied()
            .unwrap_or(Treatment::Usual)
    }

    pub(crate) fn targets(&self, client: Client) -> bool {
        let targets = if self.clients.is_empty() {
            DEFAULT_CLIENTS
        } else {
            &self.clients
        };
        let is_implied = client == Client::Openai && targets.contains(&Client::OpenaiStrict);
        targets.contains(&client) || is_implied
    }

    pub(crate) fn has_rule_on(&self, rule: &str) -> bool {
        let is_selected = self.select.is_empty() || self.select.contains(&rule);
        is_selected && !self.ignore.contains(&rule) && self.rules.get(rule) != Some(&Setting::Off)
    }

    /// The level that `[rules]` gives a rule in place of its own.
    pub(crate) fn level_for(&self, rule: &str) -> Option<Level> {
        match self.rules.get(rule)? {
            Setting::At(level) => Some(*level),
            Setting::Off => None,
        }
    }

    pub(crate) fn is_exempt(&self, rule: &str, snapshot: &str, item: &str) -> bool {
        let mut exemptions = self.exemptions.iter();
        exemptions.any(|(items, rules)| rules.contains(&rule) && items.matches(snapshot, item))
    }

    /// Whether `tools` lets an item count.
    pub(crate) fn counts_item(&self, snapshot: &str, item: &str) -> bool {
        let mut selections = self.tools.iter().chain(&self.tools_at_base);
        self.tools.is_none() || selections.any(|tools| tools.matches(snapshot, item))
    }

    /// These settings, with those that flags or Action inputs give in their place.
    pub(crate) fn overridden_by(self, flags: &Self) -> Self {
        fn flag_or<T: Clone>(flag: &[T], configured: Vec<T>) -> Vec<T> {
            if flag.is_empty() {
                configured
            } else {
                flag.to_vec()
            }
        }
        let mut config = Self {
            acknowledgments: flags.acknowledgments.or(self.acknowledgments),
            fail_on_breaking: flags.fail_on_breaking.or(self.fail_on_breaking),
            lint: flags.lint.or(self.lint),
            rename_threshold: flags.rename_threshold.or(self.rename_threshold),
            clients: flag_or(&flags.clients, self.clients),
            server_name: flags.server_name.clone().or(self.server_name),
            token_budget: flags.token_budget.or(self.token_budget),
            select: flag_or(&flags.select, self.select),
            ignore: [flags.ignore.clone(), self.ignore].concat(),
            tools: flags.tools.clone().or(self.tools),
            calls: flag_or(&flags.calls, self.calls),
            references: flags.references.clone().or(self.references),
            ..self
        };
        config.resolve_prefixes();
        config
    }

    /// For a snapshot that goes by another path than its entry gives.
    pub(crate) fn set_role(&mut self, snapshot: &str, role: Role) {
        self.roles.insert(snapshot.to_owned(), role);
        self.resolve_prefixes();
    }

    fn resolve_prefixes(&mut self) {
        if let Some(tools) = &mut self.tools {
            tools.resolve_prefixes(&self.roles, self.server_name.as_deref());
        }
    }

    /// Only what a plain comparison of two snapshots uses.
    pub(crate) fn for_diff(&self) -> Self {
        Self {
            rename_threshold: self.rename_threshold,
            roles: self.roles.clone(),
            ..Self::default()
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

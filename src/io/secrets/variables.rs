//! `${NAME}` and `${NAME:-DEFAULT}` in an entry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::io::console::variable;
use crate::model::config::Declaration;

pub const DEFAULT_TOKEN: &str = "MCP_TOKEN";
/// Every shell sets these.
const ALWAYS_SET: [&str; 3] = ["HOME", "PATH", "PWD"];

static REFERENCE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}").ok());

/// Values for variables, which come before those of this process.
pub type Values = BTreeMap<String, String>;

pub struct Expanded {
    pub text: String,
    /// The variables that had neither a value nor a default.
    pub unset: Vec<String>,
}

pub fn value(name: &str, values: &Values) -> Option<String> {
    values.get(name).cloned().or_else(|| variable(name))
}

pub fn expand(text: &str, values: &Values) -> Expanded {
    let mut unset = Vec::new();
    let text = replace(text, |name, default| {
        value(name, values)
            .or(default.map(str::to_owned))
            .unwrap_or_else(|| {
                unset.push(name.to_owned());
                String::new()
            })
    });
    Expanded { text, unset }
}

/// What is written out in a text: each variable gives way to its default, or else to `filler`.
pub fn written_part(text: &str, filler: &str) -> String {
    replace(text, |_, default| default.unwrap_or(filler).to_owned())
}

fn replace(text: &str, mut with: impl FnMut(&str, Option<&str>) -> String) -> String {
    let Some(pattern) = &*REFERENCE else {
        return text.to_owned();
    };
    let each = |found: &Captures<'_>| with(&found[1], found.get(2).map(|default| default.as_str()));
    pattern.replace_all(text, each).into_owned()
}

/// The variables that an entry needs from its environment.
pub fn needed(entry: &Declaration) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for text in entry
        .command
        .iter()
        .chain(&entry.url)
        .chain(entry.env.values())
        .chain(entry.headers.values())
    {
        replace(text, |name, default| {
            if default.is_none() && !ALWAYS_SET.contains(&name) {
                names.insert(name.to_owned());
            }
            String::new()
        });
    }
    if entry.url.is_some() {
        let usual = variable(DEFAULT_TOKEN).map(|_| DEFAULT_TOKEN.to_owned());
        names.extend(entry.token_env.clone().or(usual));
    }
    names
}

/// `${NAME}` for each `${NAME:-DEFAULT}`.
pub fn without_defaults(text: &str) -> String {
    replace(text, |name, _| format!("${{{name}}}"))
}

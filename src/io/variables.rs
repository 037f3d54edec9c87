//! `${NAME}` and `${NAME:-DEFAULT}` in an entry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::console::variable;
use crate::model::config::Declaration;

pub const DEFAULT_TOKEN: &str = "MCP_TOKEN";
/// Every shell sets these.
pub const ALWAYS_SET: [&str; 3] = ["HOME", "PATH", "PWD"];
/// What `init` writes as the default of a variable whose value makes no difference to the lists.
pub const PLACEHOLDER: &str = "placeholder";

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}").expect("the pattern is valid")
});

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

/// The name `MCP_TOKEN`, if that variable is set.
pub fn usual_token() -> Option<String> {
    variable(DEFAULT_TOKEN).map(|_| DEFAULT_TOKEN.to_owned())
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

/// `with` gets the name and the default of each variable.
pub fn replace(text: &str, mut with: impl FnMut(&str, Option<&str>) -> String) -> String {
    let each = |found: &Captures<'_>| with(&found[1], found.get(2).map(|default| default.as_str()));
    REFERENCE.replace_all(text, each).into_owned()
}

/// Each variable in an entry, with its default.
fn references(entry: &Declaration) -> Vec<(&str, Option<&str>)> {
    let texts = entry
        .command
        .iter()
        .chain(&entry.package_command)
        .chain(&entry.url)
        .chain(entry.env.values())
        .chain(entry.headers.values());
    let mut references = Vec::new();
    for found in texts.flat_map(|text| REFERENCE.captures_iter(text)) {
        if let Some(name) = found.get(1)
            && !ALWAYS_SET.contains(&name.as_str())
        {
            references.push((name.as_str(), found.get(2).map(|default| default.as_str())));
        }
    }
    references
}

/// The variables that an entry needs from its environment.
pub fn needed(entry: &Declaration) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (name, default) in references(entry) {
        if default.is_none() {
            names.insert(name.to_owned());
        }
    }
    if entry.url.is_some() {
        names.extend(entry.token_env.clone());
    }
    names
}

/// What the variables of an entry bring, by their names. A placeholder counts, since it stands in
/// for such a value. Any other default is written in the repository.
pub fn brought(entry: &Declaration, values: &Values) -> Values {
    let mut brought = Values::new();
    for (name, default) in references(entry) {
        let placeholder = default.filter(|default| default.contains(PLACEHOLDER));
        match value(name, values) {
            Some(value) if placeholder.is_none() && default == Some(&value) => {}
            Some(value) => _ = brought.insert(name.to_owned(), value),
            None => brought.extend(placeholder.map(|text| (name.to_owned(), text.to_owned()))),
        }
    }
    brought
}

/// `${NAME}` for each `${NAME:-DEFAULT}`.
pub fn without_defaults(text: &str) -> String {
    replace(text, |name, _| format!("${{{name}}}"))
}

/// Values that leave the variables of an entry as they are written.
pub fn as_themselves(entry: &Declaration) -> Values {
    let with_reference = |(name, default): (&str, Option<&str>)| match default {
        Some(default) => (name.to_owned(), format!("${{{name}:-{default}}}")),
        None => (name.to_owned(), format!("${{{name}}}")),
    };
    references(entry).into_iter().map(with_reference).collect()
}

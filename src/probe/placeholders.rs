//! `{{name}}` in a probe, which stands for a value that an earlier one saved.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::base::json;

pub type SavedValues = HashMap<String, Value>;

/// A backslash before it makes it plain text.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\\?)\{\{ *([A-Za-z_][A-Za-z0-9_-]*) *\}\}").expect("the pattern is valid")
});

pub fn is_name(text: &str) -> bool {
    names_in(&format!("{{{{{text}}}}}").into()) == [text]
}

pub fn names_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if text.contains("{{") => PLACEHOLDER
            .captures_iter(text)
            .filter(|found| found[1].is_empty())
            .map(|found| found[2].to_owned())
            .collect(),
        Value::Array(items) => items.iter().flat_map(names_in).collect(),
        Value::Object(members) => members.values().flat_map(names_in).collect(),
        _ => Vec::new(),
    }
}

/// A string that is only a placeholder takes the type of its value.
pub fn filled(value: &Value, saved: &SavedValues) -> Value {
    let value_of = |found: &Captures<'_>| saved.get(&found[2]).filter(|_| found[1].is_empty());
    with_each_text(value, &|text| {
        if let Some(found) = PLACEHOLDER.captures(text)
            && found[0].len() == text.len()
            && let Some(whole) = value_of(&found)
        {
            return whole.clone();
        }
        let replaced =
            PLACEHOLDER.replace_all(text, |found: &Captures<'_>| match value_of(found) {
                Some(value) => json::as_text(value),
                None => found[0].trim_start_matches('\\').to_owned(),
            });
        replaced.into()
    })
}

/// A value that [`filled`] turns back into this one.
pub fn escaped(value: &Value) -> Value {
    with_each_text(value, &|text| PLACEHOLDER.replace_all(text, r"\$0").into())
}

/// Replaces the strings that may hold a placeholder.
fn with_each_text(value: &Value, replace: &dyn Fn(&str) -> Value) -> Value {
    match value {
        Value::String(text) if text.contains("{{") => replace(text),
        Value::Array(items) => items
            .iter()
            .map(|item| with_each_text(item, replace))
            .collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), with_each_text(member, replace)))
            .collect(),
        other => other.clone(),
    }
}

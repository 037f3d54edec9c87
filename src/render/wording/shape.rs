//! A small schema in a few words.

use serde_json::Value;

use super::phrases::{self, VALUE_CHARS};
use crate::base::json;
use crate::base::sentence::{Sentence, joined, named_list, sentence, shown};
use crate::schema::Kinds;

const LISTED_KEYS: usize = 4;
const LISTED_VALUES: usize = 6;
const LISTED_BRANCHES: usize = 4;
const LIMITS: [(&str, &str); 7] = [
    ("minimum", "the minimum "),
    ("exclusiveMinimum", "the exclusive minimum "),
    ("maximum", "the maximum "),
    ("exclusiveMaximum", "the exclusive maximum "),
    ("minLength", "the minimum length "),
    ("maxLength", "the maximum length "),
    ("pattern", "the pattern "),
];

/// What a value must be, such as `an integer with the minimum 1`.
pub fn requirement(schema: &Value) -> Option<Sentence> {
    if let Some(values) = schema["enum"].as_array() {
        return Some(sentence!["one of ", phrases::values(values, LISTED_VALUES)]);
    }
    if let Some(value) = schema.get("const") {
        return Some(shown(value, VALUE_CHARS));
    }
    if let Some(branches) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let mut either = requirement(
            branches
                .first()
                .filter(|_| branches.len() <= LISTED_BRANCHES)?,
        )?;
        for branch in &branches[1..] {
            either.push(sentence![" or ", requirement(branch)?]);
        }
        return Some(either);
    }
    let mut limits = Vec::new();
    for (keyword, noun) in LIMITS {
        limits.extend(
            schema
                .get(keyword)
                .map(|value| sentence![noun, shown(value, VALUE_CHARS)]),
        );
    }
    if limits.is_empty() {
        return shape(schema);
    }
    Some(sentence![
        shape(schema).unwrap_or("a value".into()),
        " with ",
        joined(limits, usize::MAX)
    ])
}

/// Such as `an object with "a" and "b"`.
pub fn shape(schema: &Value) -> Option<Sentence> {
    let kinds = Kinds::declared(&schema["type"])?;
    let keys: Vec<&String> = json::members(&schema["properties"])
        .map(|(key, _)| key)
        .collect();
    if !keys.is_empty() {
        return Some(sentence!["an object with ", named_list(keys, LISTED_KEYS)]);
    }
    if kinds == Kinds::ARRAY {
        let items = Kinds::declared(&schema["items"]["type"]);
        return Some(sentence![
            "a list",
            items.map(|items| format!(" of {items} values"))
        ]);
    }
    if kinds == Kinds::STRING && schema["format"].is_string() {
        return Some(sentence![
            "a string in the format ",
            shown(&schema["format"], VALUE_CHARS)
        ]);
    }
    let noun = kinds.to_string();
    if kinds == Kinds::NULL {
        return Some(noun.into());
    }
    let article = if noun.starts_with(['o', 'i']) {
        "an "
    } else {
        "a "
    };
    Some(sentence![article, noun])
}

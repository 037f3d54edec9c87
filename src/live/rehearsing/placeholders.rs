//! What a variable of an entry stands for in the sandbox.

use crate::base::text::words;
use crate::io::console;
use crate::io::variables::{self, ALWAYS_SET, PLACEHOLDER};
use crate::model::rehearsal::RehearsalSettings;

const ADDRESS_WORDS: [&str; 4] = ["url", "uri", "endpoint", "base"];

/// `[server.rehearsal]` also sets the variables that a word refers to.
pub fn settled_word(word: &str, settings: &RehearsalSettings) -> String {
    variables::replace(word, |name, default| {
        match (settings.env.get(name), default) {
            (Some(value), _) => value.clone(),
            (None, Some(default)) => format!("${{{name}:-{default}}}"),
            (None, None) => format!("${{{name}}}"),
        }
    })
}

pub fn with_placeholders(text: &str) -> String {
    variables::replace(text, placeholder)
}

/// Many servers parse an address before they start, so it must still be one.
pub fn placeholder(name: &str, default: Option<&str>) -> String {
    if ALWAYS_SET.contains(&name) {
        return console::variable(name).unwrap_or_default();
    }
    if let Some(own) = default.filter(|default| !default.contains(PLACEHOLDER)) {
        return own.to_owned();
    }
    let words = words(name);
    let label = words.join("-");
    match (
        default.and_then(|default| default.split_once("://")),
        words.last().map_or("", String::as_str),
    ) {
        (Some((scheme, _)), _) => format!("{scheme}://{label}.example.com"),
        (None, last) if ADDRESS_WORDS.contains(&last) => format!("https://{label}.example.com"),
        (None, "host" | "domain") => format!("{label}.example.com"),
        (None, "email") => format!("{label}@example.com"),
        (None, _) => format!("{PLACEHOLDER}-{label}"),
    }
}

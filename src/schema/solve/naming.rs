//! Values that someone would send under a key's name, so that a witness reads like a real call.

use serde_json::Value;

use crate::base::text::words;

/// By the words of a name. Its last known word decides.
const TEXTS: &[(&str, &str)] = &[
    ("id ids iid number", "42"),
    ("url urls uri link href endpoint", "https://example.com"),
    ("email emails", "user@example.com"),
    ("path paths file files filename", "docs/notes.md"),
    ("dir directory folder cwd root", "docs"),
    ("branch ref base head", "main"),
    ("sha commit hash", "a1b2c3d"),
    ("query q search keyword keywords term", "coffee"),
    ("owner org organization namespace group", "acme"),
    ("repo repository project", "website"),
    ("user username author assignee login", "alex"),
    ("title subject summary", "Weekly report"),
    (
        "body content description message comment note text",
        "Looks good",
    ),
    ("date day since until after before", "2025-01-15"),
    ("time timestamp at", "2025-01-15T09:30:00Z"),
    ("timezone tz", "Europe/Paris"),
    ("language lang locale", "en"),
    ("city location near place", "Paris"),
    ("country", "FR"),
    ("currency", "EUR"),
    ("label labels tag tags", "bug"),
    ("version", "1.2.0"),
    ("status state", "open"),
    ("selector", "#submit"),
    ("element", "Submit button"),
    ("sql", "SELECT 1"),
    ("idempotency nonce", "order-1042"),
];

/// `value` with its placeholder replaced, if it has one.
pub fn natural(key: &str, value: &Value, placeholder: &str) -> Option<Value> {
    match value {
        Value::Array(items) if items.len() == 1 => {
            natural(key, &items[0], placeholder).map(|item| [item].into())
        }
        Value::String(text) if text == placeholder => {
            let words = words(&crate::base::text::clip(key, 60));
            let known = |word: &String| {
                TEXTS
                    .iter()
                    .find(|(names, _)| names.split(' ').any(|name| name == word))
            };
            let named = || {
                format!(
                    "my-{}",
                    words
                        .iter()
                        .find(|it| *it != "name")
                        .map_or("name", String::as_str)
                )
            };
            Some(
                words
                    .iter()
                    .rev()
                    .find_map(known)
                    .map_or_else(named, |(_, text)| (*text).to_owned())
                    .into(),
            )
        }
        _ => None,
    }
}

//! Sorts a text that a server sent into a message, something else, or both.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::base::{json_extent, json_text};
use crate::probe::Breakdown;

/// A parsed value takes up to fifty times the room of its text.
const MAX_VALUES: usize = 2_000_000;
pub const TOO_MANY_BYTES: Breakdown = Breakdown::TooLarge("64 MiB");
const TOO_MANY_VALUES: Breakdown = Breakdown::TooLarge("2 million values");
/// How many braces of a line are tried as the start of a message.
const MAX_STARTS: usize = 4;

#[derive(Default)]
pub struct Incoming<'t> {
    pub message: Option<Value>,
    /// A whole line, or a log message without a line break that stands before the JSON.
    pub stray: Option<&'t str>,
    pub is_stray_json: bool,
}

/// `is_result_due` says that a call is under way. Clients take a result of any depth, and a snapshot
/// must never lack a part.
pub fn sort(text: &str, is_result_due: bool) -> Result<Incoming<'_>, Breakdown> {
    if text.len() > MAX_VALUES && json_extent::count_values(text) > MAX_VALUES {
        return Err(TOO_MANY_VALUES);
    }
    let text = text.trim();
    let mut incoming = Incoming::default();
    for (start, _) in text.match_indices('{').take(MAX_STARTS) {
        let mut json = with_whole_characters(&text[start..]);
        if is_result_due && let Cow::Owned(shallow) = json_extent::without_depths(&json) {
            json = shallow.into();
        }
        match json_text::read(&json) {
            Ok(value) if is_message(&value) => {
                incoming.message = Some(value);
                incoming.stray = (start > 0).then(|| &text[..start]);
                return Ok(incoming);
            }
            Ok(_) if start == 0 => {
                incoming.is_stray_json = true;
                break;
            }
            Err(error) if start == 0 && is_meant_as_message(text) => {
                return Err(Breakdown::Other(format!(
                    "the server sent a message that is not readable JSON ({error})"
                )));
            }
            _ => {}
        }
    }
    incoming.stray = (!text.is_empty()).then_some(text);
    Ok(incoming)
}

/// JavaScript cuts a text in the middle of an emoji, and its clients read the half that is left.
fn with_whole_characters(text: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if !text.contains("\\ud") && !text.contains("\\uD") {
        return text.into();
    }
    ESCAPES.replace_all(text, |found: &Captures<'_>| match found.get(1) {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => found[0].to_owned(),
    })
}

/// An answer that only forgets `jsonrpc` is a faulty message, and no log line.
fn is_message(value: &Value) -> bool {
    let has = |key: &str| value.get(key).is_some();
    let has_only_keys_of_answer = value.as_object().is_some_and(|members| members.len() == 2);
    has("jsonrpc") || (has_only_keys_of_answer && has("id") && (has("result") || has("error")))
}

fn is_meant_as_message(text: &str) -> bool {
    text.starts_with("{\"jsonrpc\"") || text.starts_with("{\"result\"")
}

//! A witness, as it is shown.

use serde_json::Value;

use crate::base::json::child_pointer;
use crate::base::text::{brief, clip};
use crate::diff::Change;
use crate::model::item::Kind;
use crate::render::style::NAME_CHARS;
use crate::schema::{Flow, Step};

/// A longer string in a witness is only there for its length.
const MAX_STRING_CHARS: usize = 80;
const SHOWN_STRING_CHARS: usize = 8;

pub struct Example<'c> {
    /// Whether it is a call or a result.
    pub flow: Flow,
    pub text: String,
    pub failing: Option<FailingValue<'c>>,
}

/// The part of a witness that fails.
pub struct FailingValue<'c> {
    pub pointer: String,
    pub field: String,
    /// `None` where it is missing.
    pub value: Option<&'c Value>,
}

/// `limit` is the most characters of the witness that are shown.
pub fn example(change: &Change, limit: usize) -> Option<Example<'_>> {
    let value = abridged(change.witness()?, limit);
    let name = clip(&change.item.name, NAME_CHARS);
    let flow = change.flow().unwrap_or(Flow::Input);
    let text = match change.item.kind {
        Kind::Tool if flow == Flow::Output => value,
        Kind::Tool => format!("{name}({value})"),
        Kind::Prompt => format!("prompts/get {name}({value})"),
        Kind::Resource | Kind::ResourceTemplate | Kind::Server => format!("resources/read {value}"),
    };
    Some(Example {
        flow,
        text,
        failing: failing_value(change),
    })
}

pub fn failing_value(change: &Change) -> Option<FailingValue<'_>> {
    let mut value = Some(change.witness()?);
    let mut pointer = String::new();
    for step in change.route() {
        // A witness holds no more than it must, so its last item or key is the one that is meant.
        let key = match step {
            Step::Property(name) => name.clone(),
            Step::Index(index) => index.to_string(),
            Step::Items => value?.as_array()?.len().checked_sub(1)?.to_string(),
            Step::Extras | Step::Matching(_) => value?.as_object()?.keys().next_back()?.clone(),
        };
        value = value?.pointer(&child_pointer("", &key));
        pointer = child_pointer(&pointer, &key);
    }
    // A call that fails by a rename lacks the new name, and the old one would mislead.
    if value.is_none() && change.renamed_to().is_some() {
        return None;
    }
    Some(FailingValue {
        pointer,
        field: Step::dotted(change.route())?,
        value,
    })
}

/// JSON of about `limit` characters at most, with each long string cut to its start and its length.
pub fn abridged(value: &Value, limit: usize) -> String {
    brief(&with_short_strings(value), limit)
}

fn with_short_strings(value: &Value) -> Value {
    match value {
        Value::String(text) if text.chars().nth(MAX_STRING_CHARS).is_some() => format!(
            "{} ({} characters)",
            clip(text, SHOWN_STRING_CHARS),
            text.chars().count()
        )
        .into(),
        Value::Array(items) => items.iter().map(with_short_strings).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), with_short_strings(member)))
            .collect(),
        other => other.clone(),
    }
}

//! The data of a result: what `save`, `expect` and recorded shapes look at.

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::base::{json, json_extent, json_text};

/// How many places in a text are tried as the start of its JSON.
const MAX_STARTS: usize = 4;

/// The content blocks of a tool's result or of a prompt, or the contents of a resource.
pub fn blocks(result: &Value) -> impl Iterator<Item = &Value> {
    let of_prompt = json::items(&result["messages"]).map(|message| &message["content"]);
    json::items(&result["content"])
        .chain(of_prompt)
        .chain(json::items(&result["contents"]))
}

pub fn texts(result: &Value) -> impl Iterator<Item = &str> {
    blocks(result).filter_map(|block| {
        block["text"]
            .as_str()
            .or(block["resource"]["text"].as_str())
    })
}

/// Text without JSON in it is a string. A result with neither is null.
pub fn data(result: &Value) -> Value {
    let structured = &result["structuredContent"];
    if !structured.is_null() {
        return wrapped_json(structured).unwrap_or_else(|| structured.clone());
    }
    if let Some(found) = texts(result).find_map(json_in) {
        return found;
    }
    let all: Vec<&str> = texts(result).collect();
    if all.is_empty() {
        Value::Null
    } else {
        all.join("\n").into()
    }
}

/// SDKs put a tool's text into one string field, such as `result`.
pub fn wrapped_text(structured: &Value) -> Option<&str> {
    let mut members = json::members(structured);
    match (members.next(), members.next()) {
        (Some((_, Value::String(text))), None) => Some(text),
        _ => None,
    }
}

pub fn wrapped_json(structured: &Value) -> Option<Value> {
    json_in(wrapped_text(structured)?)
}

pub fn json_in(text: &str) -> Option<Value> {
    all_json_in(text).next()
}

pub fn all_json_in(mut text: &str) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        let (value, rest) = next_json(text)?;
        text = rest;
        Some(value)
    })
}

/// An object or an array on lines of its own, or after a lead such as `Found 2:`. A lone number
/// stays text, since other data would be a word. The text after it comes with it.
fn next_json(text: &str) -> Option<(Value, &str)> {
    for (start, _) in text.match_indices(['{', '[']).take(MAX_STARTS) {
        let lead = text[..start].trim_end_matches(' ');
        if !lead.is_empty() && !lead.ends_with(['\n', ':']) {
            continue;
        }
        let mut values =
            serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        if !matches!(values.next(), Some(Ok(_))) {
            continue;
        }
        let (found, rest) = text[start..].split_at(values.byte_offset());
        let rest_of_line = rest.lines().next().unwrap_or_default();
        if rest_of_line.trim().trim_end_matches("```").is_empty()
            && let Ok(value) = json_text::read(&json_extent::without_depths(found))
        {
            return Some((value, rest));
        }
    }
    None
}

/// The data, with that of every further block where a list comes as one block an item. A block of
/// prose beside JSON is left out, since a hook may add a notice there.
pub fn whole(result: &Value) -> Value {
    let in_blocks: Vec<Value> = texts(result).filter_map(json_in).collect();
    if result["structuredContent"].is_null() && in_blocks.len() > 1 {
        in_blocks.into()
    } else {
        data(result)
    }
}

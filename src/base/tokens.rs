//! What tool definitions cost in a model's context.

use serde_json::json;

use crate::snapshot::Definition;

pub const TOKENIZER: &str = "o200k_base";
/// Merging is quadratic in the length of one word, and hostile text may be a single word.
const CHUNK_BYTES: usize = 4_096;

/// Tokens in what a client sends to the model: name, description and input schema, as compact JSON.
pub fn count(tool: &Definition) -> usize {
    let sent =
        json!({"name": tool.name(), "description": tool.description(), "input_schema": tool.input()}).to_string();
    let tokenizer = tiktoken_rs::o200k_base_singleton();
    let (mut rest, mut total) = (sent.as_str(), 0);
    while !rest.is_empty() {
        let limit = rest.floor_char_boundary(CHUNK_BYTES);
        // A token never runs from a letter into a space, so cutting there changes nothing.
        let is_gap = |at: &usize| rest.as_bytes()[*at] == b' ' && rest.as_bytes()[at - 1].is_ascii_alphabetic();
        let end = if limit == rest.len() { limit } else { (1..limit).rev().find(is_gap).unwrap_or(limit) };
        total += tokenizer.encode_ordinary(&rest[..end]).len();
        rest = &rest[end..];
    }
    total
}

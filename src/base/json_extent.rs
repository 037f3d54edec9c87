//! The size and depth of JSON text, found without building it.

use std::borrow::Cow;

use serde_json::Value;

use super::json;

/// Below the limit of the parser, with room for what a message puts around a result.
const KEPT_DEPTH: usize = 120;

/// Each bracket and comma outside of strings, with its position.
fn punctuation(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    text.bytes().enumerate().filter(move |(_, byte)| {
        if std::mem::take(&mut is_escaped) {
            return false;
        }
        is_escaped = is_in_string && *byte == b'\\';
        is_in_string ^= *byte == b'"';
        !is_in_string && b"{}[],".contains(byte)
    })
}

/// Every value but the outermost follows an opening bracket or a comma.
pub fn count_values(text: &str) -> usize {
    punctuation(text)
        .filter(|(_, mark)| b"{[,".contains(mark))
        .count()
}

/// Empties the objects and lists that lie deeper than a value may nest here.
pub fn without_depths(text: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut next_kept = 0;
    let mut depth = 0_usize;
    for (position, mark) in punctuation(text) {
        if b"{[".contains(&mark) {
            depth += 1;
            if depth == KEPT_DEPTH {
                kept += &text[next_kept..=position];
                next_kept = text.len();
            }
        } else if mark != b',' {
            if depth == KEPT_DEPTH {
                next_kept = position;
            }
            depth = depth.saturating_sub(1);
        }
    }
    if kept.is_empty() {
        return text.into();
    }
    (kept + &text[next_kept..]).into()
}

/// Whether [`without_depths`] may have emptied a part of a member of a message's result.
pub fn may_be_cut(member: &Value) -> bool {
    depth_of(member) + 2 >= KEPT_DEPTH
}

fn depth_of(value: &Value) -> usize {
    if !value.is_object() && !value.is_array() {
        return 0;
    }
    let inner = json::members(value)
        .map(|(_, member)| member)
        .chain(json::items(value));
    1 + inner.map(depth_of).max().unwrap_or(0)
}

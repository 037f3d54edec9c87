//! What text costs in a model's context.

use std::sync::LazyLock;

pub const TOKENIZER: &str = "o200k_base";
/// Merging is quadratic in the length of one word, and hostile text may be a single word.
const CHUNK_BYTES: usize = 4_096;

static VOCABULARY: LazyLock<tiktoken::CoreBpe> = LazyLock::new(tiktoken::encoding::o200k_base);

/// Starts to load the vocabulary on another thread. If none can be started, the first count loads it.
pub fn prepare() {
    _ = std::thread::Builder::new().spawn(|| LazyLock::force(&VOCABULARY));
}

pub fn count(text: &str) -> usize {
    let tokenizer = &*VOCABULARY;
    let (mut rest, mut total) = (text, 0);
    while !rest.is_empty() {
        let limit = rest.floor_char_boundary(CHUNK_BYTES);
        // A token never runs from a letter into a space, so cutting there changes nothing.
        let is_gap = |at: &usize| {
            rest.as_bytes()[*at] == b' ' && rest.as_bytes()[at - 1].is_ascii_alphabetic()
        };
        let end = if limit == rest.len() {
            limit
        } else {
            (1..limit).rev().find(is_gap).unwrap_or(limit)
        };
        total += tokenizer.count(&rest[..end]);
        rest = &rest[end..];
    }
    total
}

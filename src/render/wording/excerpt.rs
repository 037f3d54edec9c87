//! The words that differ between two long texts, each with a few words around it.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::base::before_after::BeforeAfter;
use crate::base::text::{clip, is_han};

/// Texts up to this length are shown whole.
const SHORT_CHARS: usize = 160;
const CONTEXT_WORDS: usize = 6;
/// A run without spaces counts as a word for each of these.
const MAX_WORD_CHARS: usize = 24;
/// Aligning takes the square of the length, so more words than this count as one edit.
const MAX_ALIGNED_WORDS: usize = 1_500;
const MAX_EXCERPT_CHARS: usize = 2_000;

pub fn changed_words(texts: BeforeAfter<&str>) -> BeforeAfter<String> {
    if texts
        .both()
        .all(|text| text.chars().nth(SHORT_CHARS).is_none())
    {
        return texts.map(str::to_owned);
    }
    let words = texts.map(words_of);
    let edits = edits(&words.before, &words.after);
    BeforeAfter::new(
        excerpt(&words.before, edits.iter().map(|edit| &edit.before)),
        excerpt(&words.after, edits.iter().map(|edit| &edit.after)),
    )
}

/// Each word keeps the space after it, so that joining them gives the text back.
fn words_of(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut run in text.split_inclusive(|single: char| single.is_whitespace() || is_han(single)) {
        while let Some((end, _)) = run.char_indices().nth(MAX_WORD_CHARS) {
            words.push(&run[..end]);
            run = &run[end..];
        }
        words.push(run);
    }
    words
}

fn edits(old: &[&str], new: &[&str]) -> Vec<BeforeAfter<Range<usize>>> {
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let start = old.iter().zip(new).take_while(is_same).count();
    let tail = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(is_same)
        .count();
    let middle = BeforeAfter::new(start..old.len() - tail, start..new.len() - tail);
    if middle.both().any(|range| range.len() > MAX_ALIGNED_WORDS) {
        return vec![middle];
    }
    let mut edits = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old[middle.before], &new[middle.after])
    {
        if operation.tag() != DiffTag::Equal {
            let ranges = BeforeAfter::new(operation.old_range(), operation.new_range());
            edits.push(ranges.map(|range| start + range.start..start + range.end));
        }
    }
    edits
}

fn excerpt<'e>(words: &[&str], edits: impl Iterator<Item = &'e Range<usize>>) -> String {
    let mut text = String::new();
    let mut shown_until = 0;
    for edit in edits {
        let start = edit.start.saturating_sub(CONTEXT_WORDS).max(shown_until);
        let end = (edit.end + CONTEXT_WORDS).min(words.len()).max(start);
        if start > shown_until {
            text += "… ";
        }
        text += &words[start..end].concat();
        shown_until = end;
    }
    if shown_until < words.len() {
        text += "…";
    }
    with_both_ends(text)
}

/// An edit that is too long to show keeps its end, where an addition usually stands.
fn with_both_ends(text: String) -> String {
    let half = MAX_EXCERPT_CHARS / 2 - 2;
    match text.char_indices().nth_back(half) {
        Some((start, _)) if text.chars().count() > MAX_EXCERPT_CHARS => {
            format!("{} {}", clip(&text, half), &text[start..])
        }
        _ => text,
    }
}

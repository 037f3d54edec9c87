//! Untrusted text as GitHub Markdown that stays text.
//!
//! Inside a code span nothing links, mentions or renders. So whatever is not a plain word goes
//! into one.

use super::style::NAME_CHARS;
use crate::base::sentence::{Sentence, Span};
use crate::base::text::{clip, is_invisible, listing, printable};

const MAX_CODE_CHARS: usize = 700;
const MAX_SENTENCE_CHARS: usize = 1_200;
/// GitHub links this many hexadecimal digits to a commit.
const COMMIT_DIGITS: usize = 7;

fn longest_backtick_run(text: &str) -> usize {
    text.split(|single| single != '`')
        .map(str::len)
        .max()
        .unwrap_or(0)
}

pub fn code(text: &str) -> String {
    // Some tools look for comments in the raw text, code or not.
    let text = printable(&clip(text, MAX_CODE_CHARS)).replace("<!--", "<\\u0021--");
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let needs_padding =
        text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A fenced block of lines that are already printable.
pub fn block(lines: &[String]) -> String {
    let text = lines.join("\n");
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// A sentence in which names, and any word with a meaning to GitHub, are code.
pub fn prose(sentence: impl Into<Sentence>) -> String {
    let mut out = String::new();
    let mut room = MAX_SENTENCE_CHARS;
    for span in sentence.into().spans() {
        let (Span::Words(text) | Span::Name(text) | Span::Code(text) | Span::Command(text)) = span;
        let shown = clip(text, room);
        match span {
            Span::Words(_) => push_words(&mut out, &shown),
            Span::Name(_) if shown.trim().is_empty() => {
                push_code(&mut out, &format!("\"{shown}\""))
            }
            Span::Name(_) | Span::Code(_) | Span::Command(_) => push_code(&mut out, &shown),
        }
        let Some(left) = room.checked_sub(shown.chars().count()) else {
            break;
        };
        room = left;
    }
    out.trim().to_owned()
}

fn push_words(out: &mut String, text: &str) {
    for (position, word) in text.split(' ').enumerate() {
        if position > 0 && !out.ends_with(' ') {
            out.push(' ');
        }
        let bare = word.trim_end_matches(['.', ',', ';', ':']);
        if is_plain(bare) {
            out.push_str(word);
        } else {
            push_code(out, bare);
            out.push_str(&word[bare.len()..]);
        }
    }
}

fn push_code(out: &mut String, text: &str) {
    // Two fences that touch would read as a longer one, and let the text out.
    if out.ends_with('`') {
        out.push(' ');
    }
    out.push_str(&code(text));
}

fn is_plain(word: &str) -> bool {
    let word = word.trim_start_matches('(').trim_end_matches(')');
    let unsigned = word.trim_start_matches(['+', '-']);
    let is_number = unsigned
        .chars()
        .all(|single| single.is_ascii_digit() || ".,%".contains(single));
    let is_letter = |single: char| {
        (single.is_alphanumeric() || "'-，。、：".contains(single)) && !is_invisible(single)
    };
    let is_commit =
        word.len() >= COMMIT_DIGITS && word.chars().all(|single| single.is_ascii_hexdigit());
    let is_issue = word.to_lowercase().contains("gh-");
    (is_number || word.chars().all(is_letter)) && !is_commit && !is_issue
}

pub fn code_list(names: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> String {
    listing(
        names
            .into_iter()
            .map(|name| code(&clip(name.as_ref(), NAME_CHARS))),
        limit,
    )
}

/// One line of a table.
pub fn row(cells: impl IntoIterator<Item = String>) -> String {
    // Renderers disagree about a backslash before a pipe, so that pair is respelled.
    let escaped = |cell: String| cell.replace("\\|", "\\x7c").replace('|', "\\|");
    let cells: Vec<String> = cells.into_iter().map(escaped).collect();
    format!("| {} |", cells.join(" | "))
}

//! Untrusted text as GitHub Markdown that stays text.
//!
//! Inside a code span nothing links, mentions or renders, so whatever is not a plain word goes into one.

use crate::base::text::{clip, listing, printable};

fn longest_backtick_run(text: &str) -> usize {
    text.split(|single| single != '`')
        .map(str::len)
        .max()
        .unwrap_or(0)
}

pub fn code(text: &str) -> String {
    // Some tools look for these in the raw text, code or not.
    let text = printable(&clip(text, 700)).replace("<!--", "<\\u0021--");
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let padding = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) {
        " "
    } else {
        ""
    };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A fenced block of lines that are already printable.
pub fn block(lines: &[String]) -> String {
    let text = lines.join("\n");
    let fence = "`".repeat(longest_backtick_run(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// A sentence whose quoted names, and any word with a meaning to GitHub, become code.
pub fn prose(sentence: &str) -> String {
    let sentence = clip(sentence, 1_200);
    let mut rest = sentence.trim();
    let mut words = Vec::new();
    while !rest.is_empty() {
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let name = rest
            .starts_with('"')
            .then(|| strings.next()?.ok())
            .flatten();
        let from = if name.is_some() {
            strings.byte_offset()
        } else {
            0
        };
        let (word, after) =
            rest.split_at(rest[from..].find(' ').map_or(rest.len(), |end| from + end));
        let core = word[..from].len() + word[from..].trim_end_matches(['.', ',', ';', ':']).len();
        let (core, punctuation) = word.split_at(core);
        words.push(match name {
            Some(name) if core.len() == from && !name.trim().is_empty() => {
                code(&name) + punctuation
            }
            _ if is_plain(core) => word.to_owned(),
            _ => code(core) + punctuation,
        });
        rest = after.trim_start_matches(' ');
    }
    words.join(" ")
}

fn is_plain(word: &str) -> bool {
    let word = word.trim_start_matches('(').trim_end_matches(')');
    let is_number = word
        .trim_start_matches(['+', '-'])
        .chars()
        .all(|single| single.is_ascii_digit() || ".,%".contains(single));
    let is_word = word.chars().all(|it| {
        (it.is_alphanumeric() || "'-，。、：".contains(it)) && !crate::base::text::is_invisible(it)
    });
    let is_commit = word.len() >= 7 && word.chars().all(|single| single.is_ascii_hexdigit());
    (is_number || is_word) && !is_commit && !word.to_lowercase().contains("gh-")
}

/// Makes Markdown fit a table cell. Renderers disagree about a backslash before a pipe, so that pair is respelled.
pub fn cell(markdown: &str) -> String {
    markdown.replace("\\|", "\\x7c").replace('|', "\\|")
}

pub fn names(names: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> String {
    listing(
        names
            .into_iter()
            .map(|name| code(&clip(name.as_ref(), 130))),
        limit,
    )
}

/// One line of a table.
pub fn row(cells: impl IntoIterator<Item = String>) -> String {
    format!(
        "| {} |",
        cells
            .into_iter()
            .map(|markdown| cell(&markdown))
            .collect::<Vec<_>>()
            .join(" | ")
    )
}

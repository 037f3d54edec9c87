//! The lines that acknowledge open changes, each its own and no other, and the report of `ack`.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::output::{self, Format};
use super::wording::{self, About};
use crate::base::error::Result;
use crate::base::text::{MAX_NAME_CHARS, clip, counted, is_invisible, printable};
use crate::diff::{Change, Edit};
use crate::gate::{Comparison, Entry, ack, fingerprint};
use crate::model::glob::{Glob, ItemGlob};
use crate::model::item::Kind;
use crate::schema::Step;

/// What a new file starts with.
pub const HEADER: &str = "# Intended breaking changes, one a line: TOOL|CATEGORY|REASON\n\
    # A line counts only for the change that adds it.\n";

const MAX_REASON_CHARS: usize = 160;
/// A longer name is written as a glob of its first characters.
const MAX_WHOLE_NAME_CHARS: usize = 200;
const PREFIX_CHARS: usize = 30;

/// Without a reason, each line describes its change.
pub fn lines<'e>(
    open: impl Iterator<Item = &'e Entry>,
    comparison: &Comparison,
    reason: Option<&str>,
) -> Vec<String> {
    let mut lines = IndexSet::new();
    for Entry {
        change, snapshot, ..
    } in open
    {
        let mut line = String::new();
        if comparison.lines_name_snapshot {
            line += &format!("{}:", escaped(snapshot.trim_start_matches("./")));
        }
        let item = if change.is_unreadable_baseline() {
            "*".into()
        } else {
            pattern(&change.item.name)
        };
        line += &format!(
            "{item}|{}|{}",
            change.topic().name(),
            printable(&reason_for(change, reason))
        );
        if !is_exact_without_fingerprint(change, &item) {
            line += &format!(" {}{}]", ack::MARK, fingerprint(change));
        }
        lines.insert(line);
    }
    lines.into_iter().collect()
}

/// On one line, and with the field's name, so that a reader can tell the lines of a tool apart.
fn reason_for(change: &Change, reason: Option<&str>) -> String {
    let (text, sentence) = match reason {
        Some(reason) => (reason.to_owned(), ack::reason_sentence(reason)),
        None => {
            let sentence = wording::edit(change, About::One);
            (
                clip(&sentence.to_string(), MAX_REASON_CHARS).into_owned(),
                sentence,
            )
        }
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match Step::dotted(change.route()) {
        Some(field) if !sentence.has_name(&field) => {
            format!("{}: {text}", Value::from(clip(&field, MAX_NAME_CHARS)))
        }
        _ => text,
    }
}

/// A tool can be removed in only one way, so its plain name says it all.
fn is_exact_without_fingerprint(change: &Change, pattern: &str) -> bool {
    let is_removed_tool =
        change.item.kind == Kind::Tool && matches!(change.edit, Edit::Removed { .. });
    is_removed_tool && Glob::escape(pattern) == *change.item.name
}

/// A name or an address as it is, unless that would mean something else.
fn pattern(name: &str) -> String {
    let is_harmless =
        |single: char| single.is_ascii_alphanumeric() || "_-./:{}+,&=@%~;?".contains(single);
    let is_plain = name.len() <= MAX_WHOLE_NAME_CHARS
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_harmless)
        && ItemGlob::new(name).is_ok();
    if is_plain {
        name.to_owned()
    } else {
        escaped(name)
    }
}

/// A glob for one name, in characters that mean nothing to this file, a terminal or the runner.
fn escaped(name: &str) -> String {
    if name.is_empty() {
        return "*".to_owned();
    }
    if name.chars().count() > MAX_WHOLE_NAME_CHARS {
        return name
            .chars()
            .take(PREFIX_CHARS)
            .map(escaped_char)
            .collect::<String>()
            + "*";
    }
    name.chars().map(escaped_char).collect()
}

fn escaped_char(single: char) -> String {
    match single {
        '#' | '<' | '=' | '>' => format!("\\{single}"),
        // The first two separate the parts of a line, and a glob may have only so many braces.
        '|' | ':' | '{' => "?".to_owned(),
        // A glob's `?` stands for one byte.
        _ if single.is_whitespace() || single.is_control() || is_invisible(single) => {
            "?".repeat(single.len_utf8())
        }
        _ => Glob::escape(&single.to_string()),
    }
}

/// What `ack` says once it has added `lines` to `file`.
pub fn report(file: &str, lines: &[String], format: Format) -> Result<String> {
    if format == Format::Json {
        return output::json(&json!({"ok": true, "file": file, "lines": lines}));
    }
    if lines.is_empty() {
        return Ok("Nothing to acknowledge.\n".into());
    }
    Ok(format!(
        "Added {} to {file}. Commit it with the change.\n\n{}\n",
        counted(lines.len(), "line"),
        lines.join("\n")
    ))
}

//! The lines that acknowledge open breaks, each its own and no other.

use super::field_wording::Subject;
use super::wording;
use crate::base::text::{clip, is_invisible, printable};
use crate::diff::Edit;
use crate::gate::ack::MARK;
use crate::gate::{Entry, fingerprint};
use crate::model::glob::{Glob, ItemGlob};
use crate::model::item::Kind;
use crate::schema::Step;

/// Without a reason, each describes its change.
pub fn lines<'e>(
    entries: impl Iterator<Item = &'e Entry>,
    with_snapshot: bool,
    reason: Option<&str>,
) -> Vec<String> {
    let line = |Entry {
                    change, snapshot, ..
                }: &Entry| {
        let name = if matches!(change.edit, Edit::BaselineUnreadable(_)) {
            "*".into()
        } else {
            pattern(&change.item.name)
        };
        let scope = if with_snapshot {
            format!("{}:", escaped(snapshot.trim_start_matches("./")))
        } else {
            String::new()
        };
        let text = reason.map_or_else(
            || clip(&wording::sentence(change, Subject::One), 160).into_owned(),
            str::to_owned,
        );
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let field = Step::dotted(change.route())
            .map(|field| serde_json::Value::from(clip(&field, 120)).to_string());
        let text = field
            .filter(|field| !text.contains(field))
            .map_or(text.clone(), |field| format!("{field}: {text}"));
        // A tool can be removed in only one way, so its plain name is exact.
        let is_exact = change.item.kind == Kind::Tool
            && matches!(change.edit, Edit::Removed { .. })
            && Glob::escape(&name) == *change.item.name;
        let mark = if is_exact {
            String::new()
        } else {
            format!(" {MARK}{}]", fingerprint(change))
        };
        format!(
            "{scope}{name}|{}|{}{mark}",
            change.topic().name(),
            printable(&text)
        )
    };
    entries
        .filter(|entry| entry.is_open())
        .map(line)
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

/// A name or an address as it is, unless that would mean something else.
fn pattern(name: &str) -> String {
    let is_plain = name.len() <= 200
        && name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "_-./:{}+,&=@%~;?".contains(it))
        && ItemGlob::new(name).is_ok();
    if is_plain {
        name.to_owned()
    } else {
        escaped(name)
    }
}

/// A glob for one name, in characters that mean nothing to this file, a terminal or the runner.
fn escaped(name: &str) -> String {
    let escape = |single: char| match single {
        '#' | '<' | '=' | '>' => format!("\\{single}"),
        // A glob may have only so many braces, escaped or not.
        '|' | ':' | '{' => "?".to_owned(),
        _ if single.is_whitespace() || single.is_control() || is_invisible(single) => {
            "?".repeat(single.len_utf8())
        }
        _ => Glob::escape(single.encode_utf8(&mut [0; 4])),
    };
    match name.chars().nth(200) {
        _ if name.is_empty() => "*".to_owned(),
        Some(_) => name.chars().take(30).map(escape).collect::<String>() + "*",
        None => name.chars().map(escape).collect(),
    }
}

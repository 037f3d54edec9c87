//! The day from which something may be removed, as a notice or a keyword states it.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::bytes::Regex;

use super::notice::{Described, names_a_field, sentences};
use crate::base::text::clip;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Sunset {
    #[default]
    Unstated,
    /// The notice has dates, up to this one, and ties none of them to the removal.
    Unclear(Date),
    On(Date),
    /// What stands there in place of a date.
    Unreadable(String),
}

const MAX_UNREADABLE_CHARS: usize = 60;
/// How far from a date the words that tie it are looked for.
const CONTEXT_BYTES: usize = 160;

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(?:(\d{4}-\d{1,2}-\d{1,2})|20\d\d\b)").expect("the pattern is valid")
});

/// How a notice says that the thing itself goes. "Lists items removed after" has none of these.
const ENDING: &str = concat!(
    r"(?:(?:^|[,;:(\[\n\x94\x93-]|\b(?:be|is|gets|and|then|and is))[\s*]*(?:permanently |completely )?",
    r"(?:removed|deleted|dropped|retired|discontinued|disabled|sunsett?ed|shut down|gone|remove)",
    r"|\b(?:removal|retirement|sunsets?|sunsetting|end[ -]of[ -](?:life|support)|eol|support ends",
    r"|go(?:es|ing)? away|stops? working|no longer (?:be )?(?:available|supported|works?)",
    r"|(?:available|supported|maintained|kept|works?|working|remains?|stays?|deprecated) (?:until|through)))",
);
/// Only these may stand between the ending and its date, so that "a year after" ties nothing.
const LINK: &str = concat!(
    r"(?:[\s:,=(\[*`\x22']|\b(?:on|at|in|by|from|after|before|or|as of|date|is|planned|scheduled|set|for",
    r"|the|a|next|future|major|release|version|v?\d+(?:\.[\dx]+)*|no earlier than|starting|at least|entirely|permanently)\b)*",
);
static ENDING_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?i-u)(?:{ENDING}{LINK}|(?u:(?:移除|下线|删除)(?:日期|时间)?[:：]?)\s*)$"
    ))
    .expect("the pattern is valid")
});
/// The start of "On DATE, it will be removed".
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(?:^|[:;])\s*(?:on|after|from|as of|starting)\s+$")
        .expect("the pattern is valid")
});
static ENDING_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?i-u)^,?\s+(?:it|this [a-z]+)\s+(?:will\s+)?{ENDING}"
    ))
    .expect("the pattern is valid")
});
static CHINESE_ENDING_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^ ?(?:起|之?后)?(?:将|被|正式)*(?:移除|下线|删除|停)")
        .expect("the pattern is valid")
});

impl Sunset {
    /// Of the value of a keyword.
    pub fn stated(text: &str) -> Self {
        let day = text.split(['T', ' ']).next().unwrap_or_default();
        match day.parse() {
            Ok(date) => Self::On(date),
            Err(_) => Self::Unreadable(clip(text, MAX_UNREADABLE_CHARS).into()),
        }
    }

    /// Of several dates that are tied to the removal, the last counts.
    pub fn in_notice(notice: &str, described: Described) -> Self {
        let mut latest_tied = None;
        let mut latest_other = None;
        for sentence in sentences(notice) {
            let mut tied = None;
            let mut other = None;
            for found in DATE.captures_iter(sentence.as_bytes()) {
                let span = found.get_match().range();
                let written = &sentence[span.clone()];
                if found.get(1).is_none() {
                    // Of a date in words, only the year is understood.
                    other = other.max(format!("{written}-12-31").parse::<Date>().ok());
                } else if is_tied(&sentence[..span.start], &sentence[span.end..], described) {
                    match Self::stated(written) {
                        Self::On(date) => tied = tied.max(Some(date)),
                        unreadable => return unreadable,
                    }
                } else {
                    other = other.max(written.parse().ok());
                }
            }
            // A later date beside the sunset may be the one to which it was put off.
            if other <= tied {
                latest_tied = latest_tied.max(tied);
            }
            latest_other = latest_other.max(other);
        }
        match (latest_tied, latest_other) {
            (Some(date), _) => Self::On(date),
            (None, Some(date)) => Self::Unclear(date),
            (None, None) => Self::Unstated,
        }
    }

    /// Whether it is a date, or was meant to be one.
    pub fn is_stated(&self) -> bool {
        matches!(self, Self::On(_) | Self::Unreadable(_))
    }
}

/// Whether the words around a date make it the day on which the described thing goes.
fn is_tied(before: &str, after: &str, described: Described) -> bool {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
    let after = &after[..after.floor_char_boundary(CONTEXT_BYTES)];
    let clause = before.rsplit([';', ':']).next().unwrap_or_default();
    if described == Described::Item && names_a_field(clause) {
        return false;
    }
    ENDING_BEFORE.is_match(before.as_bytes())
        || (OPENING.is_match(before.as_bytes()) && ENDING_AFTER.is_match(after.as_bytes()))
        || CHINESE_ENDING_AFTER.is_match(after.as_bytes())
}

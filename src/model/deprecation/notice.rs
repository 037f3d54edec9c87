//! Finds a deprecation notice in a description. What may be about something else is no notice.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::text::{clip, words};

/// What a description describes.
#[derive(Clone, Copy, PartialEq)]
pub enum Described {
    /// A tool, prompt or resource, whose text may also speak of its arguments.
    Item,
    Field,
}

const MAX_SUCCESSOR_CHARS: usize = 200;
const FIELD_NOUNS: [&str; 5] = ["parameter", "param", "argument", "field", "option"];

// The patterns are for bytes, since Unicode classes take long to compile.

/// The word as a label at the start of a sentence. "Deprecated packages are listed last" is none.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)(?:^|[.!?]\s|\n)[^a-z0-9]*(?:(?:note|warning|notice)[^a-z0-9]+)?",
        r"(?:deprecated(?:\s*$|\s*[:.,;!\])(*_\n\xE2-]|\s+(?:since|as of|on \d|in favou?r|in v?\d|use\b|and will|alias))",
        r"|this (?:is|has been|was) (?:now )?deprecated|(?u:已弃用|已废弃))|(?-i:\bDEPRECATED:)",
    )).expect("the pattern is valid")
});
/// The word in brackets that end the first sentence, as in "Read File (Deprecated)".
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^[^,:'`\x22.\n]*[(\[]deprecated(?:(?:[:,;]| since| use\b| -)[^\n]*)?[)\]]\s*(?:$|[.:\n])").expect("the pattern is valid")
});
static ABOUT_THIS_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\bthis (?:tool|prompt|resource|template|function|method|endpoint|alias) (?:is|has been|was) (?:now )?deprecated").expect("the pattern is valid")
});
static ABOUT_THIS_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\bthis [a-z]+ (?:is|has been|was) (?:now )?deprecated")
        .expect("the pattern is valid")
});
static SUCCESSOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)\b(?:use|call|prefer|replaced (?:by|with)|superseded by|in favou?r of|(?:migrate|switch) to|alias (?:for|of))",
        r"\s+(?:the\s+)?(?:new\s+)?([`'\x22]?)([a-z][\w:/.-]*\w|[a-z])[`'\x22]?((?: tool| prompt| parameter| argument)? instead|\s*(?:[.,;)]|$))?",
    )).expect("the pattern is valid")
});

/// The text from its notice on, without what it says of arguments or listed values.
pub fn notice(text: &str, described: Described) -> Option<String> {
    let words = ["eprecated", "EPRECATED", "弃"];
    if !words.iter().any(|word| text.contains(word)) {
        return None;
    }
    // "This tool is deprecated" is plain wherever it stands.
    if described == Described::Item
        && let Some(start) = first_match(&ABOUT_THIS_ITEM, text)
    {
        let earlier = notice_in(&super::own_text::of(&text[..start]), described);
        return Some(earlier.unwrap_or_default() + &super::own_text::of(&text[start..]));
    }
    notice_in(&super::own_text::of(text), described)
}

fn notice_in(own: &str, described: Described) -> Option<String> {
    let mut starts = Vec::from_iter(first_match(&BRACKETED, own));
    if described == Described::Field {
        starts.extend(first_match(&ABOUT_THIS_FIELD, own));
    }
    let labels = LABEL.find_iter(own.as_bytes());
    starts.extend(labels.map(|found| own.floor_char_boundary(found.start())));
    starts.sort_unstable();
    let start = starts
        .into_iter()
        .find(|start| described == Described::Field || !names_a_field(subject(&own[*start..])))?;
    Some(own[start..].to_owned())
}

fn first_match(pattern: &Regex, text: &str) -> Option<usize> {
    let found = pattern.find(text.as_bytes())?;
    Some(text.floor_char_boundary(found.start()))
}

/// The first sentence of a notice, up to where it names a successor.
fn subject(notice: &str) -> &str {
    const MAX_BYTES: usize = 300;
    let start = notice[..notice.floor_char_boundary(MAX_BYTES)]
        .trim_start_matches(['.', '!', '?', ' ', '\n']);
    let sentence = sentences(start).next().unwrap_or_default();
    &sentence[..first_match(&SUCCESSOR, sentence).unwrap_or(sentence.len())]
}

/// A line break alone ends no sentence, since docstrings are wrapped.
pub(super) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ")
        .flat_map(|part| part.split(".\n"))
        .flat_map(|part| part.split("\n\n"))
        .flat_map(|part| part.split('。'))
}

pub(super) fn names_a_field(text: &str) -> bool {
    let mut words = text.split(|single: char| !single.is_alphanumeric() && single != '_');
    words.any(|word| FIELD_NOUNS.contains(&word.to_lowercase().trim_end_matches('s')))
}

pub fn successor(text: &str) -> Option<String> {
    for found in SUCCESSOR.captures_iter(text.as_bytes()) {
        let name = String::from_utf8_lossy(&found[2]);
        let is_quoted = !found[1].is_empty();
        let ends_the_phrase = found.get(3).is_some();
        let is_name = is_quoted || ends_the_phrase || words(&name).len() > 1;
        if is_name && !["it", "this", "that"].contains(&&*name) {
            return Some(clip(&name, MAX_SUCCESSOR_CHARS).into());
        }
    }
    None
}

//! The part of a description that speaks of the described thing itself. Lists, tables and the
//! sections of a docstring speak of its arguments, values or results.

use std::sync::LazyLock;

use regex::Regex;

/// A label or a heading with one of these goes on about the thing itself.
const OWN_LABELS: [&str; 9] = [
    "deprecated",
    "deprecation",
    "note",
    "notes",
    "notice",
    "warning",
    "important",
    "sunset",
    "removal",
];

static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[-*+•] |[0-9]+[.)] |\||[:@]param)").expect("the pattern is valid")
});
/// `name:`, `name (type):` or `name -`, perhaps in backticks or in bold.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[`*]*([A-Za-z0-9_.\[\]-]+)[`*]*(?: ?\([^)]*\))?[`*]* ?(?::| [-–—] )")
        .expect("the pattern is valid")
});
/// The start of the arguments, in a docstring whose line breaks are gone.
static INLINE_ARGUMENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)(?:Args|Arguments|Parameters|Params):| [:@]param ")
        .expect("the pattern is valid")
});

/// Lines that are about something else, each kind with the indent of its first line.
#[derive(Clone, Copy)]
enum Aside {
    /// A bullet or a label, with what is indented below it.
    Entry(usize),
    /// What follows a line that ends with a colon.
    Introduced(usize),
    /// What follows a heading, up to the next one.
    Section,
}

pub fn of(text: &str) -> String {
    let lines: Vec<&str> = text.trim_start().lines().collect();
    let mut own = String::new();
    let mut aside = None;
    for (number, line) in lines.iter().enumerate() {
        let content = line.trim();
        let previous = number.checked_sub(1).map(|earlier| lines[earlier]);
        if content.is_empty() {
            own.push('\n');
            continue;
        }
        let is_underlined = lines.get(number + 1).is_some_and(|next| is_underline(next));
        if previous.is_some() && (content.starts_with('#') || is_underlined) {
            aside = (!has_own_label(content)).then_some(Aside::Section);
        } else if aside.is_some_and(|aside| ends(aside, line, previous.unwrap_or_default())) {
            aside = None;
        }
        if aside.is_some() {
            continue;
        }
        if is_bullet(content) || (previous.is_some() && has_other_label(content)) {
            aside = Some(if content.trim_end_matches('*').ends_with(':') {
                Aside::Introduced(indent(line))
            } else {
                Aside::Entry(indent(line))
            });
            continue;
        }
        let arguments = INLINE_ARGUMENTS.find(content);
        own += &content[..arguments.map_or(content.len(), |found| found.start())];
        own.push('\n');
        if arguments.is_some() || (content.ends_with(':') && !has_own_label(content)) {
            aside = Some(Aside::Introduced(indent(line)));
        }
    }
    own
}

fn ends(aside: Aside, line: &str, previous: &str) -> bool {
    match aside {
        Aside::Entry(start) => indent(line) <= start,
        Aside::Introduced(start) => {
            let is_set_apart = previous.trim().is_empty()
                || indent(line) < indent(previous)
                || is_bullet(previous.trim_start());
            indent(line) <= start && is_set_apart
        }
        Aside::Section => false,
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_underline(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && line.chars().all(|single| single == '-' || single == '=')
}

fn is_bullet(content: &str) -> bool {
    BULLET.is_match(content)
}

fn has_other_label(content: &str) -> bool {
    !has_own_label(content) && LABEL.is_match(content)
}

fn has_own_label(content: &str) -> bool {
    let mut words = content.split(|single: char| !single.is_alphanumeric() && single != '_');
    let first = words.find(|word| !word.is_empty()).unwrap_or_default();
    OWN_LABELS.contains(&first.to_lowercase().as_str())
}

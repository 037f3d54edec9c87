use std::borrow::Cow;

use serde_json::Value;

use crate::base::json;
use crate::base::text::{is_han, is_invisible, is_printable, listing};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Catalog;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::Item;

pub static RULE: Rule = Rule {
    id: "invisible-characters",
    name: "invisible-characters",
    group: Group::Text,
    level: Level::Error,
    explanation: Explanation {
        summary: "No text has invisible or direction-changing characters.",
        detail: "A model reads them and a reviewer does not, which is how instructions get smuggled in. Joiners and \
            direction marks next to emoji or scripts that need them are left alone. A soft hyphen or \
            zero-width space, which pasting leaves behind, is a warning.",
        bad: r#""Lists files.\u202e\udb40\udc41""#,
        good: r#""Lists files.""#,
    },
    check: Check::Items(check),
};

fn check<'s>(catalog: &Catalog<'s>) -> Vec<(&'s Item, Problem)> {
    let mut problems = Vec::new();
    for item in catalog.server.listed_and_itself() {
        json::visit(&item.definition.0, &mut Vec::new(), &mut |path, value| {
            if let Some(problem) = problem_at(path, value) {
                problems.push((item, problem));
            }
        });
    }
    problems
}

/// Looks at the text of a value, and at its key.
fn problem_at(path: &[Cow<'_, str>], value: &Value) -> Option<Problem> {
    let own = [path.last().map(|key| &**key), value.as_str()];
    let hidden: Vec<char> = own
        .into_iter()
        .flatten()
        .filter(|text| !is_printable(text))
        .flat_map(hidden_characters)
        .collect();
    if hidden.is_empty() {
        return None;
    }
    let codes: indexmap::IndexSet<String> = hidden
        .iter()
        .map(|it| format!("U+{:04X}", u32::from(*it)))
        .collect();
    let message = format!("The text has the invisible {}", listing(codes, 4));
    let help = "Remove them, and find out how they got there";
    let is_debris = hidden.len() < 8
        && hidden
            .iter()
            .all(|it| "\u{AD}\u{200B}\u{FEFF}".contains(*it));
    Some(Problem::new(json::pointer(path), message, help).warning_if(is_debris))
}

fn hidden_characters(text: &str) -> impl Iterator<Item = char> {
    let is_needed = |previous: char, single: char| {
        matches!(single, '\u{200C}'..='\u{200F}' | '\u{61C}')
            && previous >= '\u{590}'
            && !is_invisible(previous)
            && !is_han(previous)
    };
    let is_hidden = |single: char| {
        is_invisible(single) || (single.is_control() && !single.is_ascii_whitespace())
    };
    " ".chars()
        .chain(text.chars())
        .zip(text.chars())
        .filter(move |(previous, it)| is_hidden(*it) && !is_needed(*previous, *it))
        .map(|(_, it)| it)
}

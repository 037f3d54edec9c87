//! What was written before a change, and what is written after it.

use serde_json::Value;

use super::excerpt::changed_words;
use super::phrases::{self, EXCERPT_CHARS};
use crate::base::before_after::BeforeAfter;
use crate::base::text::{brief, printable, quoted};
use crate::diff::{Change, Edit};
use crate::schema::{Difference, Limit, SchemaEdit, Step, Written};

#[derive(Default)]
pub struct Transition {
    pub texts: BeforeAfter<Option<String>>,
    /// Whether the texts say more than the change's sentence does.
    pub adds_to_sentence: bool,
}

impl Transition {
    /// Of texts that the sentence has too.
    fn repeating(before: impl ToString, after: impl ToString) -> Self {
        Self {
            texts: BeforeAfter::new(before.to_string(), after.to_string()).map(Some),
            adds_to_sentence: false,
        }
    }
}

pub fn transition(change: &Change) -> Transition {
    match &change.edit {
        Edit::Schema(_, difference) => in_schema(difference),
        Edit::Rehearsed(behaviour) => Transition {
            texts: behaviour
                .evidence
                .as_ref()
                .map(|lines| Some(lines.join("\n"))),
            adds_to_sentence: false,
        },
        Edit::Renamed { to } | Edit::Template { to } => {
            Transition::repeating(&change.item.name, to)
        }
        Edit::Hint { hint, now } => Transition::repeating(
            format!("{}: {}", hint.key(), !now),
            format!("{}: {now}", hint.key()),
        ),
        Edit::TaskSupport(support) => {
            Transition::repeating(quoted(&support.before), quoted(&support.after))
        }
        Edit::MimeType(types) => Transition {
            texts: types.clone(),
            adds_to_sentence: false,
        },
        Edit::Prose(edited) => rewording(edited[0].value.as_ref().map(Option::as_ref)),
        _ => Transition::default(),
    }
}

fn rewording(values: BeforeAfter<Option<&Value>>) -> Transition {
    let are_texts = values.both().flatten().all(|value| value.is_string());
    let texts = if are_texts {
        let words =
            changed_words(values.map(|side| side.and_then(Value::as_str).unwrap_or_default()));
        let quote = |words: String| Value::from(words).to_string();
        BeforeAfter::new(
            values.before.map(|_| quote(words.before)),
            values.after.map(|_| quote(words.after)),
        )
    } else {
        values.map(|side| side.map(|value| brief(value, EXCERPT_CHARS)))
    };
    Transition {
        texts,
        adds_to_sentence: true,
    }
}

/// The words of a changed description, for a format that gives each change one message.
pub fn reworded_lines(change: &Change) -> String {
    let mut lines = String::new();
    if change.is_rewording() {
        let texts = transition(change).texts;
        lines.extend(
            texts
                .before
                .map(|text| format!("\nBefore: {}", printable(&text))),
        );
        lines.extend(
            texts
                .after
                .map(|text| format!("\nAfter: {}", printable(&text))),
        );
    }
    lines
}

fn in_schema(difference: &Difference) -> Transition {
    let adds_to_sentence = match &difference.edit {
        SchemaEdit::Types(kinds) => return Transition::repeating(kinds.before, kinds.after),
        SchemaEdit::Required { now: true, .. } => {
            return Transition::repeating("optional", "required");
        }
        SchemaEdit::Required { now: false, .. } => {
            return Transition::repeating("required", "optional");
        }
        SchemaEdit::FieldRenamed { to } => {
            return Transition::repeating(
                Step::names(&difference.route).last().unwrap_or_default(),
                to,
            );
        }
        SchemaEdit::Prose(_) => {
            return rewording(difference.written.as_ref().map(|side| match side {
                Some(Written::Value(value)) => Some(value),
                _ => None,
            }));
        }
        SchemaEdit::Limit(Limit::Pattern | Limit::Contains)
        | SchemaEdit::Rule(_)
        | SchemaEdit::Meaning => true,
        _ => false,
    };
    let text = |side: &Option<Written>| {
        side.as_ref()
            .map(|written| phrases::written(written).to_string())
    };
    Transition {
        texts: difference.written.as_ref().map(text),
        adds_to_sentence,
    }
}

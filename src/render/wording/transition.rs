//! What was written before a change, and what is written after it.

use super::phrases::{self, EXCERPT_CHARS};
use crate::base::before_after::BeforeAfter;
use crate::base::text::{brief, quoted};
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
        Edit::Prose(edited) => Transition {
            texts: edited[0]
                .value
                .as_ref()
                .map(|side| side.as_ref().map(|value| brief(value, EXCERPT_CHARS))),
            adds_to_sentence: true,
        },
        _ => Transition::default(),
    }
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
        SchemaEdit::Limit(Limit::AdditionalProperties) => !difference
            .written
            .both()
            .any(|side| *side == Some(Written::Value(false.into()))),
        SchemaEdit::Limit(
            Limit::Pattern | Limit::Contains | Limit::PropertyNames | Limit::PatternProperties,
        )
        | SchemaEdit::Rule(_)
        | SchemaEdit::Meaning
        | SchemaEdit::Prose(_) => true,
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

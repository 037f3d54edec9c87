//! The pieces that sentences about items and about fields share.

use serde_json::Value;

use crate::base::before_after::BeforeAfter;
use crate::base::sentence::{Sentence, code, joined, named, sentence, shown};
use crate::base::text::clip;
use crate::model::deprecation::Deprecation;
use crate::schema::{Flow, Step, Written};

/// How much of a keyword's value is shown.
pub const EXCERPT_CHARS: usize = 160;
/// How much of one among several values is shown.
pub const VALUE_CHARS: usize = 60;
const LISTED_VALUES: usize = 8;
const LISTED_SCHEMAS: usize = 4;

/// Whether a sentence is about one change, or about each of several with the same edit.
#[derive(Clone, Copy, PartialEq)]
pub enum About {
    One,
    EachItem,
    EachField,
}

/// The grammatical number of a sentence's subject.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Singular,
    Plural,
}

pub fn came_or_went<T>(sides: &BeforeAfter<Option<T>>, number: Number) -> &'static str {
    match (&sides.before, &sides.after, number) {
        (None, _, Number::Singular) => "was added",
        (None, _, Number::Plural) => "were added",
        (_, None, Number::Singular) => "was removed",
        (_, None, Number::Plural) => "were removed",
        _ => "changed",
    }
}

pub fn deprecation(subject: &Sentence, sides: &BeforeAfter<Option<Deprecation>>) -> Sentence {
    let Some(now) = &sides.after else {
        return sentence![subject, " is no longer deprecated"];
    };
    let Some(before) = &sides.before else {
        let successor = now
            .successor
            .as_ref()
            .map(|name| sentence![" in favour of ", named(name)]);
        let sunset = now
            .date()
            .map(|date| format!(", with its sunset on {date}"));
        return sentence![subject, " is now deprecated", successor, sunset];
    };
    match (before.date(), now.date()) {
        (None, Some(date)) => sentence![subject, format!(" now has its sunset on {date}")],
        (Some(earlier), Some(date)) => sentence![
            "the sunset of ",
            subject,
            format!(" moved from {earlier} to {date}")
        ],
        (_, None) => sentence![
            subject,
            " is still deprecated, without a date for its sunset"
        ],
    }
}

/// What a route leads to, such as `"limit"` or `the input`.
pub fn place(route: &[Step], flow: Flow, about: About) -> Sentence {
    match (Step::dotted(route), flow) {
        (None, Flow::Input) => "the input".into(),
        (None, Flow::Output) => "the result".into(),
        (_, Flow::Input) if about == About::EachField => "each argument".into(),
        (_, Flow::Output) if about == About::EachField => "each result field".into(),
        (Some(field), Flow::Input) => named(&field),
        (Some(field), Flow::Output) => sentence!["result field ", named(&field)],
    }
}

/// The same, always with its noun: `argument "limit"`.
pub fn field(route: &[Step], flow: Flow, about: About) -> Sentence {
    let lacks_noun = flow == Flow::Input && about != About::EachField && !route.is_empty();
    sentence![lacks_noun.then_some("argument "), place(route, flow, about)]
}

pub fn values(values: &[Value], limit: usize) -> Sentence {
    joined(values.iter().map(|value| shown(value, VALUE_CHARS)), limit)
}

/// What a keyword says.
pub fn written(keyword: &Written) -> Sentence {
    match keyword {
        Written::Value(value) => shown(value, EXCERPT_CHARS),
        Written::Bound { value, exclusive } => {
            sentence![value.to_string(), exclusive.then_some(" (exclusive)")]
        }
        Written::List(listed) => values(listed, LISTED_VALUES),
        Written::Pattern(source) => code(clip(source, EXCERPT_CHARS)),
        Written::Format(name) => (*name).into(),
        Written::Matches {
            least,
            most,
            schema,
        } => {
            let most = most.map(|most| format!(" and at most {most}"));
            sentence![
                format!("at least {least}"),
                most,
                " of ",
                shown(schema, EXCERPT_CHARS)
            ]
        }
        Written::Each(each) => joined(each.iter().map(written), LISTED_SCHEMAS),
    }
}

//! Why a validator rejects a call, and which edit of the schema that goes back to.
//!
//! The values of calls are private. Nothing here keeps one, or the text of an error about one.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::base::json;
use crate::schema::{Difference, Limit, SchemaEdit, Step, Written};

/// How many errors of one call are looked at.
const MAX_ERRORS: usize = 100;

/// The keywords by which a schema refuses a key or an item that it has no place for.
const CLOSING_KEYWORDS: [&str; 5] = [
    "additionalProperties",
    "unevaluatedProperties",
    "maxItems",
    "additionalItems",
    "falseSchema",
];

#[derive(PartialEq)]
pub struct Rejection {
    /// The keys that lead to the value.
    keys: Vec<String>,
    keyword: String,
}

impl Rejection {
    fn is_within(&self, route: &[Step]) -> bool {
        let follows = |(step, key): (&Step, &String)| match step {
            Step::Property(name) => name == key,
            Step::Index(index) => key.parse() == Ok(*index),
            Step::Items | Step::Extras | Step::Matching(_) => true,
        };
        self.keys.len() >= route.len() && route.iter().zip(&self.keys).all(follows)
    }
}

pub fn rejections(validator: &Validator, arguments: &Value) -> Vec<Rejection> {
    let mut found = Vec::new();
    if !validator.is_valid(arguments) {
        for error in validator.iter_errors(arguments).take(MAX_ERRORS) {
            collect(&error, &mut found);
        }
    }
    found
}

fn collect(error: &ValidationError<'_>, found: &mut Vec<Rejection>) {
    let mut rejection = Rejection {
        keys: json::segments(error.instance_path().as_str()).collect(),
        keyword: error.kind().keyword().to_owned(),
    };
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            rejection.keys.extend(property.as_str().map(str::to_owned))
        }
        ValidationErrorKind::OneOfMultipleValid { .. } => rejection.keyword = "overlap".into(),
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            // A branch for another type says nothing about this value, unless all are.
            let is_for_other_type = |branch: &Vec<ValidationError<'_>>| {
                branch.iter().any(|inner| {
                    matches!(inner.kind(), ValidationErrorKind::Type { .. })
                        && inner.instance_path() == error.instance_path()
                })
            };
            let all_are = context.iter().all(is_for_other_type);
            for inner in context
                .iter()
                .filter(|branch| all_are || !is_for_other_type(branch))
                .flatten()
            {
                collect(inner, found);
            }
        }
        _ => {}
    }
    found.push(rejection);
}

/// Whether an edit to the input schema fails a call, given why the head rejects that call.
pub fn fails_call(difference: &Difference, arguments: &Value, rejections: &[Rejection]) -> bool {
    let route = &difference.route;
    // The head no longer reads a field that is gone or renamed, nor anything below one.
    let is_gone = matches!(
        difference.edit,
        SchemaEdit::FieldRemoved | SchemaEdit::FieldRenamed { .. }
    );
    if is_gone || *route != difference.new_route {
        return has_value_at(arguments, route);
    }
    let mut within = rejections
        .iter()
        .filter(|rejection| rejection.is_within(route));
    let keywords: &[&str] = match &difference.edit {
        SchemaEdit::Required { .. } => &["required"],
        SchemaEdit::Types(_) => &["type", "falseSchema", "enum", "const"],
        SchemaEdit::Values { .. } | SchemaEdit::Limit(Limit::Enum) => &["enum", "const"],
        SchemaEdit::Limit(Limit::Minimum) => &["minimum", "exclusiveMinimum"],
        SchemaEdit::Limit(Limit::Maximum) => &["maximum", "exclusiveMaximum"],
        SchemaEdit::Limit(Limit::Contains) => &["contains", "minContains", "maxContains"],
        SchemaEdit::Limit(
            limit @ (Limit::AdditionalProperties | Limit::PatternProperties | Limit::MaxItems),
        ) => {
            // Where other keys got a schema rather than `false`, their values fail further in.
            let is_closed = difference.written.after == Some(Written::Value(false.into()));
            let fails_inside = *limit != Limit::MaxItems && !is_closed;
            return within.any(|rejection| {
                CLOSING_KEYWORDS.contains(&rejection.keyword.as_str())
                    || (fails_inside && rejection.keys.len() > route.len())
            });
        }
        SchemaEdit::Limit(limit) => &[limit.keyword()],
        _ => return within.next().is_some(),
    };
    within.any(|rejection| {
        rejection.keys.len() == route.len() && keywords.contains(&rejection.keyword.as_str())
    })
}

/// The same for a rejected call whose reasons are not known.
pub fn may_fail_call(difference: &Difference, arguments: &Value) -> bool {
    let is_about_absence = matches!(
        difference.edit,
        SchemaEdit::Required { .. } | SchemaEdit::FieldAdded { required: true }
    );
    has_value_at(arguments, &difference.route) != is_about_absence
}

fn has_value_at(value: &Value, route: &[Step]) -> bool {
    let Some((step, rest)) = route.split_first() else {
        return true;
    };
    match step {
        Step::Property(name) => value
            .get(name)
            .is_some_and(|inner| has_value_at(inner, rest)),
        Step::Index(index) => value
            .get(index)
            .is_some_and(|inner| has_value_at(inner, rest)),
        Step::Items => json::items(value).any(|inner| has_value_at(inner, rest)),
        Step::Extras | Step::Matching(_) => {
            json::members(value).any(|(_, inner)| has_value_at(inner, rest))
        }
    }
}

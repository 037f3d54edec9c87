//! What the two input schemas of one tool make of a recorded call.

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::rejections::{self, Rejection};
use crate::base::json;
use crate::schema::{Difference, referee, respelling};

/// The validator keeps a copy of the value for each error, so a larger call is only judged whole.
const MAX_EXPLAINED_VALUES: usize = 5_000;

/// Each side is `None` where its schema does not load.
pub struct Validators {
    before: Option<SchemaValidators>,
    /// Also `None` where the input did not change.
    after: Option<SchemaValidators>,
}

/// Servers differ on whether they check formats.
struct SchemaValidators {
    lenient: Validator,
    with_formats: Validator,
}

/// What the head makes of a call that worked at the base.
#[derive(Default)]
pub struct Validation {
    /// Whether the base accepts it and the head does not, with formats unchecked.
    pub is_newly_invalid: bool,
    reasons: Vec<Rejection>,
    /// The head rejects it, and it is too large to ask why.
    lacks_reasons: bool,
}

impl SchemaValidators {
    fn new(schema: &Value) -> Option<Self> {
        Some(Self {
            lenient: referee::validator(schema).ok()?,
            with_formats: referee::asserting_formats(schema).ok()?,
        })
    }
}

impl Validators {
    pub fn new(before: &Value, after: Option<&Value>) -> Self {
        Self {
            before: SchemaValidators::new(before),
            after: after.and_then(SchemaValidators::new),
        }
    }

    /// `None` for a call that already failed, since nothing hits that.
    pub fn outcome(&self, arguments: &Value, old_schema: &Value) -> Option<Validation> {
        let is_small = || count_values(arguments) <= MAX_EXPLAINED_VALUES;
        let was_valid = self
            .before
            .as_ref()
            .is_some_and(|old| old.lenient.is_valid(arguments));
        if let Some(old) = &self.before
            && !was_valid
            && !(is_small() && lacks_only_defaults(&old.lenient, old_schema, arguments))
        {
            return None;
        }
        let mut outcome = Validation::default();
        let Some(new) = self
            .after
            .as_ref()
            .filter(|new| !new.with_formats.is_valid(arguments))
        else {
            return Some(outcome);
        };
        let fails_only_formats = new.lenient.is_valid(arguments);
        outcome.is_newly_invalid = was_valid && !fails_only_formats;
        if !is_small() {
            outcome.lacks_reasons = true;
            return Some(outcome);
        }
        outcome.reasons = rejections::rejections(&new.with_formats, arguments);
        // A format that the call broke at the base too is not this change's doing.
        if fails_only_formats && let Some(old) = &self.before {
            let old_reasons = rejections::rejections(&old.with_formats, arguments);
            outcome
                .reasons
                .retain(|reason| !old_reasons.contains(reason));
        }
        Some(outcome)
    }
}

impl Validation {
    pub fn is_failed_by(&self, difference: &Difference, arguments: &Value) -> bool {
        if self.lacks_reasons {
            return rejections::may_fail_call(difference, arguments);
        }
        rejections::fails_call(difference, arguments, &self.reasons)
    }
}

fn count_values(value: &Value) -> usize {
    let members = json::members(value).map(|(_, member)| member);
    1 + members
        .chain(json::items(value))
        .map(count_values)
        .sum::<usize>()
}

/// Whether a call only leaves out required arguments that the server fills in with a default.
fn lacks_only_defaults(validator: &Validator, schema: &Value, arguments: &Value) -> bool {
    validator
        .iter_errors(arguments)
        .all(|error| match error.kind() {
            ValidationErrorKind::Required {
                property: Value::String(key),
            } => {
                let mut path = Vec::from_iter(json::segments(error.instance_path().as_str()));
                path.push(key.clone());
                let declarations = respelling::declarations(schema, &path);
                declarations
                    .iter()
                    .any(|declared| declared.get("default").is_some())
            }
            _ => false,
        })
}

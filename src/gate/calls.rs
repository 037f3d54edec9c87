//! Replays recorded calls against both sides, and counts those that each break would have failed.
//!
//! The values are private. Nothing here keeps one, or the text of an error about one.

use std::cell::OnceCell;

use foldhash::HashMap;
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde::Serialize;
use serde_json::Value;

use super::inputs::Call;
use crate::base::json;
use crate::diff::{self, Change};
use crate::model::item::{self, Item};
use crate::model::server::Server;
use crate::schema::{Difference, Effect, Flow, Limit, Proof, SchemaEdit, Step, referee};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Affected {
    pub count: usize,
    /// All calls of the tool.
    pub of: usize,
    /// The file and line of the first.
    #[serde(skip)]
    pub first: Option<(usize, usize)>,
}

pub type Counts<T> = Vec<(T, Affected)>;

/// The calls of one server's tools.
pub struct Tally<'s> {
    tools: HashMap<&'s str, Tool<'s>>,
}

struct Tool<'s> {
    old: &'s Item,
    /// `None` if it is gone.
    new: Option<&'s Item>,
    takes_the_same: bool,
    /// Each break with its position among the changes.
    breaks: Vec<(usize, &'s Change, Affected)>,
    unexplained: Affected,
    validators: OnceCell<[Option<Validator>; 2]>,
}

/// Why the head rejects a value, and where.
struct Fault {
    place: Vec<String>,
    keyword: String,
}

impl<'s> Tally<'s> {
    pub fn new(
        base: &'s Server,
        head: &'s Server,
        changes: impl Iterator<Item = &'s Change> + Clone,
    ) -> Self {
        let successors: HashMap<_, _> = changes
            .clone()
            .filter(|it| it.route().is_empty())
            .filter_map(|it| Some((&it.item, it.renamed_to()?)))
            .collect();
        let present: HashMap<&str, &Item> =
            head.tools().map(|tool| (&*tool.id.name, tool)).collect();
        let tool = |old: &'s Item| {
            let new = present
                .get(successors.get(&old.id).copied().unwrap_or(&old.id.name))
                .copied();
            let takes_the_same =
                new.is_none_or(|new| new.definition.input() == old.definition.input());
            (
                &*old.id.name,
                Tool {
                    old,
                    new,
                    takes_the_same,
                    breaks: Vec::new(),
                    unexplained: Affected::default(),
                    validators: OnceCell::new(),
                },
            )
        };
        let mut tools: HashMap<_, _> = base.tools().map(tool).collect();
        for (index, change) in changes
            .enumerate()
            .filter(|(_, it)| it.is_breaking() && it.item.kind == item::Kind::Tool)
        {
            tools
                .entry(&change.item.name)
                .and_modify(|tool| tool.breaks.push((index, change, Affected::default())));
        }
        Self { tools }
    }

    /// `None` if the server has no such tool, else whether a break hits the call. `file` numbers the call's file.
    pub fn add(&mut self, call: &Call<'_>, file: usize) -> Option<bool> {
        let unprefixed = call
            .tool
            .strip_prefix("mcp__")
            .and_then(|rest| rest.split_once("__"))
            .map(|(_, name)| name);
        let name = unprefixed
            .filter(|_| !self.tools.contains_key(call.tool))
            .unwrap_or(call.tool);
        Some(
            self.tools
                .get_mut(name)?
                .add(call.arguments, (file, call.line)),
        )
    }

    /// The count for each break, by its position, and a break for each tool with calls that nothing explains.
    pub fn finish(self, files: &[String]) -> (Counts<usize>, Counts<Change>) {
        let (mut counts, mut found) = (Vec::new(), Vec::new());
        for Tool {
            old,
            new,
            breaks,
            unexplained,
            ..
        } in self.tools.into_values()
        {
            counts.extend(breaks.iter().map(|(index, _, affected)| {
                (
                    *index,
                    Affected {
                        of: unexplained.of,
                        ..*affected
                    },
                )
            }));
            if let Some(((file, line), new)) = unexplained.first.zip(new) {
                let edit = diff::Edit::RejectedCall {
                    file: files[file].clone(),
                    line,
                };
                found.push((
                    Change::between(
                        [old, new],
                        "/inputSchema",
                        edit,
                        Effect::Breaking(Proof::Rule),
                    ),
                    unexplained,
                ));
            }
        }
        found.sort_by(|a, b| a.0.item.cmp(&b.0.item));
        (counts, found)
    }
}

impl Affected {
    fn hit(&mut self, place: (usize, usize)) {
        self.count += 1;
        self.first.get_or_insert(place);
    }
}

impl Tool<'_> {
    fn add(&mut self, arguments: &Value, place: (usize, usize)) -> bool {
        self.unexplained.of += 1;
        if self.breaks.is_empty() && self.takes_the_same {
            return false;
        }
        let [old, new] = self.validators.get_or_init(|| {
            let new = self.new.filter(|_| !self.takes_the_same);
            [
                referee::validator(self.old.definition.input()).ok(),
                new.and_then(|it| referee::asserting_formats(it.definition.input()).ok()),
            ]
        });
        let was_valid = old.as_ref().is_none_or(|old| old.is_valid(arguments));
        let has_default = |error: ValidationError<'_>| {
            let Kind::Required { property } = error.kind() else {
                return false;
            };
            property.as_str().is_some_and(|key| {
                self.old.definition.input()["properties"][key]
                    .get("default")
                    .is_some()
            })
        };
        // A call that already failed is hit by nothing.
        if !was_valid
            && !old
                .iter()
                .flat_map(|old| old.iter_errors(arguments))
                .all(has_default)
        {
            return false;
        }
        let mut faults = Vec::new();
        let rejecting = new.iter().filter(|new| !new.is_valid(arguments));
        rejecting
            .flat_map(|new| new.iter_errors(arguments))
            .take(100)
            .for_each(|error| collect(&error, &mut faults));

        let (mut is_hit, mut is_explained) = (false, false);
        for (_, change, affected) in &mut self.breaks {
            let by_value = change
                .difference()
                .filter(|(flow, _)| *flow == Flow::Input)
                .map(|(_, it)| hits(it, arguments, &faults));
            // A break of the tool as a whole, or of its result, reaches every call. A short notice reaches none yet.
            if by_value.unwrap_or(true) && change.notice.is_none() {
                affected.hit(place);
                is_hit = true;
                is_explained |= by_value.is_some();
            }
        }
        // The base was not asked about formats, so they prove nothing here.
        if was_valid
            && old.is_some()
            && !is_explained
            && faults
                .iter()
                .any(|fault| !["format", "anyOf", "oneOf"].contains(&&*fault.keyword))
        {
            self.unexplained.hit(place);
            return true;
        }
        is_hit
    }
}

fn collect(error: &ValidationError<'_>, faults: &mut Vec<Fault>) {
    let place: Vec<String> = json::segments(error.instance_path().as_str()).collect();
    let mut add = |key: Option<&str>| {
        faults.push(Fault {
            place: place
                .iter()
                .cloned()
                .chain(key.map(str::to_owned))
                .collect(),
            keyword: error.kind().keyword().to_owned(),
        });
    };
    match error.kind() {
        Kind::Required { property } => add(property.as_str()),
        Kind::OneOfMultipleValid { .. } => faults.push(Fault {
            place,
            keyword: "overlap".into(),
        }),
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            add(None);
            // A branch for another type says nothing about this value, unless all are.
            let is_other_type = |it: &ValidationError<'_>| {
                matches!(it.kind(), Kind::Type { .. })
                    && it.instance_path() == error.instance_path()
            };
            let near = context
                .iter()
                .filter(|branch| !branch.iter().any(is_other_type))
                .count();
            let branches = context
                .iter()
                .filter(|branch| near == 0 || !branch.iter().any(is_other_type));
            branches.flatten().for_each(|inner| collect(inner, faults));
        }
        _ => add(None),
    }
}

/// Whether an edit to the input schema fails a call.
fn hits(difference: &Difference, arguments: &Value, faults: &[Fault]) -> bool {
    let route = &difference.route;
    let follows = |(step, key): (&Step, &String)| match step {
        Step::Property(name) => name == key,
        Step::Index(index) => key.parse() == Ok(*index),
        Step::Items | Step::Extras | Step::Matching(_) => true,
    };
    let mut within = faults.iter().filter(|fault| {
        fault.place.len() >= route.len() && route.iter().zip(&fault.place).all(follows)
    });
    let mut at = |keywords: &[&str]| {
        within.any(|fault| fault.place.len() == route.len() && keywords.contains(&&*fault.keyword))
    };
    match &difference.edit {
        SchemaEdit::FieldRemoved | SchemaEdit::FieldRenamed { .. } => sends(arguments, route),
        // Under a renamed field the head sees none of the old values.
        _ if *route != difference.new_route => sends(arguments, route),
        SchemaEdit::Required { .. } => at(&["required"]),
        SchemaEdit::Types { .. } => at(&["type", "falseSchema", "enum", "const"]),
        SchemaEdit::Values { .. } | SchemaEdit::Limit(Limit::Enum) => at(&["enum", "const"]),
        SchemaEdit::Limit(Limit::Minimum) => at(&["minimum", "exclusiveMinimum"]),
        SchemaEdit::Limit(Limit::Maximum) => at(&["maximum", "exclusiveMaximum"]),
        SchemaEdit::Limit(Limit::Contains) => at(&["contains", "minContains", "maxContains"]),
        SchemaEdit::Limit(
            Limit::AdditionalProperties | Limit::PatternProperties | Limit::MaxItems,
        ) => {
            let is_own = |fault: &Fault| {
                [
                    "additionalProperties",
                    "unevaluatedProperties",
                    "maxItems",
                    "additionalItems",
                    "falseSchema",
                ]
                .contains(&&*fault.keyword)
            };
            let is_typed = difference.edit != SchemaEdit::Limit(Limit::MaxItems)
                && !matches!(
                    &difference.written[1],
                    Some(crate::schema::Written::Value(Value::Bool(false)))
                );
            within.any(|fault| is_own(fault) || (is_typed && fault.place.len() > route.len()))
        }
        SchemaEdit::Limit(limit) => at(&[limit.keyword()]),
        _ => within.next().is_some(),
    }
}

/// Whether a value has anything at the end of a route.
fn sends(value: &Value, route: &[Step]) -> bool {
    let Some((step, rest)) = route.split_first() else {
        return true;
    };
    match step {
        Step::Property(name) => value.get(name).is_some_and(|inner| sends(inner, rest)),
        Step::Index(index) => value.get(index).is_some_and(|inner| sends(inner, rest)),
        Step::Items => value
            .as_array()
            .into_iter()
            .flatten()
            .any(|inner| sends(inner, rest)),
        Step::Extras | Step::Matching(_) => value
            .as_object()
            .into_iter()
            .flatten()
            .any(|(_, inner)| sends(inner, rest)),
    }
}

//! Puts a difference between two schemas into words.

use serde_json::Value;

use crate::base::deprecation::Deprecation;
use crate::base::text::{brief, clip, listing, quoted};
use crate::diff::Change;
use crate::schema::{
    Difference, Flow, Hazard, Kinds, Limit, SchemaEdit, Step, VariantLabel, Written,
};

const EXCERPT: usize = 160;

/// Whether a sentence is about one change, or about each of several with the same edit.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    One,
    EachItem,
    EachField,
}

pub struct Words<'d> {
    change: &'d Change,
    difference: &'d Difference,
    flow: Flow,
    subject: String,
    /// The same with its noun: `argument "limit"`.
    field: String,
    /// By the name that callers must use from now on.
    new_subject: String,
}

pub fn came_or_went(present: [bool; 2]) -> &'static str {
    match present {
        [false, _] => "was added",
        [_, false] => "was removed",
        _ => "changed",
    }
}

pub fn deprecation(subject: &str, deprecations: &[Option<Deprecation>; 2]) -> String {
    let [old, Some(new)] = deprecations else {
        return format!("{subject} is no longer deprecated");
    };
    let successor = new
        .successor
        .as_ref()
        .map(|name| format!(" in favour of {}", quoted(name)))
        .unwrap_or_default();
    match (old.as_ref().map(Deprecation::date), new.date()) {
        (None, None) => format!("{subject} is now deprecated{successor}"),
        (None, Some(date)) => {
            format!("{subject} is now deprecated{successor}, with its sunset on {date}")
        }
        (Some(None), Some(date)) => format!("{subject} now has its sunset on {date}"),
        (Some(Some(before)), Some(date)) => {
            format!("the sunset of {subject} moved from {before} to {date}")
        }
        (Some(_), None) => format!("{subject} is still deprecated, without a date for its sunset"),
    }
}

fn values(values: &[Value], total: usize, limit: usize) -> String {
    let shown = values.iter().take(limit).map(|value| brief(value, 60));
    listing(
        shown.chain(std::iter::repeat_n(
            String::new(),
            total.saturating_sub(values.len().min(limit)),
        )),
        limit.min(values.len()),
    )
}

fn text(written: &Written) -> String {
    match written {
        Written::Value(value) => brief(value, EXCERPT),
        Written::Bound { value, exclusive } => {
            format!("{value}{}", if *exclusive { " (exclusive)" } else { "" })
        }
        Written::List { first, total } => values(first, *total, 8),
        Written::Pattern(source) => clip(source, EXCERPT).into(),
        Written::Format(name) => (*name).to_owned(),
        Written::Matches {
            least,
            most,
            schema,
        } => {
            format!(
                "at least {least}{} of {}",
                most.map(|most| format!(" and at most {most}"))
                    .unwrap_or_default(),
                brief(schema, EXCERPT)
            )
        }
        Written::Each(each) => listing(each.iter().map(text), 4),
    }
}

/// A schema in a few words, such as `an object with "a" and "b"`.
fn shape(schema: &Value) -> Option<String> {
    let keys = schema["properties"]
        .as_object()
        .filter(|keys| !keys.is_empty());
    let named = |schema: &Value| Kinds::declared(&schema["type"]).map(|kinds| kinds.to_string());
    Some(match (keys, named(schema)?.as_str()) {
        (Some(keys), _) => format!(
            "an object with {}",
            listing(keys.keys().map(|key| quoted(key)), 4)
        ),
        (_, "array") => named(&schema["items"])
            .map_or("a list".into(), |item| format!("a list of {item} values")),
        (_, "string") if schema["format"].is_string() => {
            format!("a string in the format {}", brief(&schema["format"], 40))
        }
        (_, kinds) => format!(
            "{} {kinds}",
            if kinds.starts_with(['o', 'i']) {
                "an"
            } else {
                "a"
            }
        ),
    })
}

impl<'d> Words<'d> {
    pub fn new(change: &'d Change, flow: Flow, difference: &'d Difference, about: Subject) -> Self {
        let subject = |route: &[Step], noun: &str| match (Step::dotted(route), flow) {
            (None, Flow::Input) => "the input".to_owned(),
            (None, Flow::Output) => "the result".to_owned(),
            (_, Flow::Input) if about == Subject::EachField => "each argument".to_owned(),
            (_, Flow::Output) if about == Subject::EachField => "each result field".to_owned(),
            (Some(field), Flow::Input) => format!("{noun}{}", quoted(&field)),
            (Some(field), Flow::Output) => format!("result field {}", quoted(&field)),
        };
        let Difference {
            route, new_route, ..
        } = difference;
        Self {
            change,
            difference,
            flow,
            subject: subject(route, ""),
            field: subject(route, "argument "),
            new_subject: subject(new_route, ""),
        }
    }

    fn texts(&self) -> [Option<String>; 2] {
        self.difference
            .written
            .each_ref()
            .map(|written| written.as_ref().map(text))
    }

    fn either<T>(&self, input: T, output: T) -> T {
        if self.flow == Flow::Input {
            input
        } else {
            output
        }
    }

    pub fn transition(&self) -> ([Option<String>; 2], bool) {
        match &self.difference.edit {
            SchemaEdit::Types { old, new } => {
                ([old, new].map(|kinds| Some(kinds.to_string())), false)
            }
            SchemaEdit::Required { now, .. } => (
                [!now, *now].map(|it| Some(if it { "required" } else { "optional" }.into())),
                false,
            ),
            SchemaEdit::FieldRenamed { to } => (
                [
                    Step::names(&self.difference.route).last().map(String::from),
                    Some(to.clone()),
                ],
                false,
            ),
            SchemaEdit::Limit(Limit::AdditionalProperties) => (
                self.texts(),
                !self
                    .difference
                    .written
                    .contains(&Some(Written::Value(false.into()))),
            ),
            SchemaEdit::Limit(
                Limit::Pattern | Limit::Contains | Limit::PropertyNames | Limit::PatternProperties,
            )
            | SchemaEdit::Rule(_)
            | SchemaEdit::Meaning
            | SchemaEdit::Prose(_) => (self.texts(), true),
            _ => (self.texts(), false),
        }
    }

    pub fn sentence(&self) -> String {
        let place = self.difference.variant.as_ref().map(|label| match label {
            VariantLabel::Tag { key, value } if self.is_about(key) => {
                format!("in the {} variant", brief(value, 60))
            }
            VariantLabel::Tag { key, value } => {
                format!("where {} is {}", quoted(key), brief(value, 60))
            }
            VariantLabel::Keys(keys) => format!(
                "where it has {}",
                listing(keys.iter().map(|key| quoted(key)), 3)
            ),
        });
        match (&self.difference.edit, place) {
            (SchemaEdit::VariantRemoved { alone } | SchemaEdit::VariantAdded { alone }, place) => {
                self.variant(*alone, place)
            }
            (_, Some(place)) => format!("{}, {place}", self.edit()),
            (_, None) => self.edit(),
        }
    }

    /// Whether the edit is to a variant's own tag.
    fn is_about(&self, tag: &str) -> bool {
        !matches!(
            self.difference.edit,
            SchemaEdit::VariantRemoved { .. } | SchemaEdit::VariantAdded { .. }
        ) && Step::names(&self.difference.route).last() == Some(tag)
    }

    fn verbs(&self) -> (&'static str, &'static str) {
        self.either(
            ("now accepts", "no longer accepts"),
            ("may now be", "is no longer"),
        )
    }

    fn variant(&self, alone: bool, place: Option<String>) -> String {
        let (subject, (gains, loses)) = (&self.subject, self.verbs());
        let is_added = matches!(self.difference.edit, SchemaEdit::VariantAdded { .. });
        let verb = if is_added { gains } else { loses };
        let shape = self.difference.written.iter().flatten().find_map(|it| {
            if let Written::Value(schema) = it {
                shape(schema)
            } else {
                None
            }
        });
        match (shape, place) {
            (_, Some(place)) if !alone => format!("{subject} {verb} the variant {place}"),
            (shape, _) if alone && !is_added => {
                format!(
                    "{subject} became a union, and {loses} {} as it was",
                    shape.unwrap_or("its value".into())
                )
            }
            (Some(shape), _) => format!("{subject} {verb} {shape}"),
            (None, _) => {
                format!(
                    "{subject} {verb} {}",
                    if is_added {
                        "another variant"
                    } else {
                        "one of its variants"
                    }
                )
            }
        }
    }

    fn edit(&self) -> String {
        let Self { subject, field, .. } = self;
        let (gains, loses) = self.verbs();
        let verb = came_or_went(self.difference.written.each_ref().map(Option::is_some));
        match &self.difference.edit {
            SchemaEdit::FieldAdded { required: true } => {
                format!("{}{field} was added", self.either("required ", ""))
            }
            SchemaEdit::FieldAdded { .. } if self.change.is_breaking() => {
                format!("{field} was added, for a key that used to hold other values")
            }
            SchemaEdit::FieldAdded { .. } => {
                format!("{}{field} was added", self.either("optional ", ""))
            }
            SchemaEdit::FieldRemoved => format!("{field} was removed"),
            SchemaEdit::FieldRenamed { to } => format!("{field} was renamed to {}", quoted(to)),
            SchemaEdit::Types { old, new } => {
                format!("the type of {subject} changed from {old} to {new}")
            }
            SchemaEdit::Required {
                now: true,
                by_default: true,
            } => {
                format!("{field} lost its default, so it is now required")
            }
            SchemaEdit::Required {
                now: false,
                by_default: true,
            } => {
                format!("{field} gained a default, so it is now optional")
            }
            SchemaEdit::Required { now: true, .. } => format!(
                "{field} is now {}",
                self.either("required", "always present")
            ),
            SchemaEdit::Required { .. } => format!(
                "{field} {}",
                self.either("is now optional", "may now be missing")
            ),
            SchemaEdit::Limit(limit) => self.limit(*limit),
            SchemaEdit::Values { removed, added } => {
                let parts = [(loses, removed), (gains, added)]
                    .into_iter()
                    .filter(|(_, list)| !list.is_empty());
                let parts: Vec<_> = parts
                    .map(|(verb, list)| format!("{verb} {}", values(list, list.len(), 6)))
                    .collect();
                format!("{subject} {}", parts.join(", and "))
            }
            SchemaEdit::Overlap => format!(
                "a value of {subject} {} several oneOf branches, which rejects it",
                self.either("can now match", "may be one that used to match")
            ),
            SchemaEdit::Rule("")
            | SchemaEdit::Meaning
            | SchemaEdit::VariantRemoved { .. }
            | SchemaEdit::VariantAdded { .. } => {
                format!(
                    "the values that {subject} {} changed",
                    self.either("accepts", "may hold")
                )
            }
            SchemaEdit::Rule(keyword) if self.difference.written == [None, None] => {
                format!("the {} of {subject} changed", quoted(keyword))
            }
            SchemaEdit::Rule(keyword) => {
                format!("the {} rule of {subject} {verb}", quoted(keyword))
            }
            SchemaEdit::Unpaired => format!("the schema of {subject} changed"),
            SchemaEdit::Hazard(Hazard::ClosedObject) => {
                format!("{field} was added to an object that allowed no other keys")
            }
            SchemaEdit::Hazard(Hazard::RequiredDefault) => {
                format!("{field} has a default, and is now listed as required")
            }
            SchemaEdit::Hazard(Hazard::StricterUuid) => {
                format!("{field} has a new pattern that rejects some UUIDs")
            }
            SchemaEdit::Default => self.moved("default"),
            SchemaEdit::Deprecation => deprecation(field, &self.change.deprecations),
            SchemaEdit::Prose(keywords) => {
                let verb = if keywords.len() == 1 { verb } else { "changed" };
                format!(
                    "the {} of {subject} {}",
                    listing(keywords, 9),
                    if keywords == &["examples"] {
                        verb.replace("was", "were")
                    } else {
                        verb.into()
                    }
                )
            }
        }
    }

    fn moved(&self, noun: &str) -> String {
        let subject = &self.subject;
        let verb = match &self.difference.written {
            [
                Some(Written::Bound { value: old, .. }),
                Some(Written::Bound { value: new, .. }),
            ] if new < old => "fell",
            [
                Some(Written::Bound { value: old, .. }),
                Some(Written::Bound { value: new, .. }),
            ] if new > old => "rose",
            _ => "changed",
        };
        match self.texts() {
            [Some(old), Some(new)] if old == new => format!("the {noun} of {subject} changed"),
            [Some(old), Some(new)] => format!("the {noun} of {subject} {verb} from {old} to {new}"),
            [Some(old), None] => format!("{subject} no longer has the {noun} {old}"),
            [None, new] => format!("{subject} now has the {noun} {}", new.unwrap_or_default()),
        }
    }

    fn limit(&self, limit: Limit) -> String {
        let subject = &self.subject;
        let is_closed = self
            .difference
            .written
            .each_ref()
            .map(|it| *it == Some(Written::Value(false.into())));
        let verb = came_or_went(self.difference.written.each_ref().map(Option::is_some));
        // A list that gives way to something else can narrow, and one that replaces something else can widen.
        let breaks = self.change.is_breaking();
        match (limit, self.texts()) {
            (Limit::Enum, [None, Some(new)]) if breaks && self.flow == Flow::Output => {
                format!("{subject} is now one of {new}, which it could not always be")
            }
            (Limit::Enum, [None, Some(new)]) => format!("{subject} is now limited to {new}"),
            (Limit::Enum, [Some(old), None]) if breaks && self.flow == Flow::Input => {
                match &self.difference.written[0] {
                    Some(Written::List { total: 1, .. }) => {
                        format!("{subject} no longer accepts {old}")
                    }
                    _ => format!("{subject} no longer accepts all of {old}"),
                }
            }
            (Limit::Enum, [Some(old), None]) => format!("{subject} is no longer limited to {old}"),
            (Limit::UniqueItems, [None, _]) => format!("the items of {subject} must now be unique"),
            (Limit::UniqueItems, _) => format!("the items of {subject} may now repeat"),
            (Limit::AdditionalProperties, _) if is_closed[1] => {
                format!("{subject} no longer allows undeclared keys")
            }
            (Limit::AdditionalProperties, _) if is_closed[0] => {
                format!("{subject} now allows undeclared keys")
            }
            (Limit::AdditionalProperties, _) => {
                format!("the values that undeclared keys of {subject} may have changed")
            }
            (Limit::Pattern, [None, _]) => format!("{subject} now has a pattern"),
            (Limit::Pattern, _) => format!("the pattern of {subject} {verb}"),
            (Limit::Contains | Limit::PropertyNames | Limit::PatternProperties, _) => {
                format!("the {} rule of {subject} {verb}", quoted(limit.keyword()))
            }
            (Limit::Enum, _) => self.moved("list of values"),
            (Limit::MultipleOf, _) => self.moved("step"),
            (Limit::MinLength, _) => self.moved("minimum length"),
            (Limit::MaxLength, _) => self.moved("maximum length"),
            (Limit::MinItems, [None, Some(new)]) => {
                format!("{subject} must now hold {new} or more items")
            }
            (Limit::MinItems, _) => self.moved("minimum item count"),
            (Limit::MaxItems, _) => self.moved("maximum item count"),
            (Limit::MinProperties, _) => self.moved("minimum key count"),
            (Limit::MaxProperties, _) => self.moved("maximum key count"),
            (Limit::Minimum | Limit::Maximum | Limit::Format, _) => self.moved(limit.keyword()),
        }
    }

    pub fn advice(&self) -> String {
        let (old, subject) = (&self.subject, &self.new_subject);
        let successor = self.change.deprecations[0]
            .as_ref()
            .and_then(|it| it.successor.as_deref());
        let particular = match (&self.difference.edit, self.change.renamed_to().or(successor), self.flow) {
            (SchemaEdit::FieldRenamed { to }, ..) => {
                let parent = self.difference.new_route.split_last().map_or(&[][..], |(_, parent)| parent);
                let new = Step::dotted(&[parent, &[Step::Property(to.clone())]].concat()).unwrap_or_default();
                Some(format!("{} {} instead of {old}", self.either("Send", "Read"), quoted(&new)))
            }
            (SchemaEdit::FieldRemoved, Some(to), _) => {
                Some(format!("{} {} instead of {old}", self.either("Send", "Read"), quoted(to)))
            }
            (SchemaEdit::FieldRemoved, ..) => Some(format!("Stop {} {subject}", self.either("sending", "reading"))),
            (SchemaEdit::Hazard(Hazard::ClosedObject), ..) => {
                Some("Clients that still hold the old tool list reject such results until they reconnect".into())
            }
            (SchemaEdit::Hazard(Hazard::RequiredDefault), ..) => {
                Some("Clients that validate calls can no longer leave it out".into())
            }
            (SchemaEdit::Hazard(Hazard::StricterUuid), ..) => {
                Some("Holders of ids without a valid version digit are refused".into())
            }
            (SchemaEdit::Default, ..) => Some("Callers that leave it out now get the opposite".into()),
            (SchemaEdit::FieldAdded { required: true } | SchemaEdit::Required { .. }, _, Flow::Input) => {
                Some(format!("Always send {subject}"))
            }
            (SchemaEdit::Required { .. }, _, Flow::Output) => Some(format!("Handle results without {subject}")),
            (SchemaEdit::Types { new, .. }, _, Flow::Input) if new.is_empty() => Some(format!("Stop sending {subject}")),
            (SchemaEdit::Types { new, .. }, _, Flow::Input) => Some(format!("Send {subject} as {new}")),
            (SchemaEdit::Types { new, .. }, _, Flow::Output) => Some(format!("Expect {new} in {subject}")),
            (SchemaEdit::Values { .. }, _, Flow::Input) => self.limit_advice(Limit::Enum),
            (SchemaEdit::Values { added, .. }, _, Flow::Output) => {
                Some(format!("Handle {} in {subject}", values(added, added.len(), 6)))
            }
            (SchemaEdit::VariantRemoved { .. }, _, Flow::Input) => {
                Some(format!("Send {subject} in a form that it still has"))
            }
            (SchemaEdit::VariantAdded { .. }, _, Flow::Output) => Some(format!("Handle the new form of {subject}")),
            (SchemaEdit::Overlap, _, Flow::Input) => Some(format!("Send a value of {subject} that fits exactly one branch")),
            (SchemaEdit::Limit(limit), _, Flow::Input) => self.limit_advice(*limit),
            _ => None,
        };
        particular.unwrap_or_else(|| {
            self.either(
                format!("Check what you send as {subject} against the new schema"),
                format!("Accept the wider range of values in {subject}"),
            )
        })
    }

    fn limit_advice(&self, limit: Limit) -> Option<String> {
        let written = self.difference.written[1].as_ref()?;
        let new = text(written);
        Some(match (limit, written) {
            (
                Limit::Minimum,
                Written::Bound {
                    value,
                    exclusive: true,
                },
            ) => format!("Send more than {value}"),
            (
                Limit::Maximum,
                Written::Bound {
                    value,
                    exclusive: true,
                },
            ) => format!("Send less than {value}"),
            (Limit::Enum, Written::List { total: 1, .. }) => format!("Send {new}"),
            (Limit::Enum, Written::List { total: 2.., .. }) => format!("Send one of {new}"),
            (Limit::Minimum, _) => format!("Send {new} or more"),
            (Limit::Maximum, _) => format!("Send {new} or less"),
            (Limit::MultipleOf, _) => format!("Send a multiple of {new}"),
            (Limit::MinLength, _) => format!("Send text of length {new} or more"),
            (Limit::MaxLength, _) => format!("Send text of length {new} or less"),
            (Limit::Pattern, _) => "Send text that matches the new pattern".to_owned(),
            (Limit::Format, _) => format!("Send a valid {new}"),
            (Limit::MinItems, _) => format!("Send {new} or more items"),
            (Limit::MaxItems, _) => format!("Send {new} or fewer items"),
            (Limit::UniqueItems, _) => "Remove duplicates before sending".to_owned(),
            (Limit::MinProperties, _) => format!("Send {new} or more keys"),
            (Limit::MaxProperties, _) => format!("Send {new} or fewer keys"),
            (Limit::AdditionalProperties, Written::Value(Value::Bool(false))) => {
                "Send only declared keys".to_owned()
            }
            _ => return None,
        })
    }
}

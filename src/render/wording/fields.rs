//! The sentence for a difference between two schemas.

use serde_json::Value;

use super::phrases::{self, About, Number, VALUE_CHARS};
use super::shape::{requirement, shape};
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::sentence::{Sentence, code, joined, named, named_list, sentence, shown};
use crate::base::text::clip;
use crate::diff::Change;
use crate::model::topic::CautionKind;
use crate::schema::{Difference, Flow, Kinds, Limit, SchemaEdit, VariantLabel, Written};

pub const LISTED_VALUES: usize = 6;
const LISTED_VARIANT_KEYS: usize = 3;

pub struct FieldWording<'d> {
    change: &'d Change,
    difference: &'d Difference,
    flow: Flow,
    /// Such as `"limit"`.
    subject: Sentence,
    /// The same with its noun: `argument "limit"`.
    field: Sentence,
}

impl<'d> FieldWording<'d> {
    pub fn new(change: &'d Change, flow: Flow, difference: &'d Difference, about: About) -> Self {
        Self {
            change,
            difference,
            flow,
            // After a rename, every other sentence uses the new name.
            subject: phrases::place(&difference.new_route, flow, about),
            field: phrases::field(&difference.new_route, flow, about),
        }
    }

    pub fn sentence(&self) -> Sentence {
        match self.difference.edit {
            SchemaEdit::VariantAdded { alone } => self.variant_added(alone),
            SchemaEdit::VariantRemoved { alone } => self.variant_removed(alone),
            _ => sentence![
                self.edit(),
                self.variant().map(|variant| sentence![", ", variant])
            ],
        }
    }

    fn by_flow<T>(&self, input: T, output: T) -> T {
        match self.flow {
            Flow::Input => input,
            Flow::Output => output,
        }
    }

    fn gains(&self) -> &'static str {
        self.by_flow("now accepts ", "may now be ")
    }

    fn loses(&self) -> &'static str {
        self.by_flow("no longer accepts ", "is no longer ")
    }

    fn came_or_went(&self) -> &'static str {
        phrases::came_or_went(&self.difference.written, Number::Singular)
    }

    fn written(&self) -> BeforeAfter<Option<Sentence>> {
        self.difference
            .written
            .as_ref()
            .map(|side| side.as_ref().map(phrases::written))
    }

    /// Which variant of a union the edit is in.
    fn variant(&self) -> Option<Sentence> {
        let is_whole_variant = matches!(
            self.difference.edit,
            SchemaEdit::VariantAdded { .. } | SchemaEdit::VariantRemoved { .. }
        );
        Some(match self.difference.variant.as_ref()? {
            // The edit is to the variant's own tag.
            VariantLabel::Tag { key, value }
                if !is_whole_variant && self.change.field_name() == Some(key) =>
            {
                sentence!["in the ", shown(value, VALUE_CHARS), " variant"]
            }
            VariantLabel::Tag { key, value } => {
                sentence!["where ", named(key), " is ", shown(value, VALUE_CHARS)]
            }
            VariantLabel::Keys(keys) => {
                sentence!["where it has ", named_list(keys, LISTED_VARIANT_KEYS)]
            }
        })
    }

    /// The schema of the variant that came or went, in a few words.
    fn variant_shape(&self) -> Option<Sentence> {
        self.difference.written.both().find_map(|side| match side {
            Some(Written::Value(schema)) => shape(schema),
            _ => None,
        })
    }

    fn variant_added(&self, is_alone: bool) -> Sentence {
        let what = match self.variant() {
            Some(variant) if !is_alone => sentence!["the variant ", variant],
            _ => self.variant_shape().unwrap_or("another variant".into()),
        };
        sentence![&self.subject, " ", self.gains(), what]
    }

    fn variant_removed(&self, was_alone: bool) -> Sentence {
        if was_alone {
            let what = self.variant_shape().unwrap_or("its value".into());
            return sentence![
                &self.subject,
                " became a union, and ",
                self.loses(),
                what,
                " as it was"
            ];
        }
        let what = match self.variant() {
            Some(variant) => sentence!["the variant ", variant],
            None => self.variant_shape().unwrap_or("one of its variants".into()),
        };
        sentence![&self.subject, " ", self.loses(), what]
    }

    fn edit(&self) -> Sentence {
        let Self { subject, field, .. } = self;
        match &self.difference.edit {
            SchemaEdit::FieldAdded { required: true } => {
                sentence![self.by_flow("required ", ""), field, " was added"]
            }
            SchemaEdit::FieldAdded { .. } if self.change.is_breaking() => {
                sentence![
                    field,
                    " was added, for a key that used to hold other values"
                ]
            }
            SchemaEdit::FieldAdded { .. } => {
                sentence![self.by_flow("optional ", ""), field, " was added"]
            }
            SchemaEdit::FieldRemoved => sentence![field, " was removed"],
            SchemaEdit::FieldRenamed { to } => sentence![field, " was renamed to ", named(to)],
            SchemaEdit::Types(kinds) => self.types(*kinds),
            SchemaEdit::Required { now, by_default } => {
                sentence![field, self.requirement(*now, *by_default)]
            }
            SchemaEdit::Limit(limit) => self.limit(*limit),
            SchemaEdit::Values { removed, added } => self.listed_values(removed, added),
            SchemaEdit::Overlap => {
                let verb = self.by_flow(" can now match", " may be one that used to match");
                sentence![
                    "a value of ",
                    subject,
                    verb,
                    " several oneOf branches, which rejects it"
                ]
            }
            SchemaEdit::Rule("")
            | SchemaEdit::Meaning
            | SchemaEdit::VariantRemoved { .. }
            | SchemaEdit::VariantAdded { .. } => {
                sentence![
                    "the values that ",
                    subject,
                    self.by_flow(" accepts", " may hold"),
                    " changed"
                ]
            }
            SchemaEdit::Rule(keyword) if self.difference.written.both().all(Option::is_none) => {
                sentence!["the ", named(keyword), " of ", subject, " changed"]
            }
            SchemaEdit::Rule(keyword) => self.rule(keyword),
            SchemaEdit::Unpaired => sentence!["the schema of ", subject, " changed"],
            SchemaEdit::Caution(CautionKind::ClosedResult) => {
                sentence![field, " was added to an object that allowed no other keys"]
            }
            SchemaEdit::Caution(CautionKind::RequiredDefault) => {
                sentence![field, " has a default, and is now listed as required"]
            }
            SchemaEdit::AddedAsRequired => sentence![
                "the new ",
                field,
                " has a default, yet is listed as required"
            ],
            SchemaEdit::Caution(_) => {
                sentence![field, " has a new pattern that rejects some UUIDs"]
            }
            SchemaEdit::Default => self.moved("default"),
            SchemaEdit::Deprecation => phrases::deprecation(field, &self.change.deprecation),
            SchemaEdit::Prose(keywords) => self.prose(keywords),
        }
    }

    fn types(&self, kinds: BeforeAfter<Kinds>) -> Sentence {
        let lost = kinds.before - kinds.after;
        let gained = kinds.after - kinds.before;
        // "From number to integer" and "from any type to string" say it better than a difference.
        let is_plain = |only: Kinds| !only.meets(Kinds::FRACTION) || only.meets(Kinds::INTEGER);
        let are_ordinary = kinds
            .both()
            .all(|side| *side != Kinds::ALL && !side.is_empty());
        if are_ordinary && gained.is_empty() && is_plain(lost) {
            return sentence![&self.subject, " ", self.loses(), lost.to_string()];
        }
        if are_ordinary && lost.is_empty() && is_plain(gained) {
            return sentence![
                &self.subject,
                self.by_flow(" now also accepts ", " may now also be "),
                gained.to_string()
            ];
        }
        sentence![
            "the type of ",
            &self.subject,
            format!(" changed from {} to {}", kinds.before, kinds.after)
        ]
    }

    fn requirement(&self, is_required: bool, by_default: bool) -> &'static str {
        match (is_required, by_default) {
            (true, true) => " lost its default, so it is now required",
            (false, true) => " gained a default, so it is now optional",
            (true, false) => self.by_flow(" is now required", " is now always present"),
            (false, false) => self.by_flow(" is now optional", " may now be missing"),
        }
    }

    fn listed_values(&self, removed: &[Value], added: &[Value]) -> Sentence {
        let lost = sentence![self.loses(), phrases::values(removed, LISTED_VALUES)];
        let gained = sentence![self.gains(), phrases::values(added, LISTED_VALUES)];
        match (removed, added) {
            ([], _) => sentence![&self.subject, " ", gained],
            (_, []) => sentence![&self.subject, " ", lost],
            _ => sentence![&self.subject, " ", lost, ", and ", gained],
        }
    }

    fn rule(&self, keyword: &str) -> Sentence {
        sentence![
            "the ",
            named(keyword),
            " rule of ",
            &self.subject,
            " ",
            self.came_or_went()
        ]
    }

    fn prose(&self, keywords: &[&str]) -> Sentence {
        let verb = match keywords {
            ["examples"] => phrases::came_or_went(&self.difference.written, Number::Plural),
            [_] => self.came_or_went(),
            _ => "changed",
        };
        sentence![
            "the ",
            joined(keywords.iter().copied(), usize::MAX),
            " of ",
            &self.subject,
            " ",
            verb
        ]
    }

    /// For a keyword with one value, which `noun` names.
    fn moved(&self, noun: &str) -> Sentence {
        let subject = &self.subject;
        let bounds = self.difference.written.as_ref().map(|side| match side {
            Some(Written::Bound { value, .. }) => Some(value),
            _ => None,
        });
        let verb = match (bounds.before, bounds.after) {
            (Some(old), Some(new)) if new < old => " fell",
            (Some(old), Some(new)) if new > old => " rose",
            _ => " changed",
        };
        let BeforeAfter { before, after } = self.written();
        match (before, after) {
            (Some(old), Some(new)) if old == new => {
                sentence!["the ", noun, " of ", subject, " changed"]
            }
            (Some(old), Some(new)) => sentence![
                "the ", noun, " of ", subject, verb, " from ", old, " to ", new
            ],
            (Some(old), None) => sentence![subject, " no longer has the ", noun, " ", old],
            (None, new) => sentence![subject, " now has the ", noun, " ", new],
        }
    }

    fn limit(&self, limit: Limit) -> Sentence {
        let subject = &self.subject;
        let is_new = self.difference.written.before.is_none();
        match limit {
            Limit::Enum => self.enumeration(),
            Limit::AdditionalProperties => self.undeclared_keys(),
            Limit::UniqueItems if is_new => {
                sentence!["the items of ", subject, " must now be unique"]
            }
            Limit::UniqueItems => sentence!["the items of ", subject, " may now repeat"],
            Limit::Pattern if is_new => sentence![subject, " now has a pattern"],
            Limit::Pattern => sentence!["the pattern of ", subject, " ", self.came_or_went()],
            Limit::PropertyNames => self.each_must_be(sentence!["each key of ", subject]),
            Limit::PatternProperties => self.key_patterns(),
            Limit::Contains => self.rule(limit.keyword()),
            Limit::MinItems if is_new => sentence![
                subject,
                " must now hold ",
                self.written().after,
                " or more items"
            ],
            Limit::MinItems => self.moved("minimum item count"),
            Limit::MaxItems => self.moved("maximum item count"),
            Limit::MultipleOf => self.moved("step"),
            Limit::MinLength => self.moved("minimum length"),
            Limit::MaxLength => self.moved("maximum length"),
            Limit::MinProperties => self.moved("minimum key count"),
            Limit::MaxProperties => self.moved("maximum key count"),
            Limit::Minimum | Limit::Maximum | Limit::Format => self.moved(limit.keyword()),
        }
    }

    /// A list that gives way to something else can narrow, and one that replaces something else
    /// can widen. So these sentences depend on whether the edit breaks.
    fn enumeration(&self) -> Sentence {
        let subject = &self.subject;
        let breaks = self.change.is_breaking();
        let BeforeAfter { before, after } = self.written();
        match (before, after) {
            (None, Some(new)) if breaks && self.flow == Flow::Output => {
                sentence![
                    subject,
                    " is now one of ",
                    new,
                    ", which it could not always be"
                ]
            }
            (None, Some(new)) => sentence![subject, " is now limited to ", new],
            (Some(old), None) if breaks && self.flow == Flow::Input => {
                let was_one = matches!(&self.difference.written.before, Some(Written::List(values)) if values.len() == 1);
                sentence![
                    subject,
                    " no longer accepts ",
                    if was_one { "" } else { "all of " },
                    old
                ]
            }
            (Some(old), None) => sentence![subject, " is no longer limited to ", old],
            _ => self.moved("list of values"),
        }
    }

    fn undeclared_keys(&self) -> Sentence {
        let subject = &self.subject;
        let is_closed = self
            .difference
            .written
            .as_ref()
            .map(|side| *side == Some(Written::Value(false.into())));
        if is_closed.after {
            sentence![subject, " no longer allows undeclared keys"]
        } else if is_closed.before {
            sentence![subject, " now allows undeclared keys"]
        } else {
            self.each_must_be(sentence!["each value in ", subject])
        }
    }

    /// The schema that the edited keyword has on each side, unless it allows anything.
    fn subschemas(&self) -> BeforeAfter<Option<&Value>> {
        self.difference.written.as_ref().map(|side| match side {
            Some(Written::Value(schema)) if *schema != true && !json::is_blank(schema) => {
                Some(schema)
            }
            _ => None,
        })
    }

    /// For the schema of a map's keys, or of its values.
    fn each_must_be(&self, each: Sentence) -> Sentence {
        let schemas = self.subschemas();
        let words = schemas.map(|side| side.and_then(requirement));
        let verb = self.by_flow(" must now be ", " is now ");
        match (schemas.before, schemas.after) {
            (_, None) => sentence![
                each,
                " may now be anything",
                words.before.map(|old| sentence![", not only ", old])
            ],
            (None, Some(_)) => sentence![
                each,
                verb,
                words.after.unwrap_or("as its new schema says".into())
            ],
            _ if words.after.is_some() && words.differ() => {
                sentence![
                    each,
                    verb,
                    words.after,
                    words.before.map(|old| sentence![", and was ", old])
                ]
            }
            _ => sentence!["the schema for ", each, " changed"],
        }
    }

    fn key_patterns(&self) -> Sentence {
        let schemas = self.subschemas().map(Option::unwrap_or_default);
        let only_in = |own: &'_ Value, other: &Value| {
            let mut patterns =
                json::members(own).filter(|(pattern, _)| other.get(pattern).is_none());
            patterns
                .next()
                .map(|(pattern, schema)| (code(clip(pattern, VALUE_CHARS)), requirement(schema)))
        };
        let values = |pattern| {
            sentence![
                "each value in ",
                &self.subject,
                " whose key matches ",
                pattern
            ]
        };
        match (
            only_in(schemas.after, schemas.before),
            only_in(schemas.before, schemas.after),
        ) {
            (Some((pattern, Some(words))), _) => sentence![
                values(pattern),
                self.by_flow(" must now be ", " is now "),
                words
            ],
            (Some((pattern, None)), _) => {
                sentence![values(pattern), " now has a schema of its own"]
            }
            (None, Some((pattern, _))) => {
                sentence![values(pattern), " no longer has a schema of its own"]
            }
            (None, None) => self.rule(Limit::PatternProperties.keyword()),
        }
    }
}

//! Puts a schema difference into words: its category, a sentence, and advice.

use serde_json::Value;

use super::{Category, Change, ChangeType, Evidence, Side, Witness};
use crate::base::text::{brief, capitalized, listing, quoted};
use crate::schema::{Difference, Edit, Effect, Flow, Limit, Proof, Step};

pub fn change(tool: &str, flow: Flow, difference: Difference) -> Change {
    let (side, schema_key) =
        if flow == Flow::Input { (Side::Input, "inputSchema") } else { (Side::Output, "outputSchema") };
    let field = field_label(&difference.route);
    let subject = match (&field, flow) {
        (Some(field), Flow::Input) => quoted(field),
        (Some(field), Flow::Output) => format!("result field {}", quoted(field)),
        (None, Flow::Input) => "the input".to_owned(),
        (None, Flow::Output) => "the result".to_owned(),
    };
    let words = Words { difference: &difference, flow, subject };
    let mut description = capitalized(&words.sentence());
    if let Some(variant) = &difference.variant {
        let link = if matches!(difference.edit, Edit::VariantAdded | Edit::VariantRemoved) { "" } else { "," };
        description = format!("{description}{link} where {variant}");
    }
    let mut advice = words.advice();
    let (change_type, evidence, witness) = match difference.effect {
        Effect::Cosmetic => (ChangeType::Patch, None, None),
        Effect::Compatible => (ChangeType::NonBreaking, None, None),
        Effect::Breaking(Proof::Rule) => (ChangeType::Breaking, Some(Evidence::Rule), None),
        Effect::Breaking(Proof::Witness(value)) => {
            (ChangeType::Breaking, Some(Evidence::Witness), Some(Witness { side, value }))
        }
        Effect::Breaking(Proof::Unproven(doubt)) => {
            description = format!("{description}. Compatibility is unproven: {doubt}");
            advice = "Review it by hand, then acknowledge it or simplify the schema".to_owned();
            (ChangeType::Breaking, Some(Evidence::Unproven), None)
        }
    };
    let keys: Vec<String> = difference.route.iter().flat_map(path_keys).collect();
    let keys: Vec<&str> =
        [schema_key].into_iter().chain(keys.iter().map(String::as_str)).chain(difference.edit.keyword()).collect();
    let mut change = Change::new(change_type, category(&difference.edit), tool, &keys, description)
        .advising(advice)
        .showing(difference.excerpts);
    (change.evidence, change.witness) = (evidence, witness);
    let [_, pointer] = difference.pointers;
    change.detail.target = Some((tool.to_owned(), format!("/{schema_key}{}", pointer.unwrap_or_default())));
    change.detail.field = field;
    let name = |step: Step| if let Step::Property(name) = step { Some(name) } else { None };
    change.detail.field_names = difference.route.into_iter().filter_map(name).collect();
    if let Edit::FieldRenamed { to } = difference.edit {
        change.detail.renamed_to = Some(to);
    }
    change
}

pub fn came_or_went(present: [bool; 2]) -> &'static str {
    match present {
        [false, _] => "was added",
        [_, false] => "was removed",
        _ => "changed",
    }
}

fn category(edit: &Edit) -> Category {
    match edit {
        Edit::FieldAdded { .. } => Category::FieldAdded,
        Edit::FieldRemoved => Category::FieldRemoved,
        Edit::FieldRenamed { .. } => Category::FieldRenamed,
        Edit::Types { .. } => Category::TypeChanged,
        Edit::Required { .. } => Category::RequiredChanged,
        Edit::Default => Category::DefaultChanged,
        Edit::Deprecated(_) => Category::Deprecated,
        Edit::Prose(_) => Category::DescriptionChanged,
        _ => Category::ConstraintChanged,
    }
}

fn field_label(route: &[Step]) -> Option<String> {
    let label = |(position, step): (usize, &Step)| {
        let dot = if position == 0 { "" } else { "." };
        match step {
            Step::Property(name) => format!("{dot}{name}"),
            Step::Index(index) => format!("[{index}]"),
            Step::Items => "[]".to_owned(),
            Step::Extras | Step::Matching(_) => format!("{dot}*"),
        }
    };
    (!route.is_empty()).then(|| route.iter().enumerate().map(label).collect())
}

fn path_keys(step: &Step) -> Vec<String> {
    match step {
        Step::Property(name) => vec!["properties".into(), name.clone()],
        Step::Index(index) => vec!["prefixItems".into(), index.to_string()],
        Step::Items => vec!["items".into()],
        Step::Extras => vec!["additionalProperties".into()],
        Step::Matching(pattern) => vec!["patternProperties".into(), pattern.clone()],
    }
}

fn values(values: &[Value]) -> String {
    listing(values.iter().map(|value| brief(value, 60)), 6)
}

struct Words<'d> {
    difference: &'d Difference,
    flow: Flow,
    subject: String,
}

impl Words<'_> {
    fn excerpts(&self) -> [Option<&str>; 2] {
        self.difference.excerpts.each_ref().map(Option::as_deref)
    }

    fn either<T>(&self, input: T, output: T) -> T {
        if self.flow == Flow::Input { input } else { output }
    }

    fn sentence(&self) -> String {
        let subject = &self.subject;
        let field = format!("{}{subject}", self.either("argument ", ""));
        let (gains, loses) = self.either(("now accepts", "no longer accepts"), ("may now be", "is no longer"));
        let verb = came_or_went(self.excerpts().map(|excerpt| excerpt.is_some()));
        match &self.difference.edit {
            Edit::FieldAdded { required: true } => format!("{}{field} was added", self.either("required ", "")),
            Edit::FieldAdded { .. } if matches!(self.difference.effect, Effect::Breaking(_)) => {
                format!("{field} was added, for a key that used to hold other values")
            }
            Edit::FieldAdded { .. } => format!("{}{field} was added", self.either("optional ", "")),
            Edit::FieldRemoved => format!("{field} was removed"),
            Edit::FieldRenamed { to } => format!("{field} was renamed to {}", quoted(to)),
            Edit::Types { old, new } => format!("the type of {subject} changed from {old} to {new}"),
            Edit::Required { now: true, by_default: true } => {
                format!("{field} lost its default, so it is now required")
            }
            Edit::Required { now: false, by_default: true } => {
                format!("{field} gained a default, so it is now optional")
            }
            Edit::Required { now: true, .. } => format!("{field} is now {}", self.either("required", "always present")),
            Edit::Required { .. } => format!("{field} {}", self.either("is now optional", "may now be missing")),
            Edit::Limit(limit) => self.limit(*limit),
            Edit::Values { removed, added } => {
                let parts = [(loses, removed), (gains, added)].into_iter().filter(|(_, list)| !list.is_empty());
                format!(
                    "{subject} {}",
                    parts.map(|(verb, list)| format!("{verb} {}", values(list))).collect::<Vec<_>>().join(", and ")
                )
            }
            Edit::VariantRemoved | Edit::VariantAdded => {
                let verb = if self.difference.edit == Edit::VariantAdded { gains } else { loses };
                match self.excerpts().into_iter().flatten().next().filter(|_| self.difference.variant.is_none()) {
                    Some(schema) => format!("{subject} {verb} the variant {schema}"),
                    None => format!("{subject} {verb} the variant"),
                }
            }
            Edit::Overlap => format!(
                "a value of {subject} {} several oneOf branches, which rejects it",
                self.either("can now match", "may be one that used to match")
            ),
            Edit::Rule("") | Edit::Meaning => {
                format!("the values that {subject} {} changed", self.either("accepts", "may hold"))
            }
            Edit::Rule(keyword) => format!("the {} rule of {subject} {verb}", quoted(keyword)),
            Edit::Default => self.transition("default"),
            Edit::Deprecated(now) => format!("{subject} is {} deprecated", if *now { "now" } else { "no longer" }),
            Edit::Prose(keywords) => {
                format!(
                    "the {} of {subject} {}",
                    listing(keywords, 9),
                    if keywords.len() == 1 { verb } else { "changed" }
                )
            }
        }
    }

    fn transition(&self, noun: &str) -> String {
        let subject = &self.subject;
        match self.excerpts() {
            [Some(old), Some(new)] if old == new => format!("the {noun} of {subject} changed"),
            [Some(old), Some(new)] => {
                let number = |text: &str| text.parse().ok().as_ref().and_then(crate::base::decimal::Decimal::from_json);
                let verb = number(old)
                    .zip(number(new))
                    .map_or("changed", |(old, new)| if new < old { "fell" } else { "rose" });
                format!("the {noun} of {subject} {verb} from {old} to {new}")
            }
            [Some(old), None] => format!("{subject} no longer has the {noun} {old}"),
            [None, new] => format!("{subject} now has the {noun} {}", new.unwrap_or_default()),
        }
    }

    fn limit(&self, limit: Limit) -> String {
        let subject = &self.subject;
        match (limit, self.excerpts()) {
            (Limit::Enum, [None, Some(new)]) => format!("{subject} is now limited to {new}"),
            (Limit::Enum, [Some(old), None]) => format!("{subject} is no longer limited to {old}"),
            (Limit::UniqueItems, [None, _]) => format!("the items of {subject} must now be unique"),
            (Limit::UniqueItems, _) => format!("the items of {subject} may now repeat"),
            (Limit::AdditionalProperties, [_, Some("false")]) => format!("{subject} no longer allows undeclared keys"),
            (Limit::AdditionalProperties, [Some("false"), _]) => format!("{subject} now allows undeclared keys"),
            (Limit::Enum, _) => self.transition("list of values"),
            (Limit::MultipleOf, _) => self.transition("step"),
            (Limit::MinLength, _) => self.transition("minimum length"),
            (Limit::MaxLength, _) => self.transition("maximum length"),
            (Limit::MinItems, _) => self.transition("minimum item count"),
            (Limit::MaxItems, _) => self.transition("maximum item count"),
            (Limit::MinProperties, _) => self.transition("minimum key count"),
            (Limit::MaxProperties, _) => self.transition("maximum key count"),
            (Limit::Minimum | Limit::Maximum | Limit::Pattern | Limit::Format, _) => self.transition(limit.keyword()),
            _ => self.transition(&format!("{} rule", limit.keyword())),
        }
    }

    fn advice(&self) -> String {
        let subject = &self.subject;
        let [_, new] = self.excerpts();
        match (&self.difference.edit, self.flow) {
            (Edit::FieldRemoved, _) => format!("Stop {} {subject}", self.either("sending", "reading")),
            (Edit::FieldRenamed { to }, _) => {
                format!("{} {} instead of {subject}", self.either("Send", "Read"), quoted(to))
            }
            (Edit::FieldAdded { required: true } | Edit::Required { .. }, Flow::Input) => {
                format!("Always send {subject}")
            }
            (Edit::Required { .. }, Flow::Output) => format!("Handle results without {subject}"),
            (Edit::Types { new, .. }, Flow::Input) if new.is_empty() => format!("Stop sending {subject}"),
            (Edit::Types { new, .. }, Flow::Input) => format!("Send {subject} as {new}"),
            (Edit::Types { new, .. }, Flow::Output) => format!("Expect {new} in {subject}"),
            (Edit::Values { .. }, Flow::Input) => format!("Send one of {}", new.unwrap_or_default()),
            (Edit::Values { added, .. }, Flow::Output) => format!("Handle {} in {subject}", values(added)),
            (Edit::VariantRemoved, Flow::Input) => format!("Send another variant of {subject}"),
            (Edit::VariantAdded, Flow::Output) => format!("Handle the new variant of {subject}"),
            (Edit::Overlap, Flow::Input) => format!("Send a value of {subject} that fits exactly one branch"),
            (Edit::Limit(limit), Flow::Input) => {
                new.and_then(|new| limit_advice(*limit, new)).unwrap_or_else(|| self.general_advice())
            }
            _ => self.general_advice(),
        }
    }

    fn general_advice(&self) -> String {
        let subject = &self.subject;
        self.either(
            format!("Check what you send as {subject} against the new schema"),
            format!("Accept the wider range of values in {subject}"),
        )
    }
}

fn limit_advice(limit: Limit, new: &str) -> Option<String> {
    let exclusive = new.strip_suffix(" (exclusive)");
    Some(match limit {
        Limit::Enum => format!("Send one of {new}"),
        Limit::Minimum => {
            exclusive.map_or_else(|| format!("Send {new} or more"), |bound| format!("Send more than {bound}"))
        }
        Limit::Maximum => {
            exclusive.map_or_else(|| format!("Send {new} or less"), |bound| format!("Send less than {bound}"))
        }
        Limit::MultipleOf => format!("Send a multiple of {new}"),
        Limit::MinLength => format!("Send text of length {new} or more"),
        Limit::MaxLength => format!("Send text of length {new} or less"),
        Limit::Pattern => "Send text that matches the new pattern".to_owned(),
        Limit::Format => format!("Send a valid {new}"),
        Limit::MinItems => format!("Send {new} or more items"),
        Limit::MaxItems => format!("Send {new} or fewer items"),
        Limit::UniqueItems => "Remove duplicates before sending".to_owned(),
        Limit::MinProperties => format!("Send {new} or more keys"),
        Limit::MaxProperties => format!("Send {new} or fewer keys"),
        Limit::AdditionalProperties if new == "false" => "Send only declared keys".to_owned(),
        _ => return None,
    })
}

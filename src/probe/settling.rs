//! From the shape of a result to the one that is written down and relied on.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::declared::Declared;
use crate::base::before_after::BeforeAfter;
use crate::base::json_type::JsonType;
use crate::diff::are_of_one_kind;
use crate::model::results::ResultShape;
use crate::model::shape::Shape;
use crate::schema::Resolver;

/// How many of these a result has follows from its data, unless it has no other block.
const ATTACHMENTS: [&str; 2] = ["resource", "resource_link"];

/// A tree has a shape as large as itself, which no reviewer would read.
const MAX_PARTS: usize = 2_000;

/// The keys that cannot be the names of fields.
static DATA_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        // Numbers, also with dots or colons, as in versions, times and IP addresses.
        r"[-+]?\d[\d.,:/ -]*",
        // UUIDs and digests.
        r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|(0x)?[[:xdigit:]]{24,}",
        r"\d{4}-\d\d-\d\d[T ].*|\d{4}-[QW]\d+",
        // Mail addresses, URLs, absolute paths and IPv6 addresses.
        r"[^@\s]+@[\w-]+\.[\w.-]+|[[:alpha:]][\w+.-]*://.*|/.*|[[:xdigit:]]*(:[[:xdigit:]]*){2,7}",
    ];
    Regex::new(&format!("^(?:{})$", kinds.join("|"))).expect("the pattern is valid")
});

/// `seen` already has the maps that its probe names. What `earlier` knows, and `seen` does not
/// contradict, stays, so that recording on other data changes little.
pub fn settled(
    mut seen: ResultShape,
    earlier: &ResultShape,
    output_schema: Option<&Value>,
) -> ResultShape {
    let is_attachment = |kind: &String| ATTACHMENTS.contains(&kind.as_str());
    if !seen.blocks.iter().all(is_attachment) {
        seen.blocks.retain(|kind| !is_attachment(kind));
    }
    let resolver = output_schema.map(Resolver::new);
    let mut declared = Declared::default();
    if let (Some(schema), Some(resolver)) = (output_schema, &resolver) {
        declared = Declared::at_root(schema, resolver);
    }
    let nothing = Shape::default();
    if let Some(structured) = &mut seen.structured {
        settle(
            structured,
            earlier.structured.as_ref().unwrap_or(&nothing),
            &declared,
        );
    }
    if seen.text_repeats_structured {
        seen.texts.clear();
    } else {
        settle_texts(&mut seen, earlier, &declared);
    }
    if seen.blocks.is_empty() && seen.has_json() {
        // An empty list has no blocks.
        seen.blocks.clone_from(&earlier.blocks);
    }
    for shape in seen.parts() {
        shape.limit_to(MAX_PARTS);
    }
    seen
}

fn settle_texts(seen: &mut ResultShape, earlier: &ResultShape, declared: &Declared<'_>) {
    let mut unmatched = BTreeSet::from_iter(0..earlier.texts.len());
    let has_one_each = seen.texts.len() == 1 && earlier.texts.len() == 1;
    for text in &mut seen.texts {
        let is_its_own = |position: &usize| {
            has_one_each
                || are_of_one_kind(BeforeAfter::new(
                    &earlier.texts[*position].shape,
                    &text.shape,
                ))
        };
        let Some(position) = unmatched.iter().copied().find(is_its_own) else {
            settle(&mut text.shape, &Shape::default(), declared);
            continue;
        };
        unmatched.remove(&position);
        text.is_list |= earlier.texts[position].is_list;
        settle(&mut text.shape, &earlier.texts[position].shape, declared);
    }
    // A list that came as one block for each item is empty this time.
    if seen.has_json() || seen.blocks.is_empty() {
        let absent = unmatched
            .into_iter()
            .map(|position| &earlier.texts[position]);
        seen.texts
            .extend(absent.filter(|text| text.is_list).cloned());
    }
}

fn settle(shape: &mut Shape, earlier: &Shape, declared: &Declared<'_>) {
    if shape.telling_types().is_empty() {
        shape.clone_from(earlier);
        return;
    }
    if earlier.types.contains(&JsonType::Null) {
        shape.types.insert(JsonType::Null);
    }
    if shape.types.contains(&JsonType::Array) {
        settle_members(
            &mut shape.items,
            earlier.items.as_deref(),
            &declared.items(),
        );
    }
    if !shape.types.contains(&JsonType::Object) {
        return;
    }
    let has_entries = declared.has_entries();
    let is_data =
        |key: &String| !declared.has_field(key) && (has_entries || DATA_KEY.is_match(key));
    let is_map = if shape.fields.is_empty() {
        shape.entries.is_some() || earlier.entries.is_some()
    } else {
        shape.fields.keys().all(is_data)
    };
    if is_map {
        shape.make_map();
        settle_members(
            &mut shape.entries,
            earlier.entries.as_deref(),
            &declared.entries(),
        );
    } else {
        shape.fields.retain(|key, _| !is_data(key));
        settle_fields(shape, earlier, declared);
    }
}

fn settle_members(
    members: &mut Option<Box<Shape>>,
    earlier: Option<&Shape>,
    declared: &Declared<'_>,
) {
    if members.is_some() || earlier.is_some() {
        settle(
            members.get_or_insert_default(),
            earlier.unwrap_or(&Shape::default()),
            declared,
        );
    }
}

fn settle_fields(object: &mut Shape, earlier: &Shape, declared: &Declared<'_>) {
    let nothing = Shape::default();
    for (key, field) in &mut object.fields {
        let known = earlier.fields.get(key);
        if declared.is_optional(key) || known.is_some_and(|known| !known.is_in_every_sample) {
            field.is_in_every_sample = false;
        }
        let known_shape = known.map_or(&nothing, |known| &known.shape);
        settle(&mut field.shape, known_shape, &declared.field(key));
    }
    for (key, known) in &earlier.fields {
        if !known.is_in_every_sample && !object.fields.contains_key(key) {
            object.fields.insert(key.clone(), known.clone());
        }
    }
}

//! The `jsonschema` crate's word on a value. It shares no code with the solver, and never reaches the network.

use jsonschema::{Draft, PatternOptions, Retrieve, Uri, Validator};
use serde_json::Value;

use super::pattern::Pattern;
use crate::base::json;
use crate::base::text::clip;

/// Loading a chain of references takes the square of its length.
const MAX_REFERENCES: usize = 5_000;

/// Lets a schema with a remote reference load. The solver withholds values that would depend on one.
struct AcceptAnything;

impl Retrieve for AcceptAnything {
    fn retrieve(&self, _: &Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(serde_json::json!({}))
    }
}

/// The dialect that a document declares, or else 2020-12.
pub fn dialect(schema: &Value) -> Draft {
    let declared = schema
        .get("$schema")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let known = [
        ("draft-04", Draft::Draft4),
        ("draft-06", Draft::Draft6),
        ("draft-07", Draft::Draft7),
        ("2019-09", Draft::Draft201909),
    ];
    known
        .into_iter()
        .find(|(name, _)| declared.contains(name))
        .map_or(Draft::Draft202012, |(_, draft)| draft)
}

/// A validator with format assertion off. A document that declares no dialect may be written in an older one.
pub fn validator(schema: &Value) -> Result<Validator, String> {
    load(schema, false)
}

pub fn asserting_formats(schema: &Value) -> Result<Validator, String> {
    load(schema, true)
}

fn load(schema: &Value, asserts_formats: bool) -> Result<Validator, String> {
    let mut references = foldhash::HashSet::default();
    collect_references(schema, &mut references);
    if references.len() > MAX_REFERENCES {
        return Err(format!(
            "it refers to more than {MAX_REFERENCES} definitions"
        ));
    }
    if costly_patterns(schema).len() > Pattern::MAX_COSTLY {
        return Err(format!(
            "it has more than {} patterns with Unicode properties",
            Pattern::MAX_COSTLY
        ));
    }
    let build = |draft| {
        let patterns = PatternOptions::fancy_regex().backtrack_limit(100_000);
        let options = jsonschema::options()
            .with_retriever(AcceptAnything)
            .with_pattern_options(patterns);
        options
            .should_validate_formats(asserts_formats)
            .with_draft(draft)
            .build(schema)
    };
    build(dialect(schema)).or_else(|error| {
        if schema.get("$schema").is_none()
            && let Ok(older) = build(Draft::Draft7).or_else(|_| build(Draft::Draft4))
        {
            return Ok(older);
        }
        Err(clip(&error.to_string(), 160).into_owned())
    })
}

fn collect_references<'v>(value: &'v Value, found: &mut foldhash::HashSet<&'v str>) {
    for (key, member) in json::members(value) {
        if key.starts_with('$') && key.to_ascii_lowercase().ends_with("ref") {
            found.extend(member.as_str());
        }
        collect_references(member, found);
    }
    for item in json::items(value) {
        collect_references(item, found);
    }
}

fn costly_patterns(schema: &Value) -> foldhash::HashSet<&str> {
    let (mut found, mut open) = (foldhash::HashSet::default(), vec![schema]);
    while let Some(value) = open.pop() {
        for (key, member) in json::members(value) {
            // A key may be a pattern too.
            let source = match member {
                Value::String(pattern) if key == "pattern" => pattern,
                _ => key,
            };
            if Pattern::is_costly(source) {
                found.insert(source.as_str());
            }
            open.push(member);
        }
        open.extend(json::items(value));
    }
    found
}

/// Where and how a document fails its metaschema, one cause for each place.
pub fn metaschema_errors(schema: &Value) -> Vec<(String, String)> {
    let metaschema = match dialect(schema) {
        Draft::Draft4 => jsonschema::draft4::meta::validator(),
        Draft::Draft6 => jsonschema::draft6::meta::validator(),
        Draft::Draft7 => jsonschema::draft7::meta::validator(),
        Draft::Draft201909 => jsonschema::draft201909::meta::validator(),
        _ => jsonschema::draft202012::meta::validator(),
    };
    let mut errors = crate::base::ordered::OrderedMap::default();
    for error in metaschema.iter_errors(schema).take(1_000) {
        let pointer = error.instance_path().to_string();
        let keyword = json::segments(&pointer)
            .last()
            .unwrap_or_else(|| "schema".into());
        let cause = format!(
            "{} cannot be {}",
            crate::base::text::quoted(&keyword),
            crate::base::text::brief(error.instance(), 80)
        );
        errors.entry(pointer).or_insert(cause);
    }
    errors.into_iter().collect()
}

//! One way to satisfy a schema, with its references and combinators merged into plain keywords.

use serde_json::{Map, Value};

use crate::base::json;
use crate::schema::Resolver;

/// A schema may refer to itself, or to each of its parts twice.
const MAX_PARTS: usize = 50;

/// Of a union it takes the first branch that is not null. The referee has the last word.
pub fn flattened(schema: &Value, root: &Value, resolver: &Resolver<'_>) -> Value {
    let mut flat = Map::new();
    let mut parts = vec![schema];
    for _ in 0..MAX_PARTS {
        let Some(part) = parts.pop() else {
            break;
        };
        for (keyword, value) in json::members(part) {
            match keyword.as_str() {
                "$ref" => parts.extend(
                    value
                        .as_str()
                        .and_then(|target| resolver.resolve(root, target).ok()),
                ),
                "allOf" => parts.extend(json::items(value)),
                "anyOf" | "oneOf" => {
                    parts.extend(json::items(value).find(|branch| has_values(branch)))
                }
                "$defs" | "definitions" | "$schema" | "$id" => {}
                _ => merge(&mut flat, keyword, value),
            }
        }
    }
    flat.into()
}

/// Zod writes `{"not": {}}` for a value that is absent.
fn has_values(branch: &Value) -> bool {
    branch["type"] != "null" && !branch.get("not").is_some_and(json::is_blank)
}

fn merge(flat: &mut Map<String, Value>, keyword: &str, value: &Value) {
    match (keyword, flat.get_mut(keyword)) {
        (_, None) => _ = flat.insert(keyword.to_owned(), value.clone()),
        ("required", Some(Value::Array(names))) => names.extend(json::items(value).cloned()),
        ("properties", Some(Value::Object(fields))) => {
            for (name, field) in json::members(value) {
                let both = match fields.get(name) {
                    Some(known) => serde_json::json!({"allOf": [field, known]}),
                    None => field.clone(),
                };
                fields.insert(name.clone(), both);
            }
        }
        _ => {}
    }
}

/// The type of the value to make.
pub fn type_of(flat: &Value) -> &str {
    let declared = json::items(&flat["type"]).chain([&flat["type"]]);
    match declared
        .filter_map(Value::as_str)
        .find(|name| *name != "null")
    {
        Some(name) => name,
        None if flat["type"] == "null" => "null",
        None if flat.get("properties").is_some() => "object",
        None if flat.get("items").is_some() => "array",
        None => "string",
    }
}

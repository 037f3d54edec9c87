//! One tool, in the protocol's own spelling. A schema that might be overlooked is read, or refused.

use serde_json::{Map, Value, json};

use crate::base::error::Result;
use crate::base::json::{self, resembles_schema};
use crate::base::text::{quoted, words};
use crate::model::definition::{Definition, canonical_key};
use crate::model::item::{Item, ItemId, Kind, Origin};

type ToolMembers = Map<String, Value>;

/// SDKs that keep the JSON Schema under one more key.
const WRAPPERS: [&str; 4] = ["jsonSchema", "json_schema", "json", "schema"];
/// With one of these, an object declares its fields as JSON Schema does.
const STRUCTURE: [&str; 6] = [
    "properties",
    "$ref",
    "$dynamicRef",
    "allOf",
    "anyOf",
    "oneOf",
];
/// The other keywords whose value may be an object.
const KEYWORDS: &str = "$defs definitions patternProperties additionalProperties unevaluatedProperties propertyNames \
    dependencies dependentSchemas dependentRequired items additionalItems unevaluatedItems contains not if then else \
    default const example $vocabulary contentSchema discriminator externalDocs";
const HINTS: &str = "arg args argument arguments param params parameter parameters schema input inputs properties fields signature";

pub fn has_schema(tool: &Value) -> bool {
    let is_schema = |(key, value): (&String, &Value)| match key.as_str() {
        "parameters" | "function" => value.is_object(),
        key => canonical_key(key) == "inputSchema" && !value.is_null(),
    };
    tool.as_object()
        .is_some_and(|fields| fields.iter().any(is_schema))
}

pub fn may_be_tool(entry: &Value) -> bool {
    let holds_arguments = |fields: &ToolMembers| {
        fields
            .iter()
            .any(|(key, value)| may_hold_arguments(key, value) && value.is_object())
    };
    has_schema(entry)
        || (entry["name"].is_string()
            && (entry["arguments"].is_array() || entry.as_object().is_some_and(holds_arguments)))
}

/// Formats of model providers, whose schemas are not what the server sends.
pub fn reject_foreign(origin: &Origin, entry: &Value) -> Result<()> {
    let formats = [
        ("toolSpec", "Bedrock's Converse format"),
        ("toolConfig", "Bedrock's Converse format"),
        ("functionDeclarations", "Gemini's format"),
        ("function_declarations", "Gemini's format"),
    ];
    match formats.into_iter().find(|(key, _)| {
        !entry[key].is_null() && entry["tools"].is_null() && !has_schema(&entry[key])
    }) {
        None if entry["toolSpec"].is_null() => Ok(()),
        found => {
            let (key, format) = found.unwrap_or(formats[0]);
            Err(origin.child(key).location().error(format!(
                "has tools under {key:?}, which is {format} and not MCP's. Capture the server itself with `mcp-evolution snapshot`."
            )))
        }
    }
}

/// `key` is its key in a map from name to tool.
pub fn read(origin: Origin, key: Option<String>, entry: Value) -> Result<Item> {
    reject_foreign(&origin, &entry)?;
    let error = |cause: String| origin.location().error(cause);
    let mut fields = match entry {
        Value::Object(fields) => fields,
        Value::String(name) if key.is_none() && origin.path.len() > 1 => {
            ToolMembers::from_iter([("name".into(), name.into())])
        }
        _ => {
            return Err(error(
                "has an entry that is not a tool. Each must be an object with a name.".into(),
            ));
        }
    };
    let nulls = sent_nulls(&fields);
    normalize(&mut fields).map_err(error)?;
    let name = match (fields.get("name"), key) {
        (Some(Value::String(name)), Some(key)) if *name != key => {
            return Err(error(format!(
                "lists the tool {} under the key {}. Make them agree.",
                quoted(name),
                quoted(&key)
            )));
        }
        (Some(Value::String(name)), _) => name.clone(),
        (None, Some(key)) => {
            fields.shift_insert(0, "name".into(), key.as_str().into());
            key
        }
        _ => {
            return Err(error(
                "has a tool without a name. Give it a \"name\" that is a string.".into(),
            ));
        }
    };
    if let Some(key) = overlooked_key(&fields) {
        return Err(error(format!(
            "has what may be a schema of the tool {} under the unknown key {}. Put JSON Schema directly under \"inputSchema\" or \"outputSchema\", or capture the server with `mcp-evolution snapshot`.",
            quoted(&name),
            quoted(key)
        )));
    }
    Ok(Item {
        nulls,
        ..Item::new(
            ItemId::new(Kind::Tool, &name),
            Definition(fields.into()),
            origin,
        )
    })
}

/// A Python dump writes `null` for every absent key, and its server sends none of them.
fn sent_nulls(tool: &ToolMembers) -> Vec<String> {
    let is_null = |key: &str| tool.get(key).is_some_and(Value::is_null);
    if !tool.contains_key("inputSchema")
        || tool.contains_key("meta")
        || (is_null("_meta") && tool.contains_key("title"))
    {
        return Vec::new();
    }
    let mut nulls = Vec::new();
    for (key, value) in tool {
        if value.is_null() && Definition::KEYS.contains(&key.as_str()) {
            nulls.push(format!("/{key}"));
        }
    }
    for (key, value) in tool.get("annotations").into_iter().flat_map(json::members) {
        if value.is_null() && (key == "title" || key.ends_with("Hint")) {
            nulls.push(format!("/annotations/{key}"));
        }
    }
    nulls
}

fn normalize(tool: &mut ToolMembers) -> Result<(), String> {
    if let Some(Value::Object(function)) = tool.get("function").cloned() {
        tool.retain(|key, value| key != "function" && key != "type" && !value.is_null());
        for (key, value) in function.into_iter().filter(|(_, value)| !value.is_null()) {
            if tool
                .insert(key.clone(), value.clone())
                .is_some_and(|outer| outer != value)
            {
                return Err(format!(
                    "has {} both inside and beside \"function\", and they disagree. Remove one.",
                    quoted(&key)
                ));
            }
        }
    }
    let has_own = ["inputSchema", "input_schema"]
        .iter()
        .any(|key| tool.get(*key).is_some_and(|it| !it.is_null()));
    for key in ["arguments", "parameters"] {
        if !has_own
            && !tool.contains_key("inputSchema")
            && let Some(schema) = tool.get(key).and_then(schema_of_arguments)
        {
            tool.shift_remove(key);
            tool.insert("inputSchema".into(), schema);
        }
    }
    respell(tool)?;
    for (key, value) in tool.iter_mut() {
        match (key.as_str(), value) {
            ("annotations" | "execution", Value::Object(members)) => respell(members)?,
            ("icons", Value::Array(icons)) => icons
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .try_for_each(respell)?,
            ("inputSchema" | "outputSchema", schema) => {
                let is_alone = schema.as_object().is_some_and(|it| it.len() == 1);
                if let Some(wrapper) = WRAPPERS
                    .into_iter()
                    .find(|key| is_alone && schema[key].is_object())
                {
                    *schema = schema[wrapper].take();
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Docker's registry has a list of arguments, required unless marked, or a map of them, optional unless marked.
fn schema_of_arguments(written: &Value) -> Option<Value> {
    let arguments: Vec<(&str, &ToolMembers)> = match written {
        Value::Array(items) => items
            .iter()
            .map(|it| it["name"].as_str().zip(it.as_object()))
            .collect::<Option<_>>()?,
        Value::Object(map) if !map.is_empty() && !is_schema(map) => map
            .iter()
            .map(|(name, it)| Some((name.as_str(), it.as_object()?)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    let (mut properties, mut required) = (ToolMembers::new(), Vec::new());
    for (name, fields) in arguments {
        let flag = |key: &str| fields.get(key).and_then(Value::as_bool);
        if flag("required")
            .or(flag("optional").map(|it| !it))
            .unwrap_or(written.is_array())
        {
            required.push(name);
        }
        let is_keyword = |(key, value): &(&String, &Value)| {
            !value.is_null()
                && (*key != "type" || **value != "")
                && *key != "name"
                && *key != "optional"
                && !(*key == "required" && value.is_boolean())
        };
        let keyword = |(key, value): (&String, &Value)| {
            (
                if key == "desc" { "description" } else { key }.to_owned(),
                value.clone(),
            )
        };
        let schema: Value = fields.iter().filter(is_keyword).map(keyword).collect();
        let schema = if let Some(inner) = schema.get("schema") {
            json!({"allOf": [inner], "description": schema["description"].as_str().unwrap_or_default()})
        } else {
            schema
        };
        if properties.insert(name.to_owned(), schema).is_some() {
            return None;
        }
    }
    Some(json!({"type": "object", "properties": properties, "required": required}))
}

/// Whether an object whose values are all objects is a schema, rather than a map of arguments.
fn is_schema(map: &ToolMembers) -> bool {
    let declares_fields = |it: &Value| {
        it.as_object()
            .is_some_and(|it| it.values().all(|it| it.is_object() || it.is_boolean()))
    };
    map.get("properties").is_some_and(declares_fields)
        || (map.len() == 1
            && WRAPPERS
                .iter()
                .any(|key| map.get(*key).is_some_and(|it| it["properties"].is_object())))
}

fn may_hold_arguments(key: &str, value: &Value) -> bool {
    let is_empty = value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
        || value == "";
    let is_hinted = || {
        words(&crate::base::text::clip(key, 60))
            .iter()
            .any(|word| HINTS.split(' ').any(|hint| hint == word))
    };
    let is_known = key != "arguments" && Definition::KEYS.contains(&key);
    !is_known
        && !is_empty
        && !value.is_boolean()
        && !value.is_number()
        && (is_hinted() || resembles_schema(value))
}

/// A key whose edits no comparison would see, although it seems to declare the fields.
fn overlooked_key(tool: &ToolMembers) -> Option<&str> {
    if !tool.contains_key("inputSchema")
        && let Some((key, _)) = tool.iter().find(|(key, it)| may_hold_arguments(key, it))
    {
        return Some(key);
    }
    let inside = ["inputSchema", "outputSchema"]
        .into_iter()
        .filter_map(|key| tool.get(key)?.as_object());
    let mut inside = inside
        .filter(|schema| !STRUCTURE.iter().any(|key| schema.contains_key(*key)))
        .flatten();
    let is_unknown = |(key, value): &(&String, &Value)| {
        let is_keyword = || key.starts_with("x-") || KEYWORDS.split(' ').any(|known| known == *key);
        (value.is_object()
            || (may_hold_arguments(key, value) && *key != "$schema" && *key != "examples"))
            && !is_keyword()
    };
    inside.find(is_unknown).map(|(key, _)| key.as_str())
}

/// Gives keys the protocol's spelling, and drops the nulls that Python writes for what is absent.
pub fn respell(object: &mut ToolMembers) -> Result<(), String> {
    object.retain(|_, value| !value.is_null());
    if object.keys().all(|key| canonical_key(key) == key) {
        return Ok(());
    }
    // These two are ordinary words, so beside the protocol's key they are just unknown keys.
    let unknown =
        ["parameters", "meta"].map(|key| object.contains_key(canonical_key(key)).then_some(key));
    for (key, value) in std::mem::take(object) {
        let canonical = if unknown.contains(&Some(&key)) {
            &key
        } else {
            canonical_key(&key)
        };
        if object.get(canonical).is_some_and(|other| *other != value) {
            return Err(format!(
                "has {} in two spellings that disagree. Remove one.",
                quoted(canonical)
            ));
        }
        object.insert(canonical.to_owned(), value);
    }
    Ok(())
}

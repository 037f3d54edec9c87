//! One tool, in the protocol's own spelling whichever way it was saved.

use serde_json::{Map, Value};

use crate::base::json::member;
use crate::base::text::quoted;

const SPELLINGS: &[(&str, &str)] = &[
    ("input_schema", "inputSchema"),
    ("parameters", "inputSchema"),
    ("output_schema", "outputSchema"),
    ("meta", "_meta"),
    ("read_only_hint", "readOnlyHint"),
    ("destructive_hint", "destructiveHint"),
    ("idempotent_hint", "idempotentHint"),
    ("open_world_hint", "openWorldHint"),
    ("task_support", "taskSupport"),
    ("mime_type", "mimeType"),
];

pub fn canonical_key(key: &str) -> &str {
    SPELLINGS.iter().find(|(other, _)| *other == key).map_or(key, |(_, canonical)| canonical)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition(pub Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    ReadOnly,
    Destructive,
    Idempotent,
    OpenWorld,
}

impl Hint {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::Destructive, Self::Idempotent, Self::OpenWorld];

    pub fn key(self) -> &'static str {
        match self {
            Self::ReadOnly => "readOnlyHint",
            Self::Destructive => "destructiveHint",
            Self::Idempotent => "idempotentHint",
            Self::OpenWorld => "openWorldHint",
        }
    }
}

impl Definition {
    /// The protocol's own keys, in the order in which they read best.
    pub const KEYS: &[&str] =
        &["name", "title", "description", "inputSchema", "outputSchema", "annotations", "execution", "icons", "_meta"];

    pub(super) fn normalized(name: &str, mut tool: Map<String, Value>) -> Result<Self, String> {
        if !tool.contains_key("name")
            && let Some(Value::Object(function)) = tool.shift_remove("function")
        {
            tool.shift_remove("type");
            tool.extend(function);
        }
        respell(&mut tool)?;
        for (_, value) in
            tool.iter_mut().filter(|(key, _)| ["annotations", "execution", "icons"].contains(&key.as_str()))
        {
            let objects = match value {
                Value::Array(items) => items.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            objects.iter_mut().filter_map(Value::as_object_mut).try_for_each(respell)?;
        }
        if !tool.contains_key("name") {
            tool.shift_insert(0, "name".into(), name.into());
        }
        Ok(Self(tool.into()))
    }

    pub fn name(&self) -> &str {
        member(&self.0, "name").and_then(Value::as_str).unwrap_or_default()
    }

    pub fn description(&self) -> &str {
        self.0["description"].as_str().unwrap_or_default()
    }

    /// A missing schema constrains nothing.
    pub fn input(&self) -> &Value {
        self.0.get("inputSchema").unwrap_or(&Value::Bool(true))
    }

    pub fn output(&self) -> Option<&Value> {
        self.0.get("outputSchema")
    }

    pub fn stated(&self, hint: Hint) -> Option<bool> {
        member(member(&self.0, "annotations")?, hint.key())?.as_bool()
    }

    /// The hint as stated, or else the specification's default.
    pub fn hint(&self, hint: Hint) -> bool {
        self.stated(hint).unwrap_or(matches!(hint, Hint::Destructive | Hint::OpenWorld))
    }
}

/// Gives keys the protocol's spelling, and drops the nulls that Python writes for what is absent.
fn respell(object: &mut Map<String, Value>) -> Result<(), String> {
    if object.iter().all(|(key, value)| !value.is_null() && canonical_key(key) == key) {
        return Ok(());
    }
    let written = std::mem::take(object);
    let has_own = |key: &str| written.get(key).is_some_and(|value| !value.is_null());
    for (key, value) in written.iter().filter(|(_, value)| !value.is_null()) {
        // These two are ordinary words, so beside the protocol's key they are just unknown keys.
        let is_unknown = ["parameters", "meta"].contains(&key.as_str()) && has_own(canonical_key(key));
        let canonical = if is_unknown { key } else { canonical_key(key) };
        if object.insert(canonical.to_owned(), value.clone()).is_some_and(|other| other != *value) {
            return Err(format!("has {} in two spellings that disagree. Remove one.", quoted(canonical)));
        }
    }
    Ok(())
}

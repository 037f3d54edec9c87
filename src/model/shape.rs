//! What was recorded of a tool's results: keys and types, and never a value.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::base::json;
use crate::base::json_type::JsonType;

/// The key of a snapshot that holds the shapes, by tool.
pub const SECTION: &str = "results";
const BLOCKS_KEYWORD: &str = "x-content";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultShape {
    /// Prose counts as a string.
    pub data: Shape,
    /// The kinds of content block that every sample had.
    pub blocks: BTreeSet<String>,
}

/// The default has seen nothing, and so says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub types: BTreeSet<JsonType>,
    pub fields: BTreeMap<String, Field>,
    /// The values of a map, whose keys are data. A map has no fields.
    pub entries: Option<Box<Shape>>,
    pub items: Option<Box<Shape>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub shape: Shape,
    pub is_in_every_sample: bool,
}

impl ResultShape {
    pub fn from_schema(schema: &Value) -> Self {
        Self {
            data: Shape::from_schema(schema),
            blocks: json::items(&schema[BLOCKS_KEYWORD])
                .map(json::as_text)
                .collect(),
        }
    }

    pub fn to_schema(&self) -> Value {
        let mut schema = self.data.to_schema();
        if !self.blocks.is_empty() {
            schema[BLOCKS_KEYWORD] = json!(self.blocks);
        }
        schema
    }
}

impl Shape {
    fn from_schema(schema: &Value) -> Self {
        let type_names = json::items(&schema["type"]).chain([&schema["type"]]);
        let required: BTreeSet<&str> = json::items(&schema["required"])
            .filter_map(Value::as_str)
            .collect();
        let mut fields = BTreeMap::new();
        for (key, member) in json::members(&schema["properties"]) {
            let field = Field {
                shape: Self::from_schema(member),
                is_in_every_sample: required.contains(key.as_str()),
            };
            fields.insert(key.clone(), field);
        }
        let inner = |keyword: &str| {
            let member = schema.get(keyword).filter(|member| member.is_object())?;
            Some(Box::new(Self::from_schema(member)))
        };
        Self {
            types: type_names
                .filter_map(|name| JsonType::named(name.as_str()?))
                .collect(),
            fields,
            entries: inner("additionalProperties"),
            items: inner("items"),
        }
    }

    fn to_schema(&self) -> Value {
        let mut schema = json!({});
        let type_names: Vec<&str> = self.types.iter().map(|each| each.name()).collect();
        match type_names[..] {
            [] | ["null"] => {}
            [only] => schema["type"] = only.into(),
            _ => schema["type"] = type_names.into(),
        }
        let mut properties = Map::new();
        let mut required = Vec::new();
        for (key, field) in &self.fields {
            properties.insert(key.clone(), field.shape.to_schema());
            if field.is_in_every_sample {
                required.push(key.as_str());
            }
        }
        if !properties.is_empty() {
            schema["properties"] = properties.into();
        }
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        if let Some(entries) = &self.entries {
            schema["additionalProperties"] = entries.to_schema();
        }
        if let Some(items) = &self.items {
            schema["items"] = items.to_schema();
        }
        schema
    }

    /// Null tells nothing, since any value may be absent in some data.
    pub fn telling_types(&self) -> BTreeSet<JsonType> {
        let mut types = self.types.clone();
        types.remove(&JsonType::Null);
        types
    }

    /// The one type of all its fields, if they have one.
    pub fn type_of_all_fields(&self) -> Option<JsonType> {
        let fields = self.fields.values();
        let types: BTreeSet<JsonType> = fields
            .flat_map(|field| field.shape.telling_types())
            .collect();
        types.first().copied().filter(|_| types.len() == 1)
    }

    /// Takes in the samples of another shape.
    pub fn merge(&mut self, other: Self) {
        let had_objects = self.types.contains(&JsonType::Object);
        if other.types.contains(&JsonType::Object) {
            for (key, field) in &mut self.fields {
                field.is_in_every_sample &= other.fields.contains_key(key);
            }
        }
        self.types.extend(other.types);
        for (key, theirs) in other.fields {
            let ours = self.fields.entry(key).or_insert(Field {
                shape: Self::default(),
                is_in_every_sample: !had_objects,
            });
            ours.is_in_every_sample &= theirs.is_in_every_sample;
            ours.shape.merge(theirs.shape);
        }
        if let Some(items) = other.items {
            self.items.get_or_insert_default().merge(*items);
        }
        if let Some(entries) = other.entries {
            self.entries.get_or_insert_default().merge(*entries);
        }
        if self.entries.is_some() {
            self.make_map();
        }
    }

    /// Forgets its keys, and merges what stands under them.
    pub fn make_map(&mut self) {
        let entries = self.entries.get_or_insert_default();
        for field in std::mem::take(&mut self.fields).into_values() {
            entries.merge(field.shape);
        }
    }
}

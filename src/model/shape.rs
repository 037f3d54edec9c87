//! The keys and types of some JSON, without any value.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::base::json;
use crate::base::json_type::JsonType;

/// In a pointer into a shape, this stands for any item of a list or a map.
pub const ANY_MEMBER: &str = "*";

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

impl Shape {
    pub fn from_schema(schema: &Value) -> Self {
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

    pub fn to_schema(&self) -> Value {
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

    /// The pointer of each field that has no further fields in it.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        self.collect_keys("", &mut keys);
        keys
    }

    fn collect_keys(&self, pointer: &str, keys: &mut Vec<String>) {
        for (key, field) in &self.fields {
            let pointer = json::child_pointer(pointer, key);
            let count = keys.len();
            field.shape.collect_keys(&pointer, keys);
            if keys.len() == count {
                keys.push(pointer);
            }
        }
        for members in self.items.iter().chain(&self.entries) {
            members.collect_keys(&json::child_pointer(pointer, ANY_MEMBER), keys);
        }
    }

    /// A key that holds one of the secrets becomes `***`, whichever secret a run has.
    pub fn mask_keys(&mut self, secrets: &[String]) {
        let is_secret =
            |key: &String, _: &mut Field| secrets.iter().any(|secret| key.contains(secret));
        if let Some((_, field)) = self.fields.extract_if(.., is_secret).last() {
            self.fields.insert("***".into(), field);
        }
        for part in self.parts() {
            part.mask_keys(secrets);
        }
    }

    /// Where its own data was empty or null, it takes what another shape knows of that place.
    pub fn fill_gaps_from(&mut self, other: &Self) {
        if self.telling_types().is_empty() {
            self.merge(other.clone());
            return;
        }
        if let Some(items) = &other.items
            && self.types.contains(&JsonType::Array)
        {
            self.items.get_or_insert_default().fill_gaps_from(items);
        }
        for (key, field) in &mut self.fields {
            if let Some(known) = other.fields.get(key) {
                field.shape.fill_gaps_from(&known.shape);
            }
        }
    }

    /// Forgets its deepest levels, until it has at most so many parts.
    pub fn limit_to(&mut self, mut room: usize) {
        let mut level = vec![self];
        while !level.is_empty() {
            let count: usize = level.iter_mut().map(|shape| shape.parts().count()).sum();
            let Some(left) = room.checked_sub(count) else {
                for shape in level {
                    *shape = Self {
                        types: shape.types.clone(),
                        ..Self::default()
                    };
                }
                return;
            };
            room = left;
            level = level.into_iter().flat_map(Self::parts).collect();
        }
    }

    fn parts(&mut self) -> impl Iterator<Item = &mut Self> {
        let members = self
            .items
            .iter_mut()
            .chain(&mut self.entries)
            .map(Box::as_mut);
        self.fields
            .values_mut()
            .map(|field| &mut field.shape)
            .chain(members)
    }

    /// Makes a map of the object that `path` leads to, if there is one.
    pub fn make_map_at(&mut self, path: &[String]) {
        let Some((step, rest)) = path.split_first() else {
            if self.types.contains(&JsonType::Object) {
                self.make_map();
            }
            return;
        };
        if let Some(field) = self.fields.get_mut(step) {
            field.shape.make_map_at(rest);
        } else if step == ANY_MEMBER || step.parse::<usize>().is_ok() {
            for members in self.items.iter_mut().chain(&mut self.entries) {
                members.make_map_at(rest);
            }
        }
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

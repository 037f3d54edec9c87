//! Merges the results of one tool into a shape, without keeping them.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde_json::Value;

use super::data;
use super::key_names::{Position, is_field_name, is_map};
use crate::base::json;
use crate::base::json_type::JsonType;
use crate::model::shape::{Field, ResultShape, Shape};

/// A schema nests twice as deep as its value, and must still fit in a snapshot.
const MAX_DEPTH: usize = 20;
/// An object with more keys is a map.
const MAX_FIELDS: usize = 200;
const MAX_NAMES: usize = 10_000;
/// How many of these a result has follows from its data, unless it has no other block.
const ATTACHMENTS: [&str; 2] = ["resource", "resource_link"];

#[derive(Default)]
pub struct Samples {
    /// With every key that was seen, ids included.
    data: Shape,
    blocks_in_any: BTreeSet<String>,
    /// `None` until a sample has a block.
    blocks_in_all: Option<BTreeSet<String>>,
    /// Texts that were sent, or that an entry gave as its own name. As keys, they are data.
    names: HashSet<String>,
}

impl Samples {
    pub fn add(&mut self, arguments: &Value, result: &Value, data: &Value) {
        for (_, argument) in json::members(arguments) {
            for text in json::items(argument)
                .chain([argument])
                .filter_map(Value::as_str)
            {
                self.add_name(text);
            }
        }
        let shape = self.shape_of(data, 0);
        self.data.merge(shape);

        let kinds = data::blocks(result).filter_map(|block| block["type"].as_str());
        let mut kinds: BTreeSet<String> = kinds.map(str::to_owned).collect();
        self.blocks_in_any.extend(kinds.clone());
        if kinds
            .iter()
            .any(|kind| !ATTACHMENTS.contains(&kind.as_str()))
        {
            kinds.retain(|kind| !ATTACHMENTS.contains(&kind.as_str()));
        }
        if !kinds.is_empty() {
            let in_all = self.blocks_in_all.get_or_insert_with(|| kinds.clone());
            in_all.retain(|kind| kinds.contains(kind));
        }
    }

    /// All that any sample had, to hold against a recorded shape.
    pub fn seen(&self) -> ResultShape {
        ResultShape {
            data: self.data.clone(),
            blocks: self.blocks_in_any.clone(),
        }
    }

    /// What is safe to write down and to rely on.
    pub fn to_record(&self, earlier: Option<&ResultShape>) -> ResultShape {
        let mut data = self.data.clone();
        let nothing = ResultShape::default();
        let earlier = earlier.unwrap_or(&nothing);
        self.settle(&mut data, &earlier.data, Position::Root);
        ResultShape {
            data,
            blocks: self.blocks_in_all.clone().unwrap_or(earlier.blocks.clone()),
        }
    }

    fn add_name(&mut self, text: &str) {
        if self.names.len() < MAX_NAMES && is_field_name(text) {
            self.names.insert(text.to_owned());
        }
    }

    fn shape_of(&mut self, value: &Value, depth: usize) -> Shape {
        let mut shape = Shape {
            types: [JsonType::of(value)].into(),
            ..Shape::default()
        };
        if depth == MAX_DEPTH {
            return shape;
        }
        for item in json::items(value) {
            let own = self.shape_of(item, depth + 1);
            let items = shape.items.get_or_insert_default();
            items.merge(own);
            limit_fields(items);
        }
        for (key, member) in json::members(value) {
            if member["name"] == *key || member["id"] == *key {
                self.add_name(key);
            }
            let field = Field {
                shape: self.shape_of(member, depth + 1),
                is_in_every_sample: true,
            };
            shape.fields.insert(key.clone(), field);
            limit_fields(&mut shape);
        }
        shape
    }

    /// Drops the keys that are data. What `earlier` knows, and these samples do not contradict,
    /// stays, so that recording on other data changes little.
    fn settle(&self, shape: &mut Shape, earlier: &Shape, position: Position<'_>) {
        if shape.telling_types().is_empty() {
            shape.clone_from(earlier);
            return;
        }
        if earlier.types.contains(&JsonType::Null) {
            shape.types.insert(JsonType::Null);
        }
        if shape.types.contains(&JsonType::Array) {
            self.settle_members(&mut shape.items, earlier.items.as_deref());
        }
        if !shape.types.contains(&JsonType::Object) {
            return;
        }
        if earlier.entries.is_some()
            || shape.entries.is_some()
            || is_map(shape, position, &self.names)
        {
            shape.make_map();
            self.settle_members(&mut shape.entries, earlier.entries.as_deref());
        } else {
            self.settle_fields(shape, earlier);
        }
    }

    fn settle_members(&self, members: &mut Option<Box<Shape>>, earlier: Option<&Shape>) {
        if members.is_some() || earlier.is_some() {
            let shape = members.get_or_insert_default();
            self.settle(
                shape,
                earlier.unwrap_or(&Shape::default()),
                Position::Member,
            );
        }
    }

    fn settle_fields(&self, object: &mut Shape, earlier: &Shape) {
        object
            .fields
            .retain(|key, _| is_field_name(key) && !self.names.contains(key));
        for (key, field) in &mut object.fields {
            let known = earlier.fields.get(key);
            field.is_in_every_sample &= known.is_none_or(|known| known.is_in_every_sample);
            let nothing = Shape::default();
            let known_shape = known.map_or(&nothing, |known| &known.shape);
            self.settle(&mut field.shape, known_shape, Position::Under(key));
        }
        for (key, known) in &earlier.fields {
            if !known.is_in_every_sample && !object.fields.contains_key(key) {
                object.fields.insert(key.clone(), known.clone());
            }
        }
    }
}

fn limit_fields(shape: &mut Shape) {
    if shape.fields.len() > MAX_FIELDS || shape.entries.is_some() {
        shape.make_map();
    }
}

//! What `probe --record` keeps of results: keys and types, and never a value.

use std::collections::{BTreeMap, BTreeSet};

use super::alias::{Alias, Chain};
use super::item::{ItemId, Kind};
use super::probe::Call;
use super::shape::Shape;
use crate::base::json;
use crate::base::json_type::JsonType;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub by_call: BTreeMap<Call, ResultShape>,
    /// By tool, as release 1.2 recorded them.
    pub pooled: BTreeMap<String, PooledShape>,
}

/// The default is that of a result with nothing in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultShape {
    /// Of `structuredContent`, unless that only wraps prose.
    pub structured: Option<Shape>,
    /// Of the text blocks that hold JSON, one for each kind of JSON.
    pub texts: Vec<TextShape>,
    /// Whether the text blocks say what `structuredContent` says.
    pub text_repeats_structured: bool,
    /// The types of its content blocks.
    pub blocks: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextShape {
    pub shape: Shape,
    /// Whether several blocks had it. They are then a list, which may be empty another time.
    pub is_list: bool,
}

/// One shape for all calls of a tool. A key is lost only if none of them has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PooledShape {
    /// Of `structuredContent`, or else of the first JSON in a text. Prose counts as a string.
    pub data: Shape,
    pub blocks: BTreeSet<String>,
}

impl Results {
    /// Each under today's spelling of its call. Otherwise a change could rename a tool and alter its
    /// result unnoticed.
    pub fn through(&self, table: &[Alias]) -> Self {
        let mut today = Self::default();
        for (call, shape) in &self.by_call {
            let respelled = call.through(table);
            if respelled == *call || !self.by_call.contains_key(&respelled) {
                today.by_call.insert(respelled, shape.clone());
            }
        }
        for (tool, shape) in &self.pooled {
            let chain = Chain::of(tool, table);
            // A row with `set` merges tools, so the old shape is that of one action among several.
            let is_merged = chain.rows.iter().any(|row| !row.set.is_empty());
            let keeps_name = is_merged || self.pooled.contains_key(chain.target);
            let name = if keeps_name { tool } else { chain.target };
            today.pooled.insert(name.to_owned(), shape.clone());
        }
        today
    }

    pub fn of_items(&self, is_wanted: impl Fn(&ItemId) -> bool) -> Self {
        let mut part = self.clone();
        part.by_call.retain(|call, _| is_wanted(&call.item));
        part.pooled
            .retain(|tool, _| is_wanted(&ItemId::new(Kind::Tool, tool)));
        part
    }

    /// What is known of each tool, in the form of release 1.2.
    pub fn all_pooled(&self) -> BTreeMap<String, PooledShape> {
        let mut all = self.pooled.clone();
        for (call, shape) in &self.by_call {
            if call.item.kind == Kind::Tool {
                all.entry(call.item.name.to_string())
                    .or_default()
                    .add(shape);
            }
        }
        all
    }
}

impl ResultShape {
    pub fn has_json(&self) -> bool {
        self.structured.is_some() || !self.texts.is_empty()
    }

    /// Such a result may say anything, an error too.
    pub fn is_prose(&self) -> bool {
        !self.has_json() && self.blocks.iter().all(|kind| kind == "text")
    }

    pub fn parts(&mut self) -> impl Iterator<Item = &mut Shape> {
        let in_texts = self.texts.iter_mut().map(|text| &mut text.shape);
        self.structured.iter_mut().chain(in_texts)
    }

    /// `maps` are pointers to the objects whose keys are data.
    pub fn with_maps(&self, maps: &[String]) -> Self {
        let mut with_maps = self.clone();
        for shape in with_maps.parts() {
            for pointer in maps {
                shape.make_map_at(&Vec::from_iter(json::segments(pointer)));
            }
        }
        with_maps
    }

    /// The shapes that its text blocks may have. An SDK wraps a list in one field of
    /// `structuredContent`, and gives the text the list itself, or one block for each item.
    pub fn shapes_in_text(&self) -> Vec<&Shape> {
        let mut shapes = Vec::from_iter(self.texts.iter().map(|text| &text.shape));
        if self.text_repeats_structured
            && let Some(structured) = &self.structured
        {
            shapes.push(structured);
            if structured.fields.len() == 1 {
                for wrapped in structured.fields.values() {
                    shapes.push(&wrapped.shape);
                    shapes.extend(wrapped.shape.items.as_deref());
                }
            }
        }
        shapes
    }

    pub fn keys(&self) -> BTreeSet<String> {
        let in_texts = self.texts.iter().map(|text| &text.shape);
        self.structured
            .iter()
            .chain(in_texts)
            .flat_map(Shape::keys)
            .collect()
    }
}

impl PooledShape {
    pub fn add(&mut self, result: &ResultShape) {
        self.blocks.extend(result.blocks.clone());
        let first_text = result.texts.first().map(|text| &text.shape);
        if let Some(data) = result.structured.as_ref().or(first_text) {
            self.data.merge(data.clone());
        } else if result.blocks.contains("text") {
            self.data.types.insert(JsonType::String);
        }
    }
}

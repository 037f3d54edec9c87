//! The shape of one result, with every key that it has.

use serde_json::Value;

use super::data;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::json_type::JsonType;
use crate::diff::are_of_one_kind;
use crate::model::results::{ResultShape, TextShape};
use crate::model::shape::{Field, Shape};

/// A schema nests twice as deep as its value, and must still fit in a snapshot.
const MAX_DEPTH: usize = 20;
/// An object with more keys is a map.
const MAX_FIELDS: usize = 1_000;
/// Further blocks count as more of the last kind.
const MAX_KINDS_OF_TEXT: usize = 20;

pub fn shape_of(result: &Value) -> ResultShape {
    let mut shape = ResultShape::default();
    for block in data::blocks(result) {
        // The contents of a resource have no type.
        let usual = if block["text"].is_string() {
            "text"
        } else {
            "blob"
        };
        shape
            .blocks
            .insert(block["type"].as_str().unwrap_or(usual).to_owned());
    }
    let in_texts = Vec::from_iter(data::texts(result).flat_map(data::all_json_in));
    for value in &in_texts {
        add_text(&mut shape.texts, shape_at(value, 0), true);
    }
    if let Some(structured) = structured_json(result) {
        shape.text_repeats_structured = repeats(&in_texts, &structured);
        shape.structured = Some(shape_at(&structured, 0));
    }
    shape
}

/// For a call that is sent several times. A key is lost only if none of its results has it.
pub fn merge(shape: &mut ResultShape, other: ResultShape) {
    if let Some(structured) = other.structured {
        shape.structured.get_or_insert_default().merge(structured);
    }
    shape.text_repeats_structured &= other.text_repeats_structured;
    shape.blocks.extend(other.blocks);
    for text in other.texts {
        add_text(&mut shape.texts, text.shape, text.is_list);
    }
}

/// `None` where `structuredContent` only wraps the prose of a text block.
fn structured_json(result: &Value) -> Option<Value> {
    let structured = &result["structuredContent"];
    if let Some(wrapped) = data::wrapped_json(structured) {
        return Some(wrapped);
    }
    // Any other key was chosen by the server's author.
    let wraps_prose = data::wrapped_text(structured).is_some_and(|prose| {
        structured["result"] == prose && data::texts(result).any(|text| text == prose)
    });
    (!structured.is_null() && !wraps_prose).then(|| structured.clone())
}

fn repeats(in_texts: &[Value], structured: &Value) -> bool {
    let mut members = json::members(structured).map(|(_, member)| member);
    let wrapped = match (members.next(), members.next()) {
        (Some(only), None) => only,
        _ => structured,
    };
    if let [only] = in_texts
        && (json::equal(only, structured) || json::equal(only, wrapped))
    {
        return true;
    }
    wrapped.as_array().is_some_and(|items| {
        items.len() == in_texts.len()
            && items
                .iter()
                .zip(in_texts)
                .all(|(item, text)| json::equal(item, text))
    })
}

/// `makes_list` says whether a second block of a kind shows that it comes as a list.
fn add_text(texts: &mut Vec<TextShape>, shape: Shape, makes_list: bool) {
    let mut kinds = texts.iter();
    let mut position =
        kinds.position(|text| are_of_one_kind(BeforeAfter::new(&text.shape, &shape)));
    if position.is_none() && texts.len() == MAX_KINDS_OF_TEXT {
        position = Some(texts.len() - 1);
    }
    let Some(position) = position else {
        return texts.push(TextShape {
            shape,
            is_list: false,
        });
    };
    texts[position].shape.merge(shape);
    texts[position].is_list |= makes_list;
    limit_fields(&mut texts[position].shape);
}

fn shape_at(value: &Value, depth: usize) -> Shape {
    let mut shape = Shape {
        types: [JsonType::of(value)].into(),
        ..Shape::default()
    };
    if depth == MAX_DEPTH {
        return shape;
    }
    for item in json::items(value) {
        let items = shape.items.get_or_insert_default();
        items.merge(shape_at(item, depth + 1));
        limit_fields(items);
    }
    for (key, member) in json::members(value) {
        let field = Field {
            shape: shape_at(member, depth + 1),
            is_in_every_sample: true,
        };
        shape.fields.insert(key.clone(), field);
        limit_fields(&mut shape);
    }
    shape
}

fn limit_fields(shape: &mut Shape) {
    if shape.fields.len() > MAX_FIELDS || shape.entries.is_some() {
        shape.make_map();
    }
}

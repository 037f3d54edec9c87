//! The section of a snapshot that holds the recorded shapes.
//!
//! Under the name of a tool or the URI of a resource stands a list, with an entry for each call.
//! Release 1.2 wrote one JSON Schema there.

use serde_json::{Map, Value, json};

use crate::base::json;
use crate::model::item::{ItemId, Kind};
use crate::model::probe::Call;
use crate::model::results::{PooledShape, ResultShape, Results, TextShape};
use crate::model::shape::Shape;

pub const SECTION: &str = "results";
const POOLED_BLOCKS: &str = "x-content";
const IS_LIST: &str = "x-repeats";
const AS_STRUCTURED: &str = "as structuredContent";
const READ_RESOURCE: &str = "resources/read";

/// Whether a section is one of ours, and no key of the file's own by that name.
pub fn is_section(section: &Value) -> bool {
    let is_entry = |entry: &Value| entry.is_object() || json::items(entry).any(is_call);
    section.is_object() && json::members(section).all(|(_, entry)| is_entry(entry))
}

fn is_call(entry: &Value) -> bool {
    entry["arguments"].is_object() || entry["method"] == READ_RESOURCE
}

pub fn read(section: &Value, results: &mut Results) {
    for (name, recorded) in json::members(section) {
        if recorded.is_object() {
            let shape = PooledShape {
                data: Shape::from_schema(recorded),
                blocks: json::items(&recorded[POOLED_BLOCKS])
                    .map(json::as_text)
                    .collect(),
            };
            results.pooled.insert(name.clone(), shape);
        }
        for entry in json::items(recorded).filter(|entry| is_call(entry)) {
            let call = if entry["method"] == READ_RESOURCE {
                Call::new(ItemId::new(Kind::Resource, name), json!({}))
            } else {
                Call::new(ItemId::new(Kind::Tool, name), entry["arguments"].clone())
            };
            results.by_call.insert(call, read_shape(entry));
        }
    }
}

fn read_shape(entry: &Value) -> ResultShape {
    let text_shape = |schema: &Value| TextShape {
        shape: Shape::from_schema(schema),
        is_list: schema[IS_LIST] == true,
    };
    ResultShape {
        structured: entry.get("structuredContent").map(Shape::from_schema),
        texts: json::items(&entry["text"]).map(text_shape).collect(),
        text_repeats_structured: entry["text"] == AS_STRUCTURED,
        blocks: json::items(&entry["blocks"]).map(json::as_text).collect(),
    }
}

pub fn write(results: &Results) -> Value {
    let mut section = Map::new();
    for (call, shape) in &results.by_call {
        let calls = section.entry(&*call.item.name).or_insert(json!([]));
        if let Some(calls) = calls.as_array_mut() {
            calls.push(write_call(call, shape));
        }
    }
    for (tool, shape) in &results.pooled {
        let mut schema = shape.data.to_schema();
        if !shape.blocks.is_empty() {
            schema[POOLED_BLOCKS] = json!(shape.blocks);
        }
        section.entry(tool).or_insert(schema);
    }
    section.sort_keys();
    section.into()
}

fn write_call(call: &Call, shape: &ResultShape) -> Value {
    let mut entry = if call.item.kind == Kind::Resource {
        json!({"method": READ_RESOURCE})
    } else {
        json!({"arguments": call.arguments})
    };
    entry["blocks"] = json!(shape.blocks);
    if let Some(structured) = &shape.structured {
        entry["structuredContent"] = structured.to_schema();
    }
    let mut texts = Vec::new();
    for text in &shape.texts {
        let mut schema = text.shape.to_schema();
        if text.is_list {
            schema[IS_LIST] = true.into();
        }
        texts.push(schema);
    }
    if shape.text_repeats_structured {
        entry["text"] = AS_STRUCTURED.into();
    } else if !texts.is_empty() {
        entry["text"] = texts.into();
    }
    entry
}

/// Adds the calls of one tool that only `theirs` has. Returns whether the two agree on the others.
pub fn merge(ours: &mut Value, theirs: &Value) -> bool {
    let (Some(own_calls), Some(their_calls)) = (ours.as_array_mut(), theirs.as_array()) else {
        return ours == theirs;
    };
    let mut agree = true;
    for call in their_calls {
        match own_calls
            .iter()
            .find(|own| own["arguments"] == call["arguments"])
        {
            Some(own) => agree &= own == call,
            None => own_calls.push(call.clone()),
        }
    }
    agree
}

//! The changes to a prompt's arguments, which compare as a closed object of strings.

use foldhash::HashMap;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::change::Change;
use super::tools::schema_change;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::similarity::Renaming;
use crate::model::deprecation::Deprecation;
use crate::model::item::Item;
use crate::schema::{self, Allowance, Flow, SchemaEdit, Step};

pub fn compare(prompts: BeforeAfter<&Item>, renaming: &Renaming) -> Vec<Change> {
    let schemas = prompts.map(schema_of);
    let comparison = schema::compare(
        &schemas.before,
        &schemas.after,
        Flow::Input,
        renaming,
        Allowance::Ordinary,
    );
    let names = prompts.after.definition.arguments().iter().map(name_of);
    let positions: HashMap<&str, usize> = names.zip(0..).collect();

    let mut changes = Vec::new();
    for (difference, effect) in comparison.differences {
        let name_at_head = match &difference.edit {
            SchemaEdit::FieldRenamed { to } => Some(to.as_str()),
            _ => Step::names(&difference.new_route).next(),
        };
        let pointer = match name_at_head.and_then(|name| positions.get(name)) {
            Some(position) => format!("/arguments/{position}"),
            None => "/arguments".to_owned(),
        };
        changes.push(schema_change(
            prompts,
            &pointer,
            Flow::Input,
            difference,
            effect,
        ));
    }
    changes
}

fn name_of(argument: &Value) -> &str {
    argument["name"].as_str().unwrap_or_default()
}

fn schema_of(prompt: &Item) -> Value {
    let mut properties = Map::new();
    let mut required = IndexSet::new();
    for argument in prompt.definition.arguments() {
        let mut property = json!({});
        for (key, value) in json::members(argument) {
            let describes = ["title", "description", "_meta"].contains(&key.as_str());
            if !value.is_null() && (describes || Deprecation::reads(key)) {
                property[key] = value.clone();
            }
        }
        property["type"] = "string".into();
        properties.insert(name_of(argument).to_owned(), property);
        if !argument["required"].is_null() && argument["required"] != false {
            required.insert(name_of(argument));
        }
    }
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

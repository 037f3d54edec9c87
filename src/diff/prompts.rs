//! The changes to a prompt's arguments, which compare as a closed object of strings.

use serde_json::{Map, Value, json};

use super::change::Change;
use super::tools::of_schema;
use crate::base::similarity::Renaming;
use crate::model::item::Item;
use crate::schema::{self, Allowance, Flow, Step};

pub fn compare(pair: [&Item; 2], renaming: &Renaming) -> Vec<Change> {
    let [old, new] = pair.map(schema_of);
    let positions: foldhash::HashMap<_, _> = pair[1]
        .definition
        .arguments()
        .iter()
        .map(|it| it["name"].as_str())
        .zip(0..)
        .collect();
    let differences =
        schema::compare(&old, &new, Flow::Input, renaming, Allowance::Ordinary).differences;
    let change = |(difference, effect): (schema::Difference, _)| {
        let name = if let schema::SchemaEdit::FieldRenamed { to } = &difference.edit {
            Some(&**to)
        } else {
            Step::names(&difference.new_route).next()
        };
        let pointer = positions
            .get(&name)
            .map_or("/arguments".into(), |index: &usize| {
                format!("/arguments/{index}")
            });
        of_schema(pair, &pointer, Flow::Input, &difference, effect)
    };
    differences.into_iter().map(change).collect()
}

fn schema_of(prompt: &Item) -> Value {
    let arguments = prompt.definition.arguments();
    let property = |argument: &Value| {
        let said =
            ["title", "description", "deprecated", "_meta"].map(|key| (key, argument[key].clone()));
        let schema = said
            .into_iter()
            .filter(|(_, it)| !it.is_null())
            .chain([("type", "string".into())]);
        (
            argument["name"].as_str().unwrap_or_default().to_owned(),
            schema.collect(),
        )
    };
    let is_required =
        |argument: &&Value| !argument["required"].is_null() && argument["required"] != false;
    let required: indexmap::IndexSet<&Value> = arguments
        .iter()
        .filter(is_required)
        .map(|it| &it["name"])
        .collect();
    let properties: Map<String, Value> = arguments.iter().map(property).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

//! A stand-in for a model that picks the tool whose words best match the user's. It sees only the request.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::conversation::{CONTEXT, Message, Reply, Request, ToolCall};
use crate::base::similarity::terms;
use crate::model::definition::Definition;

pub fn reply(request: &Request<'_>) -> Reply {
    let Some(Message::User(text)) = request.messages.last() else {
        return Reply {
            text: "Done.".into(),
            ..Reply::default()
        };
    };
    let Some(tool) = choose(text, request.tools) else {
        return Reply {
            text: "No tool fits that.".into(),
            ..Reply::default()
        };
    };
    let context = request
        .system
        .rsplit_once(CONTEXT)
        .and_then(|(_, it)| serde_json::from_str(it).ok())
        .unwrap_or(Value::Null);
    let id = format!("mock_{}", request.messages.len());
    Reply {
        calls: vec![ToolCall {
            id,
            name: tool.name().to_owned(),
            arguments: fill(tool.input(), text, &context, 0),
        }],
        ..Reply::default()
    }
}

/// Rare words weigh more than common ones, and a word in the name twice what it does in the description.
fn choose<'t>(text: &str, tools: &'t [Definition]) -> Option<&'t Definition> {
    let asked = terms(text);
    let offered: Vec<[BTreeSet<String>; 2]> = tools
        .iter()
        .map(|tool| [terms(tool.name()), terms(tool.description())])
        .collect();
    let rarity = |term: &String| {
        let holders = offered
            .iter()
            .filter(|parts| parts.iter().any(|part| part.contains(term)))
            .count();
        (1.0 + tools.len() as f64 / holders.max(1) as f64).ln()
    };
    let weights: Vec<(&String, f64)> = asked.iter().map(|term| (term, rarity(term))).collect();
    let score = |[name, description]: &[BTreeSet<String>; 2]| -> f64 {
        weights
            .iter()
            .map(|(term, weight)| {
                weight
                    * f64::from(
                        2 * u8::from(name.contains(*term)) + u8::from(description.contains(*term)),
                    )
            })
            .sum()
    };
    let scored = offered
        .iter()
        .map(score)
        .zip(tools)
        .filter(|(score, _)| *score > 0.0);
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.1.name().cmp(a.1.name())))
        .map(|(_, tool)| tool)
}

/// Takes values from the context by name, from listed values that the user said, and from the first number.
fn fill(schema: &Value, text: &str, context: &Value, depth: usize) -> Value {
    let lowered = text.to_lowercase();
    let mut arguments = Map::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let listed = field["enum"].as_array().into_iter().flatten();
        let said = listed.clone().find(|value| {
            value
                .as_str()
                .is_some_and(|it| lowered.contains(&it.to_lowercase()))
        });
        let number = || {
            text.split_whitespace()
                .find_map(|word| word.parse::<u64>().ok())
                .filter(|_| field["type"] == "integer")
        };
        let found = context
            .get(name)
            .or(said)
            .cloned()
            .or_else(|| number().map(Value::from));
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&name.as_str().into()));
        let invented = || match (
            field.get("default").or(listed.clone().next()),
            field["type"].as_str(),
        ) {
            (Some(value), _) => value.clone(),
            (_, Some("integer" | "number")) => field.get("minimum").cloned().unwrap_or(1.into()),
            (_, Some("boolean")) => true.into(),
            (_, Some("object")) if depth < 4 => fill(field, text, context, depth + 1),
            (_, Some("array")) if field["items"]["type"] == "object" && depth < 4 => {
                json!([fill(&field["items"], text, context, depth + 1)])
            }
            (_, Some("array")) => json!([]),
            _ => text.into(),
        };
        arguments.extend(
            found
                .or_else(|| is_required.then(invented))
                .map(|value| (name.clone(), value)),
        );
    }
    arguments.into()
}

use serde_json::Value;

use crate::base::json;
use crate::base::sentence::{named, sentence};
use crate::base::text::nearest;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{COMBINATORS, Schema, Subject, Subschema};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "unknown-required",
    name: "unknown-required",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "`required` names only properties that exist.",
        detail: "A model is told to send a key, and nothing about its value. It is usually left over from a rename.",
        bad: r#"{"properties": {"q": {"type": "string"}}, "required": ["query"]}"#,
        good: r#"{"properties": {"q": {"type": "string"}}, "required": ["q"]}"#,
    },
    check: Check::Tool(check),
};

/// Under these, `required` speaks of properties that a schema further out declares.
const BRANCHES: [&str; 9] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
];

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for schema in subject.schemas() {
        for part in &schema.parts {
            problems.extend(unknown_keys(schema, part));
        }
    }
    problems
}

fn unknown_keys<'s>(schema: &Schema<'s>, part: &Subschema<'s>) -> Vec<Problem> {
    let is_complete = part.keyword.is_empty()
        || (part.schema["properties"].is_object() && !BRANCHES.contains(&part.keyword));
    let required = &part.schema["required"];
    if !is_complete || !required.is_array() {
        return Vec::new();
    }
    let objects = schema.in_place(part.schema, &COMBINATORS);
    if objects.iter().any(|it| {
        it["patternProperties"].is_object()
            || it["additionalProperties"]
                .as_object()
                .is_some_and(|it| !it.is_empty())
    }) {
        return Vec::new();
    }
    let declared = || {
        objects
            .iter()
            .filter_map(|object| object["properties"].as_object())
    };
    let problem = |(index, key): (usize, &Value)| {
        let key = key
            .as_str()
            .filter(|key| !declared().any(|properties| properties.contains_key(*key)))?;
        let similar = nearest(
            key,
            declared()
                .flat_map(|properties| properties.keys())
                .take(200)
                .map(String::as_str),
        );
        let help = similar.map_or(
            sentence!["Declare it, or take it out of ", named("required")],
            |it| sentence!["Did you mean ", named(it), "?"],
        );
        let message = sentence![
            part.label.clone().capitalized(),
            " requires ",
            named(key),
            ", which is not one of its properties"
        ];
        Some(Problem::new(
            format!("{}/{index}", part.at("required")),
            message,
            help,
        ))
    };
    json::items(required)
        .enumerate()
        .filter_map(problem)
        .collect()
}

use serde_json::Value;

use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "accepts-nothing",
    name: "accepts-nothing",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "Some value satisfies each schema.",
        detail: "Contradictory keywords make every call that uses the field fail. `false` and `{\"not\": {}}` say \
            so on purpose, and are left alone.",
        bad: r#"{"type": "integer", "minimum": 10, "maximum": 5}"#,
        good: r#"{"type": "integer", "minimum": 5, "maximum": 10}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    for schema in subject.schemas() {
        // Innermost first: a schema that is empty because of its part has nothing to add.
        for part in schema
            .parts
            .iter()
            .rev()
            .filter(|part| !part.is_test && may_be_a_mistake(part.schema))
        {
            let is_explained = || {
                problems
                    .last()
                    .is_some_and(|inner| inner.pointer.starts_with(&format!("{}/", part.pointer)))
            };
            if schema.inspector().accepts_nothing(part.schema) && !is_explained() {
                let message =
                    sentence![part.label.clone().capitalized(), " accepts no value at all"];
                problems.push(Problem::new(
                    &part.pointer,
                    message,
                    "Look for bounds, types or required keys that contradict each other",
                ));
            }
        }
    }
    problems
}

fn may_be_a_mistake(schema: &Value) -> bool {
    let is_deliberate =
        schema["not"] == true || schema["not"].as_object().is_some_and(|not| not.is_empty());
    let is_harmless =
        |key: &String| ["type", "description", "title", "default", "items"].contains(&key.as_str());
    let is_plain = schema
        .as_object()
        .is_some_and(|keys| keys.keys().all(is_harmless));
    !is_plain && !is_deliberate && schema.get("$ref").is_none()
}

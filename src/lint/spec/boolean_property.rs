use crate::base::json::{self, child_pointer};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "boolean-property",
    name: "boolean-property",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "A property directly under the root has an object as its schema.",
        detail: "`true` and `false` are valid JSON Schema, but the official TypeScript SDK rejects the whole tool \
            list for one. Deeper in, it accepts them.",
        bad: r#""properties": {"extras": true}"#,
        good: r#""properties": {"extras": {"type": "object"}}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for schema in subject.schemas() {
        for (name, value) in
            json::members(&schema.root["properties"]).filter(|(_, it)| it.is_boolean())
        {
            let message = sentence![
                "The schema of ",
                named(name),
                " is ",
                value.to_string(),
                ". Clients on the TypeScript SDK reject the whole tool list"
            ];
            let help = if *value == true {
                "Give it a schema with a type. Where that would break callers, {} narrows nothing"
            } else {
                "Leave the property out"
            };
            problems.push(Problem::new(
                child_pointer(&format!("{}/properties", schema.pointer), name),
                message,
                help,
            ));
        }
    }
    problems
}

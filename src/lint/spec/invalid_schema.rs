use serde_json::Value;

use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::referee;

pub static RULE: Rule = Rule {
    id: "invalid-schema",
    name: "invalid-schema",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "A schema is valid JSON Schema.",
        detail: "Each schema is checked against the metaschema of the dialect that it declares, or 2020-12. Clients \
            and providers that validate tool definitions refuse an invalid one.",
        bad: r#"{"type": "int", "required": true}"#,
        good: r#"{"type": "integer"}"#,
    },
    check: Check::Tool(check),
};

const SHOWN: usize = 20;

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for schema in subject.schemas() {
        for (pointer, cause) in referee::metaschema_errors(schema.root)
            .into_iter()
            .take(SHOWN)
        {
            let is_tuple = pointer.ends_with("/items")
                && schema.root.pointer(&pointer).is_some_and(Value::is_array);
            let help = if is_tuple {
                sentence![
                    "Use one ",
                    named("items"),
                    " schema with a fixed length, or an object with named fields"
                ]
            } else {
                sentence!["Correct the keyword, or the code that generates it"]
            };
            problems.push(Problem::new(
                format!("{}{pointer}", schema.pointer),
                format!("Not valid JSON Schema: {cause}"),
                help,
            ));
        }
    }
    problems
}

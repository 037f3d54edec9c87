use crate::base::json;
use crate::base::sentence::{sentence, shown};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "invalid-default",
    name: "invalid-default",
    group: Group::Spec,
    level: Level::Warning,
    explanation: Explanation {
        summary: "A schema accepts its own default and examples.",
        detail: "Models copy them into calls. `\"default\": null` is left alone, since pydantic writes it for any \
            optional argument.",
        bad: r#"{"type": "integer", "minimum": 1, "default": 0}"#,
        good: r#"{"type": "integer", "minimum": 1, "default": 10}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for schema in subject.schemas() {
        for part in &schema.parts {
            let mut values = vec![("default", part.at("default"), &part.schema["default"])];
            for (index, value) in json::items(&part.schema["examples"]).enumerate() {
                let pointer = format!("{}/{index}", part.at("examples"));
                values.push(("example", pointer, value));
            }
            for (noun, pointer, value) in values {
                if !value.is_null() && schema.inspector().rejects(part.schema, value) {
                    let message = sentence![
                        part.label.clone().capitalized(),
                        " rejects its own ",
                        noun,
                        " ",
                        shown(value, 60)
                    ];
                    problems.push(Problem::new(
                        pointer,
                        message,
                        format!("Correct the {noun}, or widen the schema"),
                    ));
                }
            }
        }
    }
    problems
}

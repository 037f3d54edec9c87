use super::reaction::rejected_by;
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "boolean-bound",
    name: "boolean-bound",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "`exclusiveMinimum` and `exclusiveMaximum` are numbers.",
        detail: "The boolean form comes from draft-04 and OpenAPI 3.0. Anthropic requires 2020-12 and rejects the \
            request.",
        bad: r#"{"minimum": 0, "exclusiveMinimum": true}"#,
        good: r#"{"type": "integer", "minimum": 1}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Anthropic]) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        for keyword in ["exclusiveMinimum", "exclusiveMaximum"] {
            if part.schema[keyword].is_boolean() {
                let message = sentence!["The ", keyword, " of ", &part.label, " is a boolean"];
                let help = "Drop it, and make the inclusive bound say the same";
                problems.push(clients.problem(part.at(keyword), message, help));
            }
        }
    }
    problems
}

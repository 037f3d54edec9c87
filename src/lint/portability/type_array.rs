use super::reaction::rejected_by;
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "type-array",
    name: "type-array",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "`type` in the input schema is one name, not a list.",
        detail: "Gemini's `parameters` field takes a single type and rejects the request.",
        bad: r#"{"type": ["string", "null"]}"#,
        good: r#"{"type": "string"}, left out of "required""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Gemini]) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        if part.schema["type"].is_array() {
            let message = sentence!["The type of ", &part.label, " is a list"];
            problems.push(clients.problem(part.at("type"), message, "Use one type, or anyOf"));
        }
    }
    problems
}

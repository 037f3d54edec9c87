use super::reaction::{Reaction, affected};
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
    let Some(clients) = affected(subject.server, &[(Client::Gemini, Reaction::Rejects)]) else {
        return Vec::new();
    };
    let lists = subject
        .input
        .parts
        .iter()
        .filter(|part| part.schema["type"].is_array());
    lists
        .map(|part| {
            clients.problem(
                part.at("type"),
                sentence!["The type of ", &part.label, " is a list"],
                "Use one type, or anyOf",
            )
        })
        .collect()
}

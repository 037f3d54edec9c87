use super::reaction::rejected_by;
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "type-beside-any-of",
    name: "type-beside-any-of",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "No schema has both `type` and `anyOf`.",
        detail: "Kimi rejects the whole request for it, at any depth.",
        bad: r#"{"type": "string", "anyOf": [{"format": "date"}, {"format": "time"}]}"#,
        good: r#"{"anyOf": [{"type": "string", "format": "date"}, {"type": "string", "format": "time"}]}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Kimi]) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        // At the root, `root-combinator` reports it.
        let is_root = std::ptr::eq(part.schema, subject.input.root);
        if !is_root && part.schema.get("type").is_some() && part.schema.get("anyOf").is_some() {
            problems.push(clients.problem(
                part.at("type"),
                sentence!["There is a type beside anyOf in ", &part.label],
                "Move the type into each branch",
            ));
        }
    }
    problems
}

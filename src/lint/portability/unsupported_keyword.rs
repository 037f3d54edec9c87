use super::reaction::{Reaction, affected};
use crate::base::json::member;
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "unsupported-keyword",
    name: "unsupported-keyword",
    group: Group::Portability,
    level: Level::Warning,
    explanation: Explanation {
        summary: "The input schema has no keyword that Gemini's `parameters` field lacks.",
        detail: "Those are `const`, `exclusiveMinimum`, `exclusiveMaximum`, `propertyNames` and `deprecated`. Many \
            clients strip them, so it is a warning.",
        bad: r#"{"type": "integer", "exclusiveMinimum": 0}"#,
        good: r#"{"type": "integer", "minimum": 1}"#,
    },
    check: Check::Tool(check),
};

const KEYWORDS: [(&str, &str); 5] = [
    ("const", "Use an enum of one string"),
    ("exclusiveMinimum", "Use minimum"),
    ("exclusiveMaximum", "Use maximum"),
    ("propertyNames", "Say it in the description"),
    (
        "deprecated",
        "Start the description with \"Deprecated:\" instead",
    ),
];

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let reaction = Reaction::Mangles("Gemini rejects the request unless the client strips it");
    let Some(clients) = affected(subject.server, &[(Client::Gemini, reaction)]) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        for (keyword, help) in KEYWORDS {
            if member(part.schema, keyword).is_some() {
                let message = sentence!["The schema of ", &part.label, " has ", keyword];
                problems.push(clients.problem(part.at(keyword), message, help));
            }
        }
    }
    problems
}

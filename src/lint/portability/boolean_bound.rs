use super::reaction::{Reaction, affected};
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Subject, Subschema};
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
    let Some(clients) = affected(subject.server, &[(Client::Anthropic, Reaction::Rejects)]) else {
        return Vec::new();
    };
    let bounds =
        subject.input.parts.iter().flat_map(|part| {
            ["exclusiveMinimum", "exclusiveMaximum"].map(|keyword| (part, keyword))
        });
    let problem = |(part, keyword): (&Subschema<'_>, &str)| {
        clients.problem(
            part.at(keyword),
            sentence!["The ", keyword, " of ", &part.label, " is a boolean"],
            "Drop it, and make the inclusive bound say the same",
        )
    };
    bounds
        .filter(|(part, keyword)| part.schema[keyword].is_boolean())
        .map(problem)
        .collect()
}

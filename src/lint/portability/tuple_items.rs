use super::reaction::{Reaction, affected};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "tuple-items",
    name: "tuple-items",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "`items` in the input schema is never a list.",
        detail: "That is draft-07's way to write a tuple. Anthropic requires 2020-12 whatever `$schema` says, and \
            ChatGPT and Gemini refuse it too.",
        bad: r#"{"type": "array", "items": [{"type": "number"}, {"type": "number"}]}"#,
        good: r#"{"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = affected(
        subject.server,
        &[
            (Client::Anthropic, Reaction::Rejects),
            (Client::Openai, Reaction::Rejects),
            (Client::Gemini, Reaction::Rejects),
        ],
    ) else {
        return Vec::new();
    };
    let tuples = subject
        .input
        .parts
        .iter()
        .filter(|part| part.schema["items"].is_array());
    let help = sentence![
        "Use one ",
        named("items"),
        " schema with a fixed length, or an object with named fields"
    ];
    tuples
        .map(|part| {
            clients.problem(
                part.at("items"),
                sentence![
                    "The tuple in ",
                    &part.label,
                    " has a list as ",
                    named("items")
                ],
                &help,
            )
        })
        .collect()
}

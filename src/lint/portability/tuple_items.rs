use super::reaction::rejected_by;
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
    let rejecting = [Client::Anthropic, Client::Openai, Client::Gemini];
    let Some(clients) = rejected_by(subject.server, &rejecting) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        if part.schema["items"].is_array() {
            let message = sentence![
                "The tuple in ",
                &part.label,
                " has a list as ",
                named("items")
            ];
            let help = sentence![
                "Use one ",
                named("items"),
                " schema with a fixed length, or an object with named fields"
            ];
            problems.push(clients.problem(part.at("items"), message, help));
        }
    }
    problems
}

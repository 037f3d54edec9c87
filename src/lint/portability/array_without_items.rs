use super::reaction::{Reaction, affected};
use crate::base::sentence::{code, named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Subject, Subschema};
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "array-without-items",
    name: "array-without-items",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "Every array in the input schema has `items`.",
        detail: "OpenAI, Gemini and VS Code reject a request without it. A tuple with only `prefixItems` is a warning: \
            pydantic writes that by default.",
        bad: r#"{"type": "array"}"#,
        good: r#"{"type": "array", "items": {"type": "string"}}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = affected(
        subject.server,
        &[
            (Client::Openai, Reaction::Rejects),
            (Client::Gemini, Reaction::Rejects),
            (Client::Vscode, Reaction::Rejects),
        ],
    ) else {
        return Vec::new();
    };
    let lacks_items = |part: &&Subschema<'_>| {
        part.declares(Kinds::ARRAY) && part.schema.get("items").is_none() && !part.is_test
    };
    let problem = |part: &Subschema<'_>| {
        let problem = clients.problem(
            &part.pointer,
            sentence!["The array in ", &part.label, " has no ", named("items")],
            sentence![
                "Add ",
                named("items"),
                " with their type. Where that would break callers, ",
                code(r#""items": {}"#),
                " narrows nothing"
            ],
        );
        if part.schema.get("prefixItems").is_some() {
            problem.at_level(Level::Warning)
        } else {
            problem
        }
    };
    subject
        .input
        .parts
        .iter()
        .filter(lacks_items)
        .map(problem)
        .collect()
}

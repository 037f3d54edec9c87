use super::reaction::rejected_by;
use crate::base::sentence::{code, named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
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
    let rejecting = [Client::Openai, Client::Gemini, Client::Vscode];
    let Some(clients) = rejected_by(subject.server, &rejecting) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        if part.declares(Kinds::ARRAY) && part.schema.get("items").is_none() && !part.is_test {
            let message = sentence!["The array in ", &part.label, " has no ", named("items")];
            let help = sentence![
                "Add ",
                named("items"),
                " with their type. Where that would break callers, ",
                code(r#""items": {}"#),
                " narrows nothing"
            ];
            let problem = clients.problem(&part.pointer, message, help);
            problems.push(problem.warning_if(part.schema.get("prefixItems").is_some()));
        }
    }
    problems
}

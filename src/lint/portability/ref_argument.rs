use super::reaction::{Reaction, affected};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, Subject};
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "ref-argument",
    name: "ref-argument",
    group: Group::Portability,
    level: Level::Warning,
    explanation: Explanation {
        summary: "An argument's schema is written in place, not behind `$ref`.",
        detail: "Claude Code has sent such objects as strings. Gemini rejects a `$ref` beside other keywords than \
            `description` and `default`. pydantic writes references by default, so for Claude Code this is \
            only a warning.",
        bad: r##""address": {"$ref": "#/$defs/Address"}"##,
        good: r#""address": {"type": "object", "properties": {...}}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let problem = |argument: &Argument<'_>| {
        let keywords = argument
            .schemas
            .first()?
            .as_object()
            .filter(|keywords| keywords.contains_key("$ref"))?;
        let as_string = (
            Client::Anthropic,
            Reaction::Mangles("Claude Code (Anthropic) may send the object as a string"),
        );
        let has_siblings = keywords
            .keys()
            .any(|keyword| !["$ref", "description", "default"].contains(&keyword.as_str()));
        let mut reactions = Vec::new();
        if argument.declares(Kinds::OBJECT) {
            reactions.push(as_string);
        }
        if has_siblings {
            reactions.push((Client::Gemini, Reaction::Rejects));
        }
        let clients = affected(subject.server, &reactions)?;
        Some(clients.problem(
            format!("{}/$ref", argument.pointer),
            sentence![named(argument.name), " is declared through $ref"],
            "Inline the definition",
        ))
    };
    subject.arguments.iter().filter_map(problem).collect()
}

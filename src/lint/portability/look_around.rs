use super::reaction::{Reaction, affected};
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::lint::vocabulary::pattern_syntax;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "look-around",
    name: "look-around",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "No pattern in the input schema looks ahead or behind.",
        detail: "OpenAI and Azure reject the request. zod wrote such a pattern for `email` from 4.0 to 4.5.",
        bad: r#""pattern": "^(?!-)[a-z-]+$""#,
        good: r#""pattern": "^[a-z][a-z-]*$""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = affected(subject.server, &[(Client::Openai, Reaction::Rejects)]) else {
        return Vec::new();
    };
    let has_one = |pattern: &str| {
        pattern_syntax(pattern).any(|(rest, in_class)| {
            !in_class
                && ["(?=", "(?!", "(?<=", "(?<!"]
                    .iter()
                    .any(|it| rest.starts_with(it))
        })
    };
    let found = subject
        .input
        .patterns()
        .filter(|(.., pattern)| has_one(pattern));
    found
        .map(|(part, pointer, _)| {
            clients.problem(
                pointer,
                sentence!["The pattern of ", &part.label, " has a look-around"],
                "Rewrite it without one, or check it in the server. If zod wrote it, upgrade zod",
            )
        })
        .collect()
}

use super::reaction::{Reaction, affected};
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::lint::vocabulary::pattern_syntax;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "unicode-property",
    name: "unicode-property",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "No pattern in the input schema uses a Unicode property.",
        detail: "OpenAI rejects a request with `\\p{...}` or `\\P{...}` in a pattern.",
        bad: r#""pattern": "^\\p{L}+$""#,
        good: r#""Letters only" in the description, and a check in the server"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = affected(subject.server, &[(Client::Openai, Reaction::Rejects)]) else {
        return Vec::new();
    };
    let has_one = |pattern: &str| {
        pattern_syntax(pattern)
            .any(|(rest, _)| rest.starts_with(r"\p{") || rest.starts_with(r"\P{"))
    };
    let found = subject
        .input
        .patterns()
        .filter(|(.., pattern)| has_one(pattern));
    found
        .map(|(part, pointer, _)| {
            clients.problem(
                pointer,
                sentence!["The pattern of ", &part.label, " has a Unicode property"],
                "Say it in the description, and check it in the server",
            )
        })
        .collect()
}

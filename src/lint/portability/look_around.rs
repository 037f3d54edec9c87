use super::reaction::rejected_by;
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

const OPENINGS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Openai]) else {
        return Vec::new();
    };
    let looks_around = |(rest, in_class): (&str, bool)| {
        !in_class && OPENINGS.iter().any(|it| rest.starts_with(it))
    };
    let mut problems = Vec::new();
    for (part, pointer, pattern) in subject.input.patterns() {
        if pattern_syntax(pattern).any(looks_around) {
            let message = sentence!["The pattern of ", &part.label, " has a look-around"];
            let help =
                "Rewrite it without one, or check it in the server. If zod wrote it, upgrade zod";
            problems.push(clients.problem(pointer, message, help));
        }
    }
    problems
}

use super::reaction::rejected_by;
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
    let Some(clients) = rejected_by(subject.server, &[Client::Openai]) else {
        return Vec::new();
    };
    let is_property = |rest: &str| rest.starts_with(r"\p{") || rest.starts_with(r"\P{");
    let mut problems = Vec::new();
    for (part, pointer, pattern) in subject.input.patterns() {
        if pattern_syntax(pattern).any(|(rest, _)| is_property(rest)) {
            let message = sentence!["The pattern of ", &part.label, " has a Unicode property"];
            let help = "Say it in the description, and check it in the server";
            problems.push(clients.problem(pointer, message, help));
        }
    }
    problems
}

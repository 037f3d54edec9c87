use super::reaction::rejected_by;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "leading-digit",
    name: "leading-digit",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "A name does not start with a digit.",
        detail: "Gemini rejects the request.",
        bad: r#""3d_render""#,
        good: r#""render_3d""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let name = subject.tool.name();
    if name.starts_with(|first: char| first.is_ascii_digit())
        && let Some(clients) = rejected_by(subject.server, &[Client::Gemini])
    {
        let message = "The name starts with a digit";
        let help = "Start it with a verb";
        return vec![clients.problem("/name", message, help)];
    }
    Vec::new()
}

use super::reaction::rejected_by;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "empty-description",
    name: "empty-description",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "A tool has a description.",
        detail: "Bedrock rejects a request with an empty one.",
        bad: r#""description": """#,
        good: r#""description": "Lists the drinks on the menu.""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    if subject.tool.description().is_empty()
        && let Some(clients) = rejected_by(subject.server, &[Client::Bedrock])
    {
        let message = "The description is empty";
        let help = "Say what the tool does";
        return vec![clients.problem("/description", message, help)];
    }
    Vec::new()
}

use super::reaction::rejected_by;
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "name-characters",
    name: "name-characters",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "A name has only ASCII letters, digits, `_` and `-`.",
        detail: "MCP allows a dot, but Anthropic, OpenAI and Bedrock reject a request with a dot, a slash or any other \
            character in a tool's name.",
        bad: r#""orders.list""#,
        good: r#""list_orders""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let is_forbidden = |it: &char| !it.is_ascii_alphanumeric() && !"_-".contains(*it);
    let rejecting = [Client::Anthropic, Client::Openai, Client::Bedrock];
    if let Some(forbidden) = subject.tool.name().chars().find(is_forbidden)
        && let Some(clients) = rejected_by(subject.server, &rejecting)
    {
        let message = sentence!["The name has ", named(&forbidden.to_string())];
        let help = "Use an underscore instead";
        return vec![clients.problem("/name", message, help)];
    }
    Vec::new()
}

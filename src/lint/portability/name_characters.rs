use super::reaction::{Reaction, affected};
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
    let forbidden = subject
        .tool
        .name()
        .chars()
        .find(|single| !single.is_ascii_alphanumeric() && !"_-".contains(*single));
    let found = forbidden.zip(affected(
        subject.server,
        &[
            (Client::Anthropic, Reaction::Rejects),
            (Client::Openai, Reaction::Rejects),
            (Client::Bedrock, Reaction::Rejects),
        ],
    ));
    found
        .iter()
        .map(|(forbidden, clients)| {
            clients.problem(
                "/name",
                sentence!["The name has ", named(&forbidden.to_string())],
                "Use an underscore instead",
            )
        })
        .collect()
}

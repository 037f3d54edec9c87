use super::reaction::{Reaction, affected};
use crate::lint::rule::{Check, Group, Rule, ServerProblem};
use crate::lint::subject::Catalog;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "too-many-tools",
    name: "too-many-tools",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "The server has no more tools than clients take.",
        detail: "OpenAI rejects a request with more than 128 tools and Gemini one with more than 512. Cursor offers \
            only 80. These limits count the tools of all of a user's servers together.",
        bad: "one server with 150 tools",
        good: "several servers, or toolsets that users switch on",
    },
    check: Check::Server(check),
};

const LIMITS: [(Client, Reaction, usize); 3] = [
    (
        Client::Cursor,
        Reaction::Mangles("Cursor leaves the rest out"),
        80,
    ),
    (Client::Openai, Reaction::Rejects, 128),
    (Client::Gemini, Reaction::Rejects, 512),
];

fn check(server: &Catalog<'_>) -> Vec<ServerProblem> {
    let count = server.tools.len();
    let problem = |(client, reaction, limit): (Client, Reaction, usize)| {
        let clients = affected(server, &[(client, reaction)]).filter(|_| count > limit)?;
        Some((
            None,
            clients.problem(
                "",
                format!("The server has {count} tools, and the limit is {limit}"),
                "Split it, or let users choose toolsets",
            ),
        ))
    };
    LIMITS.into_iter().filter_map(problem).collect()
}

use super::reaction::{Reaction, affected};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "name-length",
    name: "name-length",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "A name fits the clients' limits, with the prefix that they add.",
        detail: "OpenAI, Bedrock and Claude's directory allow 64 characters, and Anthropic 128. Cursor hides tools past 60. With \
            `server-name` set, `mcp__SERVER__` is counted too, as Claude Code adds it; for Cursor, the \
            server's name and one separator.",
        bad: r#""get_cost_and_usage_comparison_drivers_for_linked_accounts_by_service""#,
        good: r#""compare_costs""#,
    },
    check: Check::Tool(check),
};

const LIMITS: [(Client, Reaction, usize); 5] = [
    (
        Client::Cursor,
        Reaction::Mangles("Cursor hides the tool past 60"),
        60,
    ),
    (Client::Openai, Reaction::Rejects, 64),
    (Client::Bedrock, Reaction::Rejects, 64),
    (
        Client::ClaudeDirectory,
        Reaction::Fails("Claude's directory does not list the server"),
        64,
    ),
    (Client::Anthropic, Reaction::Rejects, 128),
];

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let own = subject.tool.name().chars().count();
    let server_name = subject
        .server
        .config
        .name_in_clients(&subject.server.server.name);
    let prefix = |client: Client| match (server_name, client) {
        (None, _) | (_, Client::ClaudeDirectory) => String::new(),
        (Some(server), Client::Cursor) => format!("{server}_"),
        (Some(server), _) => format!("mcp__{server}__"),
    };
    let room = |(client, _, limit): &(Client, Reaction, usize)| {
        limit.saturating_sub(prefix(*client).chars().count())
    };
    let exceeded = LIMITS.iter().filter(|limit| {
        own > room(limit) && affected(subject.server, &[(limit.0, limit.1)]).is_some()
    });
    let reactions: Vec<_> = exceeded
        .clone()
        .map(|(client, reaction, _)| (*client, *reaction))
        .collect();
    let Some((tightest, clients)) = exceeded
        .min_by_key(|limit| room(limit))
        .zip(affected(subject.server, &reactions))
    else {
        return Vec::new();
    };
    let added = prefix(tightest.0);
    let with_prefix = (!added.is_empty()).then(|| sentence![" with the prefix ", named(&added)]);
    let message = sentence![
        "The name has ",
        own + added.chars().count(),
        " characters",
        with_prefix,
        ", and the limit is ",
        tightest.2
    ];
    vec![clients.problem(
        "/name",
        message,
        format!("Shorten it to {} characters", room(tightest)),
    )]
}

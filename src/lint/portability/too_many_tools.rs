use super::reaction::{Reaction, affected, affected_under};
use crate::lint::finding::{Culprit, Finding, Site};
use crate::lint::rule::{Check, Group, Rule, ServerProblem};
use crate::lint::subject::Catalog;
use crate::model::config::{Client, Config, Level};
use crate::model::explanation::Explanation;
use crate::model::server::Server;

pub static RULE: Rule = Rule {
    id: "too-many-tools",
    name: "too-many-tools",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "The server has no more tools than clients take.",
        detail: "OpenAI rejects a request with more than 128 tools and Gemini one with more than 512. Cursor offers \
            only 80. These limits count the tools of all of a user's servers together, so entries that \
            have a `name` are added up.",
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
    let mut problems = Vec::new();
    for (client, reaction, limit) in LIMITS {
        if count > limit
            && let Some(clients) = affected(server, &[(client, reaction)])
        {
            let message = format!("The server has {count} tools, and the limit is {limit}");
            let help = "Split it, or let users choose toolsets";
            problems.push((None, clients.problem("", message, help)));
        }
    }
    problems
}

/// `counts` has the tools of each server that one client loads. `largest` is the snapshot with the most.
pub fn together(counts: &[usize], largest: &Server, config: &Config) -> Vec<Finding> {
    let total: usize = counts.iter().sum();
    let mut findings = Vec::new();
    for (client, reaction, limit) in LIMITS {
        // A server that is too large by itself has its own finding.
        if total <= limit || counts.iter().any(|count| *count > limit) {
            continue;
        }
        let Some(clients) = affected_under(config, &[(client, reaction)]) else {
            continue;
        };
        let message = format!(
            "The {} servers have {total} tools together, and the limit is {limit}",
            counts.len()
        );
        let problem = clients.problem(
            "",
            message,
            "Switch servers or toolsets off. This one has the most tools",
        );
        let culprit = Culprit {
            snapshot: &largest.name,
            item: None,
            site: Site::Item(largest.itself.origin.clone()),
        };
        findings.extend(Finding::admit(&RULE, problem, culprit, config));
    }
    findings
}

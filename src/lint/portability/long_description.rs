use super::reaction::{Reaction, affected};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "long-description",
    name: "long-description",
    group: Group::Portability,
    level: Level::Warning,
    explanation: Explanation {
        summary: "A description has at most 2,048 characters.",
        detail: "Claude Code cuts it there without saying so. Past 1,024 the finding is only information: Azure \
            OpenAI rejected that in 2025.",
        bad: "a description that holds the whole manual",
        good: "what the tool does and when to use it, with details on the arguments",
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let length = subject.tool.description().chars().count();
    let past = |limit, client, reaction| {
        let clients = affected(subject.server, &[(client, Reaction::Mangles(reaction))])
            .filter(|_| length > limit)?;
        Some(clients.problem(
            "/description",
            format!("The description has {length} characters"),
            "Put what matters first, and move details to the arguments",
        ))
    };
    let cut = past(
        2_048,
        Client::Anthropic,
        "Claude Code (Anthropic) cuts it at 2,048",
    );
    cut.or_else(|| {
        Some(
            past(
                1_024,
                Client::Openai,
                "Azure OpenAI has rejected more than 1,024",
            )?
            .at_level(Level::Info),
        )
    })
    .into_iter()
    .collect()
}

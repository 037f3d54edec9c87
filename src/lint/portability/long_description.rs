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
    let message = format!("The description has {length} characters");
    let help = "Put what matters first, and move details to the arguments";
    let cuts = Reaction::Mangles("Claude Code (Anthropic) cuts it at 2,048");
    if length > 2_048
        && let Some(clients) = affected(subject.server, &[(Client::Anthropic, cuts)])
    {
        return vec![clients.problem("/description", message, help)];
    }
    let objects = Reaction::Mangles("Azure OpenAI has rejected more than 1,024");
    if length > 1_024
        && let Some(clients) = affected(subject.server, &[(Client::Openai, objects)])
    {
        let problem = clients.problem("/description", message, help);
        return vec![problem.at_level(Level::Info)];
    }
    Vec::new()
}

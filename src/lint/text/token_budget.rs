use crate::lint::rule::{Check, Group, Problem, Rule, ServerProblem};
use crate::lint::subject::Catalog;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "token-budget",
    name: "token-budget",
    group: Group::Text,
    level: Level::Error,
    explanation: Explanation {
        summary: "A server's tools fit the configured token budget.",
        detail: "Every request pays for every tool. The count is of names, descriptions and input schemas under \
            `o200k_base`: exact for that tokenizer, and an estimate for other models. Without `token-budget`, \
            nothing is enforced.",
        bad: "token-budget = 4000, with tools that take 5200",
        good: "shorter descriptions, or a budget raised on purpose",
    },
    check: Check::Server(check),
};

fn check(server: &Catalog<'_>) -> Vec<ServerProblem> {
    let tokens = server.context.tokens;
    let Some(budget) = server.config.token_budget else {
        return Vec::new();
    };
    if tokens <= budget {
        return Vec::new();
    }
    let message = format!("The tools take {tokens} tokens, over the budget of {budget}");
    let help = "Shorten the costliest tools, or raise token-budget";
    vec![(None, Problem::new("", message, help))]
}

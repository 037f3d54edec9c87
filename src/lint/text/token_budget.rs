use crate::lint::rule::{Check, Problem, Rule, ServerProblem};
use crate::lint::subject::Catalog;
use crate::lint::subject::Occasion;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "token-budget",
    name: "token-budget",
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
    match (server.occasion, server.config.token_budget) {
        (Occasion::Lint { tokens }, Some(budget)) if tokens > budget => {
            let message = format!("The tools take {tokens} tokens, over the budget of {budget}");
            vec![(
                None,
                Problem::new(
                    "",
                    message,
                    "Shorten the costliest tools, or raise token-budget",
                ),
            )]
        }
        _ => Vec::new(),
    }
}

use super::reaction::rejected_by;
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, Subject};
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "argument-name",
    name: "argument-name",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "An argument's name has 1 to 64 ASCII letters, digits, `_`, `-` or `.`.",
        detail: "Anthropic rejects the request otherwise, even when the argument is optional. Names that come from \
            query strings are the usual cause.",
        bad: r#""ids[]""#,
        good: r#""ids""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Anthropic]) else {
        return Vec::new();
    };
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_-.".contains(it);
    let mut problems = Vec::new();
    for Argument { name, pointer, .. } in &subject.arguments {
        if !(1..=64).contains(&name.len()) || !name.chars().all(is_allowed) {
            let message = sentence![
                "The argument name ",
                named(name),
                " is not 1 to 64 letters, digits, underscores, hyphens or dots"
            ];
            let help = "Rename it, and map it back in the server";
            problems.push(clients.problem(pointer, message, help));
        }
    }
    problems
}

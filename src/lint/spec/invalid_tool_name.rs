use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "invalid-tool-name",
    name: "invalid-tool-name",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "A name has 1 to 128 ASCII letters, digits, `_`, `-` or `.`.",
        detail: "These are the names that MCP asks servers to use. Providers allow less: see `name-characters` and \
            `name-length`.",
        bad: r#""get order!""#,
        good: r#""get_order""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let name = subject.tool.name();
    let message = match name
        .chars()
        .find(|single| !single.is_ascii_alphanumeric() && !"_-.".contains(*single))
    {
        Some(forbidden) => sentence![
            "The name has ",
            named(&forbidden.to_string()),
            ", which MCP does not allow"
        ],
        None if (1..=128).contains(&name.len()) => return Vec::new(),
        None => sentence![
            "The name has ",
            name.len(),
            " characters, and MCP allows 1 to 128"
        ],
    };
    vec![Problem::new(
        "/name",
        message,
        "Use a short name of ASCII letters, digits and underscores",
    )]
}

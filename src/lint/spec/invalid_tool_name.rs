use crate::base::text::quoted;
use crate::lint::rule::{Check, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "invalid-tool-name",
    name: "invalid-tool-name",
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
        Some(forbidden) => format!(
            "The name has {}, which MCP does not allow",
            quoted(&forbidden.to_string())
        ),
        None if (1..=128).contains(&name.len()) => return Vec::new(),
        None => format!(
            "The name has {} characters, and MCP allows 1 to 128",
            name.len()
        ),
    };
    vec![Problem::new(
        "/name",
        message,
        "Use a short name of ASCII letters, digits and underscores",
    )]
}

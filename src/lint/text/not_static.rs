use crate::base::text::capitalized;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "not-static",
    name: "not-static",
    group: Group::Text,
    level: Level::Warning,
    explanation: Explanation {
        summary: "All of a tool can be read from Python source.",
        detail: "`lint` runs nothing, so it cannot know a computed description or an imported type. It says so, and \
            the other rules skip that part.",
        bad: "@mcp.tool(description=load_text())",
        good: r#"@mcp.tool(description="Lists the menu.")"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let help = "To lint that too, capture the running server with `mcp-evolution snapshot`";
    let message = |what: &str| {
        format!(
            "{} cannot be known statically, so it was not checked",
            capitalized(what)
        )
    };
    subject
        .item
        .unknowns
        .iter()
        .map(|unknown| Problem::new(&unknown.pointer, message(&unknown.what), help))
        .collect()
}

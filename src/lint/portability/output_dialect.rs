use super::reaction::{Reaction, affected};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;
use crate::schema::subschemas::is_legacy;

pub static RULE: Rule = Rule {
    id: "output-dialect",
    name: "output-dialect",
    group: Group::Portability,
    level: Level::Warning,
    explanation: Explanation {
        summary: "The output schema does not declare draft-07.",
        detail: "Claude Code and Claude Desktop of August 2026 refuse to call such a tool. It is a warning because \
            the TypeScript SDK wrote this by default before its fix. In an input schema it is harmless.",
        bad: r#""outputSchema": {"$schema": "http://json-schema.org/draft-07/schema#", ...}"#,
        good: r#""outputSchema": {"type": "object", ...}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let reaction = Reaction::Mangles(
        "Some versions of Claude Code and Claude Desktop (Anthropic) refuse the tool",
    );
    if subject.tool.output().is_some_and(is_legacy)
        && let Some(clients) = affected(subject.server, &[(Client::Anthropic, reaction)])
    {
        let message = "The output schema declares a dialect older than 2020-12";
        let help = sentence!["Upgrade the SDK, or leave ", named("$schema"), " out"];
        return vec![clients.problem("/outputSchema/$schema", message, help)];
    }
    Vec::new()
}

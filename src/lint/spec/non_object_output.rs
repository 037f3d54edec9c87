use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "non-object-output",
    name: "non-object-output",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: r#"The output schema has "type": "object" at its root."#,
        detail: "Revisions up to 2025-11-25 require it, and clients built on the TypeScript SDK for them reject the \
            whole tool list. Later revisions are looser, but most clients are not.",
        bad: r#""outputSchema": {"type": "array", "items": {...}}"#,
        good: r#""outputSchema": {"type": "object", "properties": {"items": {"type": "array", ...}}}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    if subject
        .tool
        .output()
        .is_none_or(|it| it["type"] == "object")
    {
        return Vec::new();
    }
    let message = sentence![
        "The output schema lacks ",
        named("type"),
        ": ",
        named("object"),
        " at its root. Clients built on the TypeScript SDK reject the whole tool list"
    ];
    let help = "Wrap the result in an object";
    vec![Problem::new("/outputSchema", message, help)]
}

use crate::base::sentence::{named, sentence, shown};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "missing-root-type",
    name: "missing-root-type",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: r#"The input schema has "type": "object" at its root."#,
        detail: "MCP requires it, and clients drop the tool or the whole list without it. A schema with nothing but \
            `$schema` usually means that the generator could not read the tool's arguments, as when zod 4 \
            meets an SDK that was built for zod 3.",
        bad: r#""inputSchema": {"$schema": "http://json-schema.org/draft-07/schema#"}"#,
        good: r#""inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let root = subject.input.root;
    let is_collapsed = root
        .as_object()
        .is_some_and(|keys| keys.keys().all(|key| key == "$schema"));
    let (message, help) = match root.get("type") {
        Some(declared) if declared == "object" => return Vec::new(),
        Some(declared) => (
            sentence![
                "The input schema has the type ",
                shown(declared, 40),
                ", not ",
                named("object")
            ],
            "Wrap the value in an object with one property",
        ),
        None if subject.tool.0.get("inputSchema").is_none() => (
            "The tool has no input schema".into(),
            r#"Give it {"type": "object", "properties": {}} if it takes no arguments"#,
        ),
        None if is_collapsed => (
            sentence![
                "The input schema is empty, without even ",
                named("type"),
                ": ",
                named("object"),
                ". The likely cause is a dependency upgrade, such as zod 4 under an MCP SDK or zod-to-json-schema that expects zod 3"
            ],
            "Pin zod 3 or upgrade the SDK, then capture the snapshot again",
        ),
        None => (
            sentence![
                "The input schema lacks ",
                named("type"),
                ": ",
                named("object"),
                " at its root"
            ],
            "Add it",
        ),
    };
    vec![Problem::new("/inputSchema", message, help)]
}

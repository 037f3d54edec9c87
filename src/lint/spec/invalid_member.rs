use serde_json::Value;

use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "invalid-member",
    name: "invalid-member",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "A tool's hints, texts and other members have the protocol's types, and are never `null`.",
        detail: "The official TypeScript SDK rejects the whole tool list otherwise. The nulls of a Python dump are \
            left alone, since its server does not send them.",
        bad: r#""annotations": {"destructiveHint": null}"#,
        good: r#""annotations": {}"#,
    },
    check: Check::Tool(check),
};

type IsValid = fn(&Value) -> bool;

const MEMBERS: [(&str, &str, IsValid); 12] = [
    ("/title", "a string", Value::is_string),
    ("/description", "a string", Value::is_string),
    (
        "/icons",
        "a list of icons with a src, and any sizes in a list",
        are_icons,
    ),
    ("/execution", "an object", Value::is_object),
    (
        "/execution/taskSupport",
        "forbidden, optional or required",
        |it| {
            ["forbidden", "optional", "required"]
                .iter()
                .any(|known| it == known)
        },
    ),
    ("/_meta", "an object", Value::is_object),
    ("/annotations", "an object", Value::is_object),
    ("/annotations/title", "a string", Value::is_string),
    ("/annotations/readOnlyHint", "a boolean", Value::is_boolean),
    (
        "/annotations/destructiveHint",
        "a boolean",
        Value::is_boolean,
    ),
    (
        "/annotations/idempotentHint",
        "a boolean",
        Value::is_boolean,
    ),
    ("/annotations/openWorldHint", "a boolean", Value::is_boolean),
];

fn are_icons(icons: &Value) -> bool {
    let is_icon = |icon: &Value| {
        icon["src"].is_string() && (icon["sizes"].is_null() || icon["sizes"].is_array())
    };
    icons.as_array().is_some_and(|all| all.iter().all(is_icon))
}

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let problem = |pointer: &str, fault: &str, help: &str| {
        let key = named(pointer.rsplit('/').next().unwrap_or_default());
        Problem::new(
            pointer,
            sentence![
                key,
                " is ",
                fault,
                ". Clients on the TypeScript SDK reject the whole tool list"
            ],
            help,
        )
    };
    let nulls = subject
        .item
        .nulls
        .iter()
        .map(|it| problem(it, "null", "Have the serializer skip what is absent"));
    let member = |pointer: &str| {
        pointer[1..]
            .split('/')
            .try_fold(&subject.tool.0, crate::base::json::member)
    };
    let wrong = MEMBERS
        .iter()
        .filter(|(pointer, _, is_valid)| member(pointer).is_some_and(|it| !is_valid(it)));
    nulls
        .chain(wrong.map(|(pointer, kind, _)| {
            problem(
                pointer,
                &format!("not {kind}"),
                "Correct it, or leave it out",
            )
        }))
        .collect()
}

use serde_json::Value;

use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, COMBINATORS, Schema, Subject};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C3",
    name: "flat-arguments",
    group: Group::Design,
    level: Level::Warning,
    explanation: Explanation {
        summary: "Arguments are flat, not nested objects.",
        detail: "Models misplace fields in nested objects, and some clients send them as strings. Maps and lists of \
            flat records are left alone, since nothing flatter can say the same.",
        bad: r#""filter": {"type": "object", "properties": {"status": ..., "since": ...}}"#,
        good: r#""status": ..., "since": ..."#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    subject
        .arguments
        .iter()
        .filter_map(|argument| nesting(&subject.input, argument))
        .collect()
}

fn nesting<'s>(input: &Schema<'s>, argument: &Argument<'s>) -> Option<Problem> {
    let fields = |schemas: &[&'s Value]| -> Vec<&'s Value> {
        schemas
            .iter()
            .filter_map(|schema| schema["properties"].as_object())
            .flat_map(|fields| fields.values())
            .collect()
    };
    let items: Vec<&Value> = argument
        .schemas
        .iter()
        .flat_map(|schema| input.in_place(&schema["items"], &COMBINATORS))
        .collect();
    let what = if !fields(&argument.schemas).is_empty() {
        "is a nested object"
    } else if fields(&items)
        .iter()
        .any(|field| !fields(&input.in_place(field, &COMBINATORS)).is_empty())
    {
        "is a list of objects that hold more objects"
    } else {
        return None;
    };
    Some(Problem::new(
        &argument.pointer,
        sentence![named(argument.name), " ", what],
        "Lift the inner fields one level up",
    ))
}

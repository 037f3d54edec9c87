use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "untyped-argument",
    name: "untyped-argument",
    group: Group::Portability,
    level: Level::Warning,
    explanation: Explanation {
        summary: "Each argument has a type.",
        detail: "Without one, some clients send every value as a string, and some skip the tool or have the request \
            rejected.",
        bad: r#""value": {"description": "Anything"}"#,
        good: r#""value": {"anyOf": [{"type": "string"}, {"type": "number"}]}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let typing = ["type", "enum", "const", "$ref", "not"];
    let mut problems = Vec::new();
    for argument in &subject.arguments {
        if argument.schemas.first().is_some_and(|own| own.is_object())
            && !typing.iter().any(|keyword| argument.has(keyword))
        {
            let message = sentence![
                named(argument.name),
                " has no type. Some clients send it as a string, or skip the tool"
            ];
            let help =
                "Give it a type, or list its types under anyOf. Listing all six narrows nothing";
            problems.push(Problem::new(&argument.pointer, message, help));
        }
    }
    problems
}

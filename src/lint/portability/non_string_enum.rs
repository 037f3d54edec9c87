use super::reaction::rejected_by;
use crate::base::sentence::{sentence, shown};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Subject, Subschema};
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "non-string-enum",
    name: "non-string-enum",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "Enum values in the input schema are strings, and none is empty.",
        detail: "Gemini rejects the request otherwise.",
        bad: r#"{"enum": [1, 2, ""]}"#,
        good: r#"{"enum": ["1", "2", "none"]}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::Gemini]) else {
        return Vec::new();
    };
    let problem = |part: &Subschema<'_>| {
        let forbidden = part.schema["enum"]
            .as_array()?
            .iter()
            .find(|value| value.as_str().is_none_or(str::is_empty))?;
        Some(clients.problem(
            part.at("enum"),
            sentence!["The enum of ", &part.label, " lists ", shown(forbidden, 40)],
            "List only strings that are not empty",
        ))
    };
    subject.input.parts.iter().filter_map(problem).collect()
}

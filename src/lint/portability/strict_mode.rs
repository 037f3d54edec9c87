use foldhash::HashSet;
use serde_json::Value;

use super::reaction::rejected_by;
use crate::base::json::{self, child_pointer};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "strict-mode",
    name: "strict-mode",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "The input schema suits OpenAI's strict mode.",
        detail: "There every object is closed, every property is required, and `\"format\": \"uri\"` is not \
            allowed. It applies only with the client `openai-strict`.",
        bad: r#"{"properties": {"note": {"type": "string"}}}"#,
        good: r#"{"properties": {"note": {"type": ["string", "null"]}}, "required": ["note"], "additionalProperties": false}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let Some(clients) = rejected_by(subject.server, &[Client::OpenaiStrict]) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        let label = part.label.clone().capitalized();
        if part.declares(Kinds::OBJECT) && part.schema["additionalProperties"] != false {
            problems.push(clients.problem(
                part.at("additionalProperties"),
                sentence![&label, " allows other keys"],
                sentence!["Set ", named("additionalProperties"), ": false"],
            ));
        }
        let required: HashSet<&str> = json::items(&part.schema["required"])
            .filter_map(Value::as_str)
            .collect();
        for key in part.schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|it| it.keys())
            .filter(|key| !required.contains(key.as_str()))
        {
            problems.push(clients.problem(
                child_pointer(&part.at("properties"), key),
                sentence![named(key), " is optional"],
                "Require it, and allow null through anyOf",
            ));
        }
        if part.schema["format"] == "uri" {
            problems.push(clients.problem(
                part.at("format"),
                sentence![&label, " has the format ", named("uri")],
                "Say so in the description instead",
            ));
        }
    }
    problems
}

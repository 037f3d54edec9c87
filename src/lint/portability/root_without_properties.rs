use super::reaction::rejected_by;
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "root-without-properties",
    name: "root-without-properties",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "The input schema has `properties`, even if empty.",
        detail: "OpenAI rejects a request in which an object schema at the root lacks the keyword. For the closed \
            object that the specification recommends, it is a warning.",
        bad: r#"{"type": "object"}"#,
        good: r#"{"type": "object", "properties": {}}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let root = subject.input.root;
    let is_closed = root["additionalProperties"] == false;
    if root["type"] == "object"
        && root.get("properties").is_none()
        && let Some(clients) = rejected_by(subject.server, &[Client::Openai])
    {
        let message = sentence!["The input schema has no ", named("properties")];
        let help = sentence!["Add ", named("properties"), ": {}"];
        return vec![
            clients
                .problem("/inputSchema", message, help)
                .warning_if(is_closed),
        ];
    }
    Vec::new()
}

use super::reaction::{Reaction, affected};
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
    let applies = root["type"] == "object" && root.get("properties").is_none();
    let clients =
        affected(subject.server, &[(Client::Openai, Reaction::Rejects)]).filter(|_| applies);
    let level = if root["additionalProperties"] == false {
        Level::Warning
    } else {
        Level::Error
    };
    let problem = clients.map(|it| {
        it.problem(
            "/inputSchema",
            sentence!["The input schema has no ", named("properties")],
            sentence!["Add ", named("properties"), ": {}"],
        )
    });
    problem
        .map(|problem| problem.at_level(level))
        .into_iter()
        .collect()
}

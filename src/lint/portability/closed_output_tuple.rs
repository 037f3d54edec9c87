use super::reaction::{Reaction, affected};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "closed-output-tuple",
    name: "closed-output-tuple",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: r#"A tuple in the output schema does not end in `"items": false`."#,
        detail: "Cursor validates results as draft-07, where that rejects every element.",
        bad: r#"{"prefixItems": [{"type": "number"}], "items": false}"#,
        good: r#"{"prefixItems": [{"type": "number"}], "maxItems": 1}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let reaction = Reaction::Fails("Cursor rejects every such result");
    let Some(clients) = affected(subject.server, &[(Client::Cursor, reaction)]) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in subject.output.iter().flat_map(|schema| &schema.parts) {
        if part.schema["prefixItems"].is_array() && part.schema["items"] == false {
            let message = sentence![
                "The tuple in ",
                &part.label,
                " ends in ",
                named("items"),
                ": false"
            ];
            let help = sentence!["Use ", named("maxItems"), " instead"];
            problems.push(clients.problem(part.at("items"), message, help));
        }
    }
    problems
}

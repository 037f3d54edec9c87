use super::reaction::{Reaction, affected};
use crate::lint::rule::{Check, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "closed-output-tuple",
    name: "closed-output-tuple",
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
    let parts = subject.output.iter().flat_map(|schema| &schema.parts);
    let closed =
        parts.filter(|part| part.schema["prefixItems"].is_array() && part.schema["items"] == false);
    closed
        .map(|part| {
            clients.problem(
                part.at("items"),
                format!("The tuple in {} ends in \"items\": false", part.label),
                "Use \"maxItems\" instead",
            )
        })
        .collect()
}

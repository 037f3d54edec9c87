use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::Doubt;

pub static RULE: Rule = Rule {
    id: "dangling-ref",
    name: "dangling-ref",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "Every `$ref` points to something in the same schema.",
        detail: "Clients send each schema on its own and fetch nothing, so a model never sees the target and a \
            validator fails. A reference to another document is a warning.",
        bad: r##"{"$ref": "#/components/schemas/Page"}"##,
        good: r##"{"$ref": "#/$defs/Page"}, with "Page" under "$defs""##,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for schema in subject.schemas() {
        for part in &schema.parts {
            if let Some(reference) = part.schema["$ref"].as_str()
                && let Err(doubt) = schema.resolver.resolve(part.schema, reference)
            {
                let message = sentence!["In ", &part.label, ", ", doubt.to_string()];
                let help = "Write the target out in its place";
                let is_remote = matches!(doubt, Doubt::RemoteReference(_));
                problems.push(Problem::new(part.at("$ref"), message, help).warning_if(is_remote));
            }
        }
    }
    problems
}

use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Schema, Subject, Subschema};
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
    let problem = |schema: &Schema<'_>, part: &Subschema<'_>| {
        let doubt = schema
            .resolver
            .resolve(part.schema, part.schema["$ref"].as_str()?)
            .err()?;
        let problem = Problem::new(
            part.at("$ref"),
            sentence!["In ", &part.label, ", ", doubt.to_string()],
            "Write the target out in its place",
        );
        Some(if matches!(doubt, Doubt::RemoteReference(_)) {
            problem.at_level(Level::Warning)
        } else {
            problem
        })
    };
    subject
        .schemas()
        .flat_map(|schema| {
            schema
                .parts
                .iter()
                .filter_map(move |part| problem(schema, part))
        })
        .collect()
}

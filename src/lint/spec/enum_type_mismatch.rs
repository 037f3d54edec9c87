use crate::base::json;
use crate::base::sentence::{Sentence, joined, sentence, shown};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Subject, Subschema};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "enum-type-mismatch",
    name: "enum-type-mismatch",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "Listed values have the declared type.",
        detail: "A value must satisfy both, so the schema offers a choice that it then rejects.",
        bad: r#"{"type": "string", "enum": [1, 2]}"#,
        good: r#"{"type": "integer", "enum": [1, 2]}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let problem = |part: &Subschema<'_>| {
        let nullable = if part.schema["nullable"] == true {
            Kinds::NULL
        } else {
            Kinds::NONE
        };
        let declared = Kinds::declared(&part.schema["type"])? | nullable;
        let keyword = if part.schema.get("const").is_some() {
            "const"
        } else {
            "enum"
        };
        let values = json::items(&part.schema["enum"]).chain(part.schema.get("const"));
        let mistyped: Vec<Sentence> = values
            .filter(|value| !declared.meets(Kinds::of(value)))
            .map(|value| shown(value, 40))
            .collect();
        let message = sentence![
            part.label.clone().capitalized(),
            " has the type ",
            declared.to_string(),
            ", but lists ",
            joined(&mistyped, 4)
        ];
        (!mistyped.is_empty())
            .then(|| Problem::new(part.at(keyword), message, "Change the type, or the values"))
    };
    subject.parts().filter_map(problem).collect()
}

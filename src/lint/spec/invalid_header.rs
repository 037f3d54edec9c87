use crate::base::json;
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Subject, Subschema};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "invalid-header",
    name: "invalid-header",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "`x-mcp-header` names a valid header, once, on a plain argument.",
        detail: "The name must be an HTTP token that no other argument has, ignoring case. The argument must be a \
            string, an integer or a boolean that is reached through `properties` alone. Otherwise HTTP clients \
            must drop the tool.",
        bad: r#"{"type": "number", "x-mcp-header": "Max Age"}"#,
        good: r#"{"type": "integer", "x-mcp-header": "Max-Age"}"#,
    },
    check: Check::Tool(check),
};

const KEYWORD: &str = "x-mcp-header";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut taken = foldhash::HashSet::default();
    let problem = |part: &Subschema<'_>| {
        let name = json::member(part.schema, KEYWORD)?
            .as_str()
            .unwrap_or_default();
        let is_token = !name.is_empty()
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(it));
        let is_direct = !part.keyword.is_empty()
            && json::segments(&part.pointer)
                .skip(1)
                .step_by(2)
                .all(|it| it == "properties");
        let is_plain = part.schema["type"].is_string()
            && !part.declares(Kinds::ALL - Kinds::STRING - Kinds::INTEGER - Kinds::BOOLEAN);
        let (fault, help) = if !is_token {
            ("is not an HTTP token", "Use letters, digits and hyphens")
        } else if !taken.insert(name.to_lowercase()) {
            ("is taken by another argument", "Give each its own")
        } else if !is_direct {
            (
                "is not reached through properties alone",
                "Move it to a plain argument",
            )
        } else if !is_plain {
            (
                "is not on a string, an integer or a boolean",
                "Change the type, or drop the header",
            )
        } else {
            return None;
        };
        Some(Problem::new(
            part.at(KEYWORD),
            sentence![
                "The header of ",
                &part.label,
                " ",
                fault,
                ". HTTP clients drop the tool"
            ],
            help,
        ))
    };
    subject.input.parts.iter().filter_map(problem).collect()
}

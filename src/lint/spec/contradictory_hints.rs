use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::definition::Hint;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "contradictory-hints",
    name: "contradictory-hints",
    group: Group::Spec,
    level: Level::Warning,
    explanation: Explanation {
        summary: "A tool is not both read-only and destructive.",
        detail: "Clients run read-only tools without asking. If the tool does destroy something, that is dangerous; \
            if not, the hint misleads.",
        bad: r#"{"readOnlyHint": true, "destructiveHint": true}"#,
        good: r#"{"readOnlyHint": false, "destructiveHint": true}"#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    if subject.tool.stated(Hint::ReadOnly) != Some(true)
        || subject.tool.stated(Hint::Destructive) != Some(true)
    {
        return Vec::new();
    }
    vec![Problem::new(
        "/annotations/destructiveHint",
        "The tool is marked both read-only and destructive",
        "Keep the hint that is true",
    )]
}

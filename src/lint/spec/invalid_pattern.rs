use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "invalid-pattern",
    name: "invalid-pattern",
    group: Group::Spec,
    level: Level::Error,
    explanation: Explanation {
        summary: "A pattern is valid under JavaScript's `u` flag.",
        detail: "Ajv compiles patterns that way, and it forbids needless escapes. In an output schema, the official \
            TypeScript SDK fails to list the tools. In an input schema it is a warning: LangChain.js throws on \
            every call.",
        bad: r#""pattern": "^\\d\\d\\:\\d\\d$""#,
        good: r#""pattern": "^\\d\\d:\\d\\d$""#,
    },
    check: Check::Tool(check),
};

/// The parser is recursive, and no real pattern is this long.
const MAX_BYTES: usize = 20_000;

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for schema in subject.schemas() {
        let (level, harm) = if std::ptr::eq(schema, &subject.input) {
            (Level::Warning, "LangChain.js throws on every call")
        } else {
            (
                Level::Error,
                "Clients on the TypeScript SDK fail to list the tools",
            )
        };
        for (part, pointer, pattern) in schema
            .patterns()
            .filter(|(.., pattern)| pattern.len() <= MAX_BYTES)
        {
            let flags = regress::Flags {
                unicode: true,
                no_opt: true,
                ..Default::default()
            };
            if let Err(error) = regress::Regex::with_flags(pattern, flags) {
                let cause = error.text.to_lowercase();
                let message = sentence![
                    "The pattern of ",
                    &part.label,
                    " is invalid under the u flag (",
                    cause,
                    "). ",
                    harm
                ];
                problems.push(
                    Problem::new(
                        pointer,
                        message,
                        "Escape only characters that have a meaning in a pattern",
                    )
                    .at_level(level),
                );
            }
        }
    }
    problems
}

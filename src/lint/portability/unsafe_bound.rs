use super::reaction::rejected_by;
use crate::base::json::member;
use crate::base::sentence::sentence;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;
use crate::schema::Kinds;

pub static RULE: Rule = Rule {
    id: "unsafe-bound",
    name: "unsafe-bound",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "Bounds in the input schema are within ±(2^53 − 1).",
        detail: "Anthropic and OpenAI have each rejected the limits of a 64-bit integer, which generators for Go, \
            Java and Rust write. On a number that may be a fraction it is a warning.",
        bad: r#""maximum": 9223372036854775807"#,
        good: r#""maximum": 9007199254740991"#,
    },
    check: Check::Tool(check),
};

/// 2^53, which a float holds exactly.
const UNSAFE: f64 = 9_007_199_254_740_992.0;

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let rejecting = [Client::Anthropic, Client::Openai];
    let Some(clients) = rejected_by(subject.server, &rejecting) else {
        return Vec::new();
    };
    let mut problems = Vec::new();
    for part in &subject.input.parts {
        for keyword in ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] {
            if let Some(bound) = member(part.schema, keyword).and_then(|it| it.as_number())
                && bound.as_f64().is_none_or(|it| it.abs() >= UNSAFE)
            {
                let message = sentence![
                    "The ",
                    keyword,
                    " of ",
                    &part.label,
                    " is beyond what JavaScript holds exactly"
                ];
                let problem = clients.problem(part.at(keyword), message, "Leave the bound out");
                let is_float =
                    part.declares(Kinds::FRACTION) && bound.as_str().contains(['e', 'E', '.']);
                problems.push(problem.warning_if(is_float));
            }
        }
    }
    problems
}

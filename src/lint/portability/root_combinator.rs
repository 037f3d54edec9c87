use super::reaction::{Reaction, affected};
use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{COMBINATORS, Subject};
use crate::model::config::{Client, Level};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "root-combinator",
    name: "root-combinator",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "The input schema has no `anyOf`, `oneOf`, `allOf`, `not` or `enum` at its root.",
        detail: "OpenAI rejects the whole request for any of them. For the first three, so do Anthropic and Bedrock, and \
            Claude Code drops the tool. VS Code \
            strips those, along with `not`, `if`, `then` and `else`. Kimi rejects `anyOf`.",
        bad: r#"{"type": "object", "anyOf": [{"required": ["id"]}, {"required": ["url"]}]}"#,
        good: r#"{"type": "object", "properties": {...}}, and "Give id or url" in the description"#,
    },
    check: Check::Tool(check),
};

const STRIPS: (Client, Reaction) = (Client::Vscode, Reaction::Mangles("VS Code strips it"));
const OPENAI: (Client, Reaction) = (Client::Openai, Reaction::Rejects);
const ALL: &[(Client, Reaction)] = &[
    (Client::Anthropic, Reaction::Rejects),
    OPENAI,
    (Client::Bedrock, Reaction::Rejects),
    STRIPS,
];

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let keywords = COMBINATORS
        .map(|keyword| (keyword, ALL))
        .into_iter()
        .chain([
            ("not", &[OPENAI, STRIPS][..]),
            ("enum", &[OPENAI]),
            ("if", &[STRIPS]),
        ]);
    let problem = |(keyword, reactions): (&str, &[_])| {
        subject.input.root.get(keyword)?;
        let mut reactions = reactions.to_vec();
        if keyword == "anyOf" {
            reactions.push((Client::Kimi, Reaction::Rejects));
        }
        let help = sentence![
            "Declare every argument under ",
            named("properties"),
            ", and check the combination in the server"
        ];
        Some(affected(subject.server, &reactions)?.problem(
            format!("/inputSchema/{keyword}"),
            format!("The input schema has {keyword} at its root"),
            help,
        ))
    };
    keywords.filter_map(problem).collect()
}

use super::reaction::{Reaction, affected};
use crate::base::text::listing;
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::model::config::{Client, Level};
use crate::model::definition::{Definition, Hint};
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "directory-metadata",
    name: "directory-metadata",
    group: Group::Portability,
    level: Level::Error,
    explanation: Explanation {
        summary: "A tool states what a directory of servers asks for.",
        detail: "Claude's directory wants a title, and a hint that says whether the tool reads or writes. OpenAI's \
            wants `readOnlyHint`, `destructiveHint` and `openWorldHint`, each stated as true or false.",
        bad: r#"{"name": "get_menu"}"#,
        good: r#"{"name": "get_menu", "title": "Menu", "annotations": {"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false}}"#,
    },
    check: Check::Tool(check),
};

const CLAUDE: (Client, Reaction) = (
    Client::ClaudeDirectory,
    Reaction::Fails("Claude's directory asks for that"),
);
const OPENAI: (Client, Reaction) = (
    Client::OpenaiDirectory,
    Reaction::Fails("OpenAI's directory asks for that"),
);

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let tool = subject.tool;
    let mut problems = Vec::new();
    if let Some(clients) = affected(subject.server, &[CLAUDE]) {
        if !has_title(tool) {
            problems.push(clients.problem(
                "/title",
                "The tool has no title",
                "Give it a short name for people",
            ));
        }
        if tool.stated(Hint::ReadOnly).is_none() && tool.stated(Hint::Destructive).is_none() {
            problems.push(clients.problem(
                "/annotations",
                "The tool does not say whether it reads or writes",
                "State readOnlyHint, or destructiveHint for a write",
            ));
        }
    }
    if let Some(clients) = affected(subject.server, &[OPENAI]) {
        let mut unstated = vec![Hint::ReadOnly, Hint::Destructive, Hint::OpenWorld];
        unstated.retain(|hint| tool.stated(*hint).is_none());
        if !unstated.is_empty() {
            let keys = listing(unstated.iter().map(|hint| hint.key()), usize::MAX);
            problems.push(clients.problem(
                "/annotations",
                format!("The tool does not state {keys}"),
                "Set each to true or false",
            ));
        }
    }
    problems
}

fn has_title(tool: &Definition) -> bool {
    let titles = [tool.text("title"), tool.0["annotations"]["title"].as_str()];
    titles
        .into_iter()
        .flatten()
        .any(|title| !title.trim().is_empty())
}

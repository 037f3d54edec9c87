use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::Subject;
use crate::lint::vocabulary::{Action, is_verb};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C8",
    name: "list-to-detail",
    group: Group::Design,
    level: Level::Info,
    explanation: Explanation {
        summary: "A list or search tool leads to a detail tool.",
        detail: "Short lists with a way to look closer save context. It holds when the description names another \
            tool, or the server has one that reads the same kind of thing.",
        bad: "list_orders, alone",
        good: r#"list_orders: "... Use get_order for the details.""#,
    },
    check: Check::Tool(check),
};

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let reads = |word: &String| {
        subject
            .server
            .reader_of(word)
            .is_some_and(|it| it != subject.tool.name())
    };
    // A bare `search` may find whatever the server reads.
    let is_bare = subject.name().iter().all(|word| is_verb(word));
    let has_reader = subject.name().iter().any(reads) || (is_bare && subject.server.has_readers());
    if subject.action != Some(Action::Find)
        || has_reader
        || subject.names_other_tool(subject.description.raw)
    {
        return Vec::new();
    }
    vec![Problem::new(
        "/description",
        "The tool lists things, and leads to no tool for the details of one",
        "Add such a tool, or name the next step in the description",
    )]
}

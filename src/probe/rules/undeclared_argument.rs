use super::call::{literal, name_of};
use crate::base::sentence::sentence;
use crate::base::text::suggestion;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::probe::arguments::Undeclared;

pub static RULE: Rule = Rule::live(
    "undeclared-argument",
    Level::Warning,
    Explanation {
        summary: "A probe sends only the arguments that its tool declares.",
        detail: "Most SDKs drop an argument that they do not know, so a probe with a misspelt one tests another call than it seems to.",
        bad: r#"{tool: search_menu, arguments: {qeury: latte}}"#,
        good: r#"{tool: search_menu, arguments: {query: latte}}"#,
    },
);

pub fn problem(undeclared: &Undeclared<'_>) -> Problem {
    let message = sentence![
        name_of(undeclared.probe),
        " declares no argument ",
        literal(undeclared.name)
    ];
    let mut help = String::from("The server probably drops it. Correct the probe");
    if !undeclared.declared.is_empty() {
        let hint = suggestion(
            undeclared.name,
            undeclared.declared.iter().map(String::as_str),
        );
        help = format!("{help}. {}", hint.trim_end_matches('.'));
    }
    Problem::new("", message, help)
}

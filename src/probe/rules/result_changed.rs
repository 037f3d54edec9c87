use super::call::name_of;
use crate::base::before_after::BeforeAfter;
use crate::base::sentence::{command, sentence};
use crate::diff;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::shape::ResultShape;
use crate::probe::file::Probe;

pub static RULE: Rule = Rule::live(
    "result-changed",
    Level::Error,
    Explanation {
        summary: "A result keeps what was recorded of it: its keys, their types, its JSON and its kinds of block.",
        detail: "Programs and prompts read results that no schema declares. Only a loss counts, and only where no sample of the run has what was lost.",
        bad: r#"{"id": 7, "name": "latte"} -> {"id": 7, "title": "latte"}"#,
        good: r#"return both keys, or run mcp-evolution probe --record"#,
    },
);

const MAX_FURTHER_LOSSES: usize = 20;

pub fn check(probe: &Probe, shapes: BeforeAfter<&ResultShape>) -> Option<Problem> {
    let losses = diff::losses(shapes);
    let (first, further) = losses.split_first()?;
    let message = sentence!["The result of ", name_of(probe), " ", first.predicate()];
    let help = sentence![
        "Programs and prompts that read it break. Bring it back, or run ",
        command("mcp-evolution probe --record"),
        " and commit the snapshot"
    ];
    let details = further
        .iter()
        .take(MAX_FURTHER_LOSSES)
        .map(|loss| format!("It also {}", loss.predicate()));
    Some(Problem::new(first.pointer(), message, help).with_details(details.collect()))
}

use indexmap::IndexSet;

use super::call::{literal, name_of};
use crate::base::sentence::{command, joined, sentence};
use crate::diff::Loss;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::probe::{Call, Probe};

pub static RULE: Rule = Rule::live(
    "result-changed",
    Level::Error,
    Explanation {
        summary: "A result keeps what was recorded of it: its keys, their types, its JSON and its kinds of block.",
        detail: "Programs and prompts read results that no schema declares. Each call is held to its own record, and only a loss counts.",
        bad: r#"{"id": 7, "name": "latte"} -> {"id": 7, "title": "latte"}"#,
        good: r#"return both keys"#,
    },
);

const MAX_FURTHER_LOSSES: usize = 20;

pub fn check(probe: &Probe, losses: &IndexSet<Loss>) -> Option<Problem> {
    let first = losses.first()?;
    let message = sentence!["The result of ", name_of(probe), " ", first.predicate()];
    let mut help = sentence![
        "Programs and prompts that read it break. Bring it back. If the break is intended, run ",
        command("mcp-evolution probe --record"),
        " and acknowledge it"
    ];
    if let Some(line) = maps_line(probe, losses) {
        help.push(sentence![
            ". Other keys came there. If those keys are data, add this to the probe: ",
            command(line)
        ]);
    }
    let further = losses.iter().skip(1).take(MAX_FURTHER_LOSSES);
    let details = further.map(|loss| format!("It also {}", loss.predicate()));
    Some(Problem::new(first.pointer(), message, help).with_details(details.collect()))
}

/// No spelling tells the key `latte` from the key `width`, but only in a map do keys come and go.
fn maps_line(probe: &Probe, losses: &IndexSet<Loss>) -> Option<String> {
    let mut maps = IndexSet::<&str>::from_iter(probe.maps.iter().map(String::as_str));
    for loss in losses {
        if let Loss::Key {
            pointer,
            has_newcomers: true,
        } = loss
        {
            maps.extend(pointer.rsplit_once('/').map(|(holder, _)| holder));
        }
    }
    if maps.len() == probe.maps.len() {
        return None;
    }
    let as_yaml = |pointer: &str| match pointer {
        "" => "/".to_owned(),
        _ if pointer
            .chars()
            .all(|single| single.is_alphanumeric() || "/*_-.".contains(single)) =>
        {
            pointer.to_owned()
        }
        _ => serde_json::Value::from(pointer).to_string(),
    };
    Some(format!(
        "maps: [{}]",
        Vec::from_iter(maps.into_iter().map(as_yaml)).join(", ")
    ))
}

pub fn spare_records(calls: &[&Call]) -> Option<Problem> {
    let names = IndexSet::<&str>::from_iter(calls.iter().map(|call| &*call.item.name));
    if names.is_empty() {
        return None;
    }
    let message = sentence![
        "No probe makes a call that was recorded for ",
        joined(names.into_iter().map(literal), 9)
    ];
    let help = sentence![
        "A shape belongs to its arguments, so that one is not checked. Restore the probe, or run ",
        command("mcp-evolution probe --record")
    ];
    Some(Problem::new("", message, help).at_level(Level::Warning))
}

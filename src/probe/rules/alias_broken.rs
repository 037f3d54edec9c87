use super::call::{literal, name_of};
use crate::base::sentence::{command, sentence};
use crate::lint::{Problem, Rule};
use crate::model::alias::Alias;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::probe::Probe;

pub static RULE: Rule = Rule::live(
    "alias-broken",
    Level::Error,
    Explanation {
        summary: "A call in an old spelling of mcp-aliases.json acts as the new one does.",
        detail: "The gate trusts the table, and only the server's hook makes it true. Most SDKs drop an unknown optional argument without an error, so the outcome must show that the argument arrived.",
        bad: "a row in mcp-aliases.json, and no hook that reads it",
        good: "add the hook that mcp-evolution alias shows",
    },
);

#[derive(Clone, Copy)]
pub enum Symptom {
    Fails,
    OtherData,
    /// A value of the wrong type is rejected under the new name, and passes under the old.
    IgnoresArgument,
}

pub fn problem(row: &Alias, probe: &Probe, symptom: Symptom) -> Problem {
    let what = match symptom {
        Symptom::Fails => " fails",
        Symptom::OtherData => " gives other data, as if an argument were dropped",
        Symptom::IgnoresArgument => {
            " takes any value for a renamed argument, so that argument is dropped"
        }
    };
    let old_name = row
        .to
        .is_some()
        .then(|| sentence![", to ", literal(&row.tool), ","]);
    let message = sentence![
        "The call of ",
        name_of(probe),
        " in the old spelling",
        old_name,
        what
    ];
    let help = sentence![
        "Clients that hold the old list get the same. Make the server's hook follow ",
        command(row.place.to_string()),
        ", as those in examples/aliases do"
    ];
    Problem::new("", message, help)
}

//! Finds the tool that took over the job of a removed one, where the evidence is good.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::base::deprecation::Deprecation;
use crate::base::text::{clip, words};
use crate::model::item::{Item, ItemId, Kind};
use crate::model::server::Server;

/// They say that a tool has several jobs, not which.
const GENERAL: [&str; 4] = ["read", "write", "manage", "tool"];
/// Without one of these, a description that names another tool merely points to it.
const SUCCESSION: [&str; 8] = [
    "replace",
    "supersede",
    "formerly",
    "previously",
    "consolidat",
    "combine",
    "merges",
    "instead of",
];

#[derive(Default)]
pub struct Heirs<'s> {
    /// By the words of a job, the tools that newly claim it.
    claims: HashMap<BTreeSet<String>, HashSet<&'s str>>,
    present: HashSet<&'s ItemId>,
}

fn job(name: &str) -> BTreeSet<String> {
    let words = words(&clip(name, 200))
        .into_iter()
        .filter(|word| !GENERAL.contains(&word.as_str()));
    words
        .map(|word| word.strip_suffix('s').unwrap_or(&word).to_owned())
        .collect()
}

/// The names that its description says it replaces, and its choices of action, alone and joined with its own name.
fn claims(tool: &Item) -> HashSet<BTreeSet<String>> {
    let tells_succession = |sentence: &&str| {
        let sentence = sentence.to_lowercase();
        SUCCESSION.iter().any(|stem| sentence.contains(stem))
    };
    let names = (tool
        .definition
        .description()
        .split(['.', ';', '\n'])
        .filter(tells_succession))
    .flat_map(|sentence| sentence.split(|it: char| !it.is_alphanumeric() && it != '_'))
    .filter(|it| it.contains('_'));
    let arguments = tool.definition.input()["properties"]
        .as_object()
        .into_iter()
        .flatten();
    let choices = arguments.filter(|(name, _)| {
        ["method", "action", "operation", "command", "op"].contains(&name.as_str())
    });
    let actions = choices
        .filter_map(|(_, schema)| schema["enum"].as_array())
        .flatten()
        .filter_map(|it| it.as_str());
    let joined = actions
        .clone()
        .map(|action| &job(action) | &job(&tool.id.name));
    names
        .chain(actions)
        .map(job)
        .chain(joined)
        .filter(|job| job.len() > 1)
        .collect()
}

impl<'s> Heirs<'s> {
    pub fn new(
        removed: &[&Item],
        added: &[&'s Item],
        edited: &[[&'s Item; 2]],
        head: &'s Server,
    ) -> Self {
        let mut heirs = Self {
            present: head.listed().map(|item| &item.id).collect(),
            ..Self::default()
        };
        let edited = edited
            .iter()
            .filter(|[old, _]| old.id.kind == Kind::Tool)
            .map(|[old, new]| (Some(*old), *new));
        for (old, new) in added
            .iter()
            .map(|new| (None, *new))
            .chain(edited)
            .filter(|_| !removed.is_empty())
        {
            for job in &claims(new) - &old.map(claims).unwrap_or_default() {
                heirs.claims.entry(job).or_default().insert(&new.id.name);
            }
        }
        heirs
    }

    pub fn of(&self, removed: &Item) -> Option<String> {
        let announced = Deprecation::of(&removed.definition.0).and_then(|it| it.successor);
        let claimed = || {
            let claimants = self
                .claims
                .get(&job(&removed.id.name))
                .filter(|all| all.len() == 1 && removed.id.kind == Kind::Tool)?;
            claimants.iter().next().map(|name| (*name).to_owned())
        };
        announced
            .filter(|name| self.present.contains(&ItemId::new(removed.id.kind, name)))
            .or_else(claimed)
    }
}

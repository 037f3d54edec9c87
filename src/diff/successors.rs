//! Finds the tool that took over the job of a removed one, where the evidence is good.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::text::{clip, words};
use crate::model::deprecation::Deprecation;
use crate::model::item::{Item, ItemId, Kind};
use crate::model::server::Server;

/// These words say that a tool has several jobs, not which.
const GENERAL_WORDS: [&str; 4] = ["read", "write", "manage", "tool"];
/// Without one of these stems, a description that names another tool merely points to it.
const SUCCESSION_STEMS: [&str; 8] = [
    "replace",
    "supersede",
    "formerly",
    "previously",
    "consolidat",
    "combine",
    "merges",
    "instead of",
];
/// The arguments by which one tool offers several jobs.
const ACTION_ARGUMENTS: [&str; 5] = ["method", "action", "operation", "command", "op"];
const MAX_NAME_CHARS: usize = 200;

/// The words of a name that say what a tool does, in any order and without plurals.
type ToolJob = BTreeSet<String>;

pub struct Successors<'s> {
    /// The tools that claim a job at the head, and did not at the base.
    claimants: HashMap<ToolJob, HashSet<&'s str>>,
    at_head: HashSet<&'s ItemId>,
}

impl<'s> Successors<'s> {
    pub fn new(added: &[&'s Item], edited: &[BeforeAfter<&'s Item>], head: &'s Server) -> Self {
        let mut successors = Self {
            claimants: HashMap::default(),
            at_head: head.listed().map(|item| &item.id).collect(),
        };
        for tool in added {
            successors.add(tool, claimed_jobs(tool));
        }
        for tool in edited
            .iter()
            .filter(|item| item.after.id.kind == Kind::Tool)
        {
            successors.add(
                tool.after,
                &claimed_jobs(tool.after) - &claimed_jobs(tool.before),
            );
        }
        successors
    }

    fn add(&mut self, tool: &'s Item, jobs: HashSet<ToolJob>) {
        for job in jobs {
            self.claimants.entry(job).or_default().insert(&tool.id.name);
        }
    }

    /// The successor that its deprecation named, or else the only tool that claims its job.
    pub fn of(&self, removed: &Item) -> Option<String> {
        let announced = Deprecation::of(&removed.definition.0).and_then(|notice| notice.successor);
        if let Some(name) = announced
            && self.at_head.contains(&ItemId::new(removed.id.kind, &name))
        {
            return Some(name);
        }
        let claimants = self.claimants.get(&job_of(&removed.id.name))?;
        if removed.id.kind != Kind::Tool || claimants.len() != 1 {
            return None;
        }
        claimants.iter().next().map(|name| (*name).to_owned())
    }
}

fn job_of(name: &str) -> ToolJob {
    let mut job = ToolJob::new();
    for word in words(&clip(name, MAX_NAME_CHARS)) {
        if !GENERAL_WORDS.contains(&word.as_str()) {
            job.insert(word.strip_suffix('s').unwrap_or(&word).to_owned());
        }
    }
    job
}

/// The jobs of the tools that its description says it replaces, and those of its actions.
fn claimed_jobs(tool: &Item) -> HashSet<ToolJob> {
    let mut jobs = HashSet::default();
    for sentence in tool.definition.description().split(['.', ';', '\n']) {
        let lowered = sentence.to_lowercase();
        if SUCCESSION_STEMS.iter().any(|stem| lowered.contains(stem)) {
            let words = sentence.split(|single: char| !single.is_alphanumeric() && single != '_');
            jobs.extend(words.filter(|word| word.contains('_')).map(job_of));
        }
    }
    for argument in ACTION_ARGUMENTS {
        let choices = &tool.definition.input()["properties"][argument]["enum"];
        for action in json::items(choices).filter_map(Value::as_str) {
            jobs.insert(job_of(action));
            // The action `list` of `issues` does the job of `list_issues`.
            jobs.insert(&job_of(action) | &job_of(&tool.id.name));
        }
    }
    // One word is too little evidence.
    jobs.retain(|job| job.len() > 1);
    jobs
}

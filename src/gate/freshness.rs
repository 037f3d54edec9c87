//! Whether a snapshot still says what its server does.

use std::sync::Arc;

use super::facts::inputs::Inputs;
use super::facts::verdict::Verdict;
use super::findings::novelty;
use super::run;
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::model::config::Config;
use crate::model::item::{ItemId, Kind};
use crate::model::results::Results;
use crate::model::server::Server;

pub struct Freshness {
    pub snapshot: String,
    /// From the snapshot to the server.
    pub changes: Verdict,
    /// A respelling that means the same may still break a client.
    pub has_other_findings: bool,
    /// Whether the server has items of a kind that the snapshot does not record.
    pub is_incomplete: bool,
    /// The items of a vendor that would make the snapshot stale, if `tools` let them count.
    pub unused_items: Vec<ItemId>,
}

impl Freshness {
    pub fn is_fresh(&self) -> bool {
        self.changes.entries.is_empty() && !self.has_other_findings && !self.is_incomplete
    }
}

pub fn freshness(mut saved: Server, mut live: Server, config: &Config) -> Result<Freshness> {
    let snapshot = saved.name.clone();
    live.name.clone_from(&snapshot);
    // No list says anything of aliases or of results.
    saved.aliases.clear();
    saved.results = Results::default();
    if config.is_vendor(&snapshot) {
        return since_review(BeforeAfter::new(saved, live), config);
    }
    let is_incomplete = Kind::LISTED
        .iter()
        .any(|kind| !saved.records(*kind) && !live.items(*kind).is_empty());
    let has_same_nulls = saved
        .listed()
        .map(|item| &item.nulls)
        .eq(live.listed().map(|item| &item.nulls));
    let is_identical = has_same_nulls && saved.says_the_same_as(&live);
    let servers = BeforeAfter::new(saved, live);
    Ok(Freshness {
        snapshot,
        has_other_findings: !is_identical && novelty::findings_differ(servers.as_ref(), config)?,
        changes: diff(servers, config)?,
        is_incomplete,
        unused_items: Vec::new(),
    })
}

/// The snapshot of someone else's server is what was last reviewed. Only a break or a rewording of
/// an item in use calls for another look.
fn since_review(servers: BeforeAfter<Server>, config: &Config) -> Result<Freshness> {
    let snapshot = servers.before.name.clone();
    let mut changes = diff(servers, config)?;
    changes
        .entries
        .retain(|entry| entry.change.is_breaking() || entry.change.is_rewording());
    // The model reads the instructions, whichever tools are in use.
    let is_unused =
        |item: &ItemId| item.kind != Kind::Server && !config.counts_item(&snapshot, &item.name);
    let mut unused_items = Vec::from_iter(changes.entries().map(|entry| entry.change.item.clone()));
    unused_items.retain(is_unused);
    unused_items.dedup();
    changes
        .entries
        .retain(|entry| !is_unused(&entry.change.item));
    Ok(Freshness {
        snapshot,
        changes,
        has_other_findings: false,
        is_incomplete: false,
        unused_items,
    })
}

fn diff(servers: BeforeAfter<Server>, config: &Config) -> Result<Verdict> {
    let servers = servers.map(Arc::new);
    run::diff(&Inputs::of_servers(servers, config.for_diff()))
}

//! Whether a snapshot still says what its server does.

use std::sync::Arc;

use super::inputs::Inputs;
use super::verdict::Verdict;
use super::{novelty, run};
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::model::config::Config;
use crate::model::item::Kind;
use crate::model::server::Server;

pub struct Freshness {
    pub snapshot: String,
    /// From the snapshot to the server.
    pub changes: Verdict,
    /// A respelling that means the same may still break a client.
    pub has_other_findings: bool,
    /// Whether the server has items of a kind that the snapshot does not record.
    pub is_incomplete: bool,
}

impl Freshness {
    pub fn is_fresh(&self) -> bool {
        self.changes.entries.is_empty() && !self.has_other_findings && !self.is_incomplete
    }
}

pub fn freshness(saved: Server, live: Server, config: &Config) -> Result<Freshness> {
    let snapshot = saved.name.clone();
    let is_incomplete = Kind::LISTED
        .iter()
        .any(|kind| !saved.records(*kind) && !live.items(*kind).is_empty());
    let servers = BeforeAfter::new(
        saved,
        Server {
            name: snapshot.clone(),
            ..live
        },
    );
    Ok(Freshness {
        snapshot,
        has_other_findings: novelty::findings_differ(servers.as_ref(), config)?,
        changes: run::diff(&Inputs::of_servers(
            servers.map(Arc::new),
            config.for_diff(),
        ))?,
        is_incomplete,
    })
}

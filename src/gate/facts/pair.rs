//! One server on both sides of a change.

use std::sync::Arc;

use crate::base::error::Error;
use crate::model::role::Owner;
use crate::model::sdk::Sdk;
use crate::model::server::Server;

#[derive(Clone)]
pub struct Pair {
    pub base: Baseline,
    /// Without items where the snapshot was deleted.
    pub head: Arc<Server>,
    pub owner: Owner,
    /// The items that it took over from other snapshots, as they were there.
    pub taken_over: Vec<Server>,
    /// The SDKs that its `[[server]]` entry leaves open.
    pub possible_sdks: Vec<Sdk>,
}

/// What a snapshot is compared with.
#[derive(Clone)]
pub enum Baseline {
    /// The snapshot is new.
    Absent,
    Unreadable(Error),
    InPlace(Arc<Server>),
    Moved(Arc<Server>),
    Deleted(Arc<Server>),
}

impl Pair {
    pub(in crate::gate) fn new(base: Baseline, head: Arc<Server>) -> Self {
        Self {
            base,
            head,
            owner: Owner::Maintainer,
            taken_over: Vec::new(),
            possible_sdks: Sdk::ALL.to_vec(),
        }
    }

    pub fn base_server(&self) -> Option<&Server> {
        match &self.base {
            Baseline::InPlace(base) | Baseline::Moved(base) | Baseline::Deleted(base) => Some(base),
            Baseline::Absent | Baseline::Unreadable(_) => None,
        }
    }

    /// The head, and the base if there is one.
    pub fn servers(&self) -> impl Iterator<Item = &Server> {
        [&*self.head].into_iter().chain(self.base_server())
    }

    /// The snapshots under which its items are known, at the head and before any move.
    pub fn snapshot_names(&self) -> impl Iterator<Item = &str> {
        self.servers()
            .chain(&self.taken_over)
            .map(|server| server.name.as_str())
    }

    pub fn is_unchanged(&self) -> bool {
        self.base_server().is_some_and(|base| {
            base.says_the_same_as(&self.head)
                && base.aliases == self.head.aliases
                && base.probes == self.head.probes
        })
    }
}

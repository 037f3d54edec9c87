//! Decides which snapshot at the head continues which at the base, so that no move hides a break.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::moves::{self, ids};
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::gate::facts::pair::{Baseline, Pair};
use crate::model::config::Declaration;
use crate::model::item::{ItemId, Kind};
use crate::model::sdk::Sdk;
use crate::model::server::Server;

/// An item that more snapshots have says nothing about where a new one came from.
const MAX_ORIGINS_OF_ITEM: usize = 20;

/// The snapshots of both sides, by name.
#[derive(Default)]
pub struct Snapshots {
    pub base: BTreeMap<String, Result<Arc<Server>>>,
    pub head: BTreeMap<String, Arc<Server>>,
    /// Files of the base that no glob names, and that a new snapshot may have come from.
    pub possible_origins: Vec<Arc<Server>>,
    /// Snapshots that are still there, and that the head's configuration no longer names.
    pub abandoned: BTreeSet<String>,
    pub declared: BeforeAfter<Vec<Declaration>>,
}

/// Items of a snapshot at the base that another snapshot gained at the head.
struct Transfer<'s> {
    origin: &'s Arc<Server>,
    receiver: &'s Arc<Server>,
    items: HashSet<&'s ItemId>,
}

struct SnapshotPairing<'s> {
    snapshots: &'s Snapshots,
    /// By name.
    origins: BTreeMap<&'s str, &'s Arc<Server>>,
    /// By the name at the head.
    pairs: BTreeMap<&'s str, Pair>,
    /// The first new place of each snapshot that moved.
    moved: HashMap<&'s str, &'s Server>,
    /// The snapshots of `[[server]]` entries. They may be variants of each other on purpose.
    declared: HashSet<&'s str>,
}

pub fn pairs(snapshots: &Snapshots) -> Vec<Pair> {
    let mut pairing = SnapshotPairing::in_place(snapshots);
    pairing.follow_entries();
    pairing.follow_evident_moves();
    pairing.follow_items();
    pairing.narrow_sdks();

    let mut pairs: Vec<Pair> = pairing.pairs.into_values().collect();
    for (name, base) in &snapshots.base {
        if !snapshots.head.contains_key(name) && !pairing.moved.contains_key(name.as_str()) {
            let base = base
                .clone()
                .map_or_else(Baseline::Unreadable, Baseline::Deleted);
            pairs.push(Pair::new(base, Arc::new(Server::empty(name))));
        }
    }
    pairs
}

impl<'s> SnapshotPairing<'s> {
    fn in_place(snapshots: &'s Snapshots) -> Self {
        let mut pairs = BTreeMap::new();
        for (name, head) in &snapshots.head {
            let base = match snapshots.base.get(name) {
                None => Baseline::Absent,
                Some(Ok(base)) => Baseline::InPlace(base.clone()),
                Some(Err(error)) => Baseline::Unreadable(error.clone()),
            };
            pairs.insert(name.as_str(), Pair::new(base, head.clone()));
        }
        let origins = snapshots
            .base
            .values()
            .flatten()
            .chain(&snapshots.possible_origins);
        Self {
            snapshots,
            origins: origins
                .map(|origin| (origin.name.as_str(), origin))
                .collect(),
            pairs,
            moved: HashMap::default(),
            declared: snapshots
                .declared
                .both()
                .flatten()
                .map(|entry| entry.snapshot.as_str())
                .collect(),
        }
    }

    /// Whether the head no longer has a snapshot in the place of `origin`.
    fn has_left(&self, origin: &Server) -> bool {
        !self.snapshots.head.contains_key(&origin.name)
            || self.snapshots.abandoned.contains(&origin.name)
    }

    fn is_new(&self, head: &Server) -> bool {
        self.pairs
            .get(head.name.as_str())
            .is_some_and(|pair| matches!(pair.base, Baseline::Absent))
    }

    fn record_move(&mut self, origin: &'s Arc<Server>, arrival: &'s Server) {
        if let Some(pair) = self.pairs.get_mut(arrival.name.as_str()) {
            pair.base = Baseline::Moved(origin.clone());
            self.moved.entry(&origin.name).or_insert(arrival);
        }
    }

    fn take_over(&mut self, receiver: &Server, part: Server) {
        if let Some(pair) = self.pairs.get_mut(receiver.name.as_str())
            && part.listed().next().is_some()
        {
            pair.taken_over.push(part);
        }
    }

    /// A `[[server]]` that points at another file is the same server, whatever the old file holds.
    fn follow_entries(&mut self) {
        for (new, old) in moves::repointed(self.snapshots.declared.as_ref().map(Vec::as_slice)) {
            let (Some(origin), Some(arrival)) =
                (self.origins.get(old).copied(), self.snapshots.head.get(new))
            else {
                continue;
            };
            if self.is_new(arrival) {
                self.record_move(origin, arrival);
            } else {
                self.take_over(arrival, origin.part(|_| true));
                self.moved.insert(old, arrival);
            }
        }
    }

    fn follow_evident_moves(&mut self) {
        let is_gone = |origin: &&Server| {
            self.has_left(origin) && !self.moved.contains_key(origin.name.as_str())
        };
        let gone = self
            .origins
            .values()
            .map(|origin| &***origin)
            .filter(is_gone);
        let new = self
            .snapshots
            .head
            .values()
            .map(Arc::as_ref)
            .filter(|head| self.is_new(head));
        for servers in moves::evident(BeforeAfter::new(gone.collect(), new.collect())) {
            self.record_move(self.origins[servers.before.name.as_str()], servers.after);
        }
    }

    fn follow_items(&mut self) {
        // Each snapshot that is gone first gets one new place of its own.
        let mut others = Vec::new();
        for transfer in self.transfers() {
            let Transfer {
                origin, receiver, ..
            } = transfer;
            if self.is_new(receiver)
                && self.has_left(origin)
                && !self.moved.contains_key(origin.name.as_str())
            {
                self.record_move(origin, receiver);
            } else {
                others.push(transfer);
            }
        }
        for transfer in others {
            let Transfer {
                origin, receiver, ..
            } = transfer;
            // A second new place with other items is a part of a split. With the same items, it is
            // as much the server as the first.
            let is_split = self
                .moved
                .get(origin.name.as_str())
                .is_some_and(|first| ids(first).is_disjoint(&transfer.items));
            if self.is_new(receiver) && self.has_left(origin) && !is_split {
                self.record_move(origin, receiver);
            } else {
                self.take_over(receiver, self.part_taken_over(&transfer));
            }
        }
    }

    /// Those from snapshots that have left come first, and among them the most alike.
    fn transfers(&self) -> Vec<Transfer<'s>> {
        let mut origins_by_item = HashMap::<&ItemId, Vec<&str>>::default();
        for (name, origin) in &self.origins {
            for id in ids(origin) {
                origins_by_item.entry(id).or_default().push(name);
            }
        }
        origins_by_item.retain(|_, origins| origins.len() <= MAX_ORIGINS_OF_ITEM);

        let mut gained = BTreeMap::<(&str, &str), HashSet<&ItemId>>::new();
        for (name, head) in &self.snapshots.head {
            let had = self.compared_items(head);
            for id in ids(head).into_iter().filter(|id| !had.contains(id)) {
                for origin in origins_by_item.get(id).into_iter().flatten() {
                    gained.entry((origin, name)).or_default().insert(id);
                }
            }
        }
        let mut transfers = Vec::new();
        for ((origin, receiver), items) in gained {
            transfers.push(Transfer {
                origin: self.origins[origin],
                receiver: &self.snapshots.head[receiver],
                items,
            });
        }
        transfers.sort_by_cached_key(|transfer| {
            let size = transfer.origin.listed().count() + transfer.receiver.listed().count();
            (
                !self.has_left(transfer.origin),
                Reverse(transfer.items.len()),
                size,
            )
        });
        transfers
    }

    /// The items with which a snapshot of the head is compared so far.
    fn compared_items(&self, head: &Server) -> HashSet<&ItemId> {
        let pair = &self.pairs[head.name.as_str()];
        pair.base_server()
            .into_iter()
            .chain(&pair.taken_over)
            .flat_map(ids)
            .collect()
    }

    /// The items that left the origin for the receiver. For a copy, those that stayed too.
    fn part_taken_over(&self, transfer: &Transfer<'_>) -> Server {
        let Transfer {
            origin,
            receiver,
            items,
        } = transfer;
        let are_variants = self.declared.contains(receiver.name.as_str())
            && self.declared.contains(origin.name.as_str());
        let is_copy = self.is_new(receiver) && !are_variants && looks_copied(transfer);
        let origin_at_head = match self.moved.get(origin.name.as_str()) {
            Some(new_place) => Some(*new_place),
            None if self.has_left(origin) => None,
            None => self.snapshots.head.get(&origin.name).map(Arc::as_ref),
        };
        let stayed = origin_at_head
            .filter(|_| !is_copy)
            .map(ids)
            .unwrap_or_default();
        let in_base = self.pairs[receiver.name.as_str()]
            .base_server()
            .map(ids)
            .unwrap_or_default();
        origin.part(|id| items.contains(id) && !stayed.contains(id) && !in_base.contains(id))
    }

    /// An entry narrows the SDKs only as far as the base's entry does too.
    fn narrow_sdks(&mut self) {
        let by_snapshot = self.snapshots.declared.as_ref().map(|entries| {
            let sdks =
                |entry: &'s Declaration| (entry.snapshot.as_str(), Sdk::started_by(&entry.command));
            entries.iter().map(sdks).collect::<HashMap<_, _>>()
        });
        for pair in self.pairs.values_mut() {
            if let Some(base) = pair.base_server()
                && let Some(before) = by_snapshot.before.get(base.name.as_str())
                && let Some(after) = by_snapshot.after.get(pair.head.name.as_str())
            {
                pair.possible_sdks
                    .retain(|sdk| before.contains(sdk) || after.contains(sdk));
            }
        }
    }
}

/// Whether a new snapshot has most of an old one's items, some in the same words. Unrelated
/// servers may share only names.
fn looks_copied(transfer: &Transfer<'_>) -> bool {
    let has_most = transfer.items.len() * 2 > transfer.origin.listed().count();
    let tools = transfer.receiver.items(Kind::Tool).iter();
    let described: HashSet<_> = tools
        .map(|tool| (&tool.id, tool.definition.description()))
        .collect();
    let shares_words = transfer.origin.tools().any(|tool| {
        let description = tool.definition.description();
        !description.is_empty() && described.contains(&(&tool.id, description))
    });
    has_most && shares_words
}

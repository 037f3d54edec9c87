//! Decides which snapshot at the head continues which at the base, so that no move hides a break.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::model::item::{ItemId, Kind};
use crate::model::server::Server;

/// One server on both sides.
pub struct Pair {
    pub base: Baseline,
    /// Without items where the snapshot was deleted.
    pub head: Arc<Server>,
    /// The items that it took over from other snapshots, as they were there.
    pub taken_over: Vec<Server>,
}

/// What a snapshot is compared with.
pub enum Baseline {
    /// The snapshot is new.
    Absent,
    Unreadable(Error),
    InPlace(Arc<Server>),
    Moved(Arc<Server>),
    Deleted(Arc<Server>),
}

impl Pair {
    pub fn of(servers: BeforeAfter<Arc<Server>>) -> Self {
        Self::new(Baseline::InPlace(servers.before), servers.after)
    }

    fn new(base: Baseline, head: Arc<Server>) -> Self {
        Self {
            base,
            head,
            taken_over: Vec::new(),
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
        let Some(base) = self.base_server() else {
            return false;
        };
        let before = base.listed_and_itself().map(|item| &item.definition);
        before.eq(self.head.listed_and_itself().map(|item| &item.definition))
    }
}

/// The snapshots of both sides, by name.
#[derive(Default)]
pub struct Snapshots {
    pub base: BTreeMap<String, Result<Arc<Server>>>,
    pub head: BTreeMap<String, Arc<Server>>,
    /// Files of the base that no glob names, and that a new snapshot may have come from.
    pub possible_origins: Vec<Arc<Server>>,
    /// Snapshots that are still there, and that the head's configuration no longer names.
    pub abandoned: BTreeSet<String>,
    /// Snapshots that `[[server]]` entries declare. They may be variants of each other on purpose.
    pub declared: BTreeSet<String>,
}

/// Items of a snapshot at the base that another snapshot gained at the head.
struct Transfer<'s> {
    origin: &'s Arc<Server>,
    /// The position of the pair that gained them.
    receiver: usize,
    items: HashSet<&'s ItemId>,
}

pub fn pairs(snapshots: &Snapshots) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (name, head) in &snapshots.head {
        let base = match snapshots.base.get(name) {
            None => Baseline::Absent,
            Some(Ok(base)) => Baseline::InPlace(base.clone()),
            Some(Err(error)) => Baseline::Unreadable(error.clone()),
        };
        pairs.push(Pair::new(base, head.clone()));
    }

    // For each snapshot that moved, the items that went to its first new place.
    let mut moved = HashMap::<&str, HashSet<&ItemId>>::default();
    for transfer in snapshots.transfers() {
        let pair = &mut pairs[transfer.receiver];
        let origin = transfer.origin;
        // A second new place with other items is a part of a split. With the same items, it is as
        // much the server as the first.
        let is_split = moved
            .get(origin.name.as_str())
            .is_some_and(|first| first.is_disjoint(&transfer.items));
        if matches!(pair.base, Baseline::Absent) && snapshots.has_left(origin) && !is_split {
            pair.base = Baseline::Moved(origin.clone());
            moved.entry(&origin.name).or_insert(transfer.items);
        } else {
            let part = snapshots.part_taken_over(&transfer, pair);
            if part.listed().next().is_some() {
                pair.taken_over.push(part);
            }
        }
    }

    for (name, base) in &snapshots.base {
        if !snapshots.head.contains_key(name) && !moved.contains_key(name.as_str()) {
            let base = base
                .clone()
                .map_or_else(Baseline::Unreadable, Baseline::Deleted);
            pairs.push(Pair::new(base, Arc::new(Server::empty(name))));
        }
    }
    pairs
}

fn ids(server: &Server) -> HashSet<&ItemId> {
    server.listed().map(|item| &item.id).collect()
}

impl Snapshots {
    /// Whether the head no longer has a snapshot in the place of `origin`.
    fn has_left(&self, origin: &Server) -> bool {
        !self.head.contains_key(&origin.name) || self.abandoned.contains(&origin.name)
    }

    /// Those from snapshots that have left come first, and among them the largest.
    fn transfers(&self) -> Vec<Transfer<'_>> {
        let origins: Vec<&Arc<Server>> = self
            .base
            .values()
            .flatten()
            .chain(&self.possible_origins)
            .collect();
        let mut origins_by_item = HashMap::<&ItemId, Vec<usize>>::default();
        for (position, origin) in origins.iter().enumerate() {
            for id in ids(origin) {
                origins_by_item.entry(id).or_default().push(position);
            }
        }
        let mut gained = BTreeMap::<(usize, usize), HashSet<&ItemId>>::new();
        for (receiver, head) in self.head.values().enumerate() {
            let had = match self.base.get(&head.name) {
                Some(Ok(base)) => ids(base),
                _ => HashSet::default(),
            };
            for id in ids(head).difference(&had) {
                for origin in origins_by_item.get(id).into_iter().flatten() {
                    gained.entry((*origin, receiver)).or_default().insert(id);
                }
            }
        }
        let mut transfers = Vec::new();
        for ((origin, receiver), items) in gained {
            transfers.push(Transfer {
                origin: origins[origin],
                receiver,
                items,
            });
        }
        transfers.sort_by_key(|transfer| {
            (
                !self.has_left(transfer.origin),
                Reverse(transfer.items.len()),
            )
        });
        transfers
    }

    /// The items that left the origin for `pair`. For a copy of the origin, those that stayed too.
    fn part_taken_over(&self, transfer: &Transfer<'_>, pair: &Pair) -> Server {
        let origin = transfer.origin;
        let are_variants =
            self.declared.contains(&pair.head.name) && self.declared.contains(&origin.name);
        let is_copy = matches!(pair.base, Baseline::Absent)
            && !are_variants
            && looks_copied(transfer, &pair.head);
        let stayed = match self.head.get(&origin.name) {
            Some(origin_at_head) if !self.has_left(origin) && !is_copy => ids(origin_at_head),
            _ => HashSet::default(),
        };
        let already_compared = match &pair.base {
            Baseline::Moved(base) => ids(base),
            _ => HashSet::default(),
        };
        origin.part(|id| {
            transfer.items.contains(id) && !stayed.contains(id) && !already_compared.contains(id)
        })
    }
}

/// Whether a new snapshot has most of an old one's items, some in the same words. Unrelated
/// servers may share only names.
fn looks_copied(transfer: &Transfer<'_>, arrival: &Server) -> bool {
    let has_most = transfer.items.len() * 2 > transfer.origin.listed().count();
    let tools = arrival.items(Kind::Tool).iter();
    let described: HashSet<_> = tools
        .map(|tool| (&tool.id, tool.definition.description()))
        .collect();
    let shares_words = transfer.origin.tools().any(|tool| {
        let description = tool.definition.description();
        !description.is_empty() && described.contains(&(&tool.id, description))
    });
    has_most && shares_words
}

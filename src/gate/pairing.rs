//! Decides which snapshot at the head continues which at the base, so that no move hides a break.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::inputs::Pair;
use crate::base::error::Result;
use crate::model::item::{ItemId, Kind};
use crate::model::server::Server;

/// The snapshots of both sides, by name.
#[derive(Default)]
pub struct Sides {
    pub base: BTreeMap<String, Result<Arc<Server>>>,
    pub head: BTreeMap<String, Arc<Server>>,
    /// Files of the base that no glob names, and that a new snapshot may have come from.
    pub strays: Vec<Arc<Server>>,
    /// Snapshots that are still there, and that the head's configuration no longer names.
    pub abandoned: BTreeSet<String>,
    /// Snapshots that `[[server]]` entries declare. They may be variants of each other on purpose.
    pub declared: BTreeSet<String>,
}

fn ids(server: &Server) -> HashSet<&ItemId> {
    server.listed().map(|item| &item.id).collect()
}

pub fn pairs(sides: Sides) -> Vec<Pair> {
    let Sides {
        base,
        head,
        strays,
        abandoned,
        declared,
    } = &sides;
    let pair = |head: Arc<Server>, is_gone| Pair {
        base: base.get(&head.name).cloned(),
        head,
        is_gone,
        is_moved: false,
        adopted: Vec::new(),
    };
    let mut pairs: Vec<Pair> = head
        .values()
        .map(|head| pair(head.clone(), false))
        .collect();
    let origins: Vec<&Arc<Server>> = base.values().flatten().chain(strays).collect();
    let mut holders = HashMap::<&ItemId, Vec<usize>>::default();
    for (index, origin) in origins.iter().enumerate() {
        ids(origin)
            .into_iter()
            .for_each(|id| holders.entry(id).or_default().push(index));
    }
    // For each origin, the pairs that gained some of its items, most first.
    let mut gains = vec![BTreeMap::<usize, HashSet<&ItemId>>::new(); origins.len()];
    for (index, server) in head.values().enumerate() {
        let had = pairs[index]
            .readable_base()
            .map(|base| ids(base))
            .unwrap_or_default();
        for id in ids(server).into_iter().filter(|id| !had.contains(id)) {
            holders
                .get(id)
                .into_iter()
                .flatten()
                .for_each(|origin| _ = gains[*origin].entry(index).or_default().insert(id));
        }
    }
    let has_left =
        |origin: &Server| !head.contains_key(&origin.name) || abandoned.contains(&origin.name);
    let mut order: Vec<(usize, usize)> = gains
        .iter()
        .enumerate()
        .flat_map(|(origin, all)| all.keys().map(move |heir| (origin, *heir)))
        .collect();
    order.sort_by_key(|(origin, heir)| {
        (
            !has_left(origins[*origin]),
            std::cmp::Reverse(gains[*origin][heir].len()),
        )
    });

    let mut first_heirs = HashMap::<usize, usize>::default();
    for (index, heir) in order {
        let (origin, gained, pair) = (origins[index], &gains[index][&heir], &mut pairs[heir]);
        // A second heir with other items is a part of a split. With the same items, it is as much the server as the first.
        let is_whole = first_heirs
            .get(&index)
            .is_none_or(|first| !gains[index][first].is_disjoint(gained));
        if pair.base.is_none() && has_left(origin) && is_whole {
            (pair.base, pair.is_moved) = (Some(Ok(origin.clone())), true);
            first_heirs.entry(index).or_insert(heir);
            continue;
        }
        let kept = head
            .get(&origin.name)
            .filter(|_| !has_left(origin))
            .map(|it| ids(it))
            .unwrap_or_default();
        let are_variants = declared.contains(&pair.head.name) && declared.contains(&origin.name);
        let is_copy = pair.base.is_none() && !are_variants && is_copy(origin, &pair.head, gained);
        let taken = pair
            .readable_base()
            .filter(|_| pair.is_moved)
            .map(|it| ids(it))
            .unwrap_or_default();
        let adopted = origin.part(|id| {
            gained.contains(id) && !taken.contains(id) && (is_copy || !kept.contains(id))
        });
        pair.adopted
            .extend(adopted.listed().next().is_some().then_some(adopted.clone()));
    }
    let moved: HashSet<&str> = first_heirs
        .keys()
        .map(|index| origins[*index].name.as_str())
        .collect();
    let gone = base
        .keys()
        .filter(|name| !head.contains_key(*name) && !moved.contains(name.as_str()));
    pairs.extend(gone.map(|name| pair(Arc::new(Server::empty(name)), true)));
    pairs
}

/// Whether a new snapshot has most of an old one's items, some in the same words. Other servers may share only names.
fn is_copy(origin: &Server, arrival: &Server, shared: &HashSet<&ItemId>) -> bool {
    let described: HashSet<_> = arrival
        .items(Kind::Tool)
        .iter()
        .map(|tool| (&tool.id, tool.definition.description()))
        .collect();
    shared.len() * 2 > origin.listed().count()
        && origin.tools().any(|tool| {
            !tool.definition.description().is_empty()
                && described.contains(&(&tool.id, tool.definition.description()))
        })
}

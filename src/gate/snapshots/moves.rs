//! The moves of snapshots that are evident without weighing their items.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashSet;

use crate::base::before_after::BeforeAfter;
use crate::base::ordered::grouped;
use crate::model::config::Declaration;
use crate::model::item::ItemId;
use crate::model::server::Server;

/// The old snapshot of each `[[server]]` that now points at another, by the new one.
pub fn repointed(entries: BeforeAfter<&[Declaration]>) -> BTreeMap<&str, &str> {
    let named = entries.map(|side| {
        side.iter()
            .map(|entry| &entry.snapshot)
            .collect::<HashSet<_>>()
    });
    let dropped = entries
        .before
        .iter()
        .filter(|entry| !named.after.contains(&entry.snapshot));
    let arrived = entries
        .after
        .iter()
        .filter(|entry| !named.before.contains(&entry.snapshot));
    let mut left = BeforeAfter::new(dropped.collect(), arrived.collect());

    let mut same = take_unique(&mut left, |entry| {
        (
            &entry.command,
            &entry.url,
            &entry.cwd,
            &entry.env,
            &entry.headers,
        )
    });
    same.extend(take_unique(&mut left, |entry| {
        (&entry.command, &entry.url, &entry.cwd)
    }));
    // The only entry that changed is the same server, even if it also starts otherwise.
    same.extend(take_unique(&mut left, |_| ()));
    same.into_iter()
        .map(|pair| (pair.after.snapshot.as_str(), pair.before.snapshot.as_str()))
        .collect()
}

/// Pairs snapshots that are gone with new ones: by the names of their file and its folder, and
/// then by having the very same items.
pub fn evident(mut left: BeforeAfter<Vec<&Server>>) -> Vec<BeforeAfter<&Server>> {
    let mut moves = Vec::new();
    for pair in take_unique(&mut left, |server| {
        server.name.rsplit('/').take(2).collect::<Vec<_>>()
    }) {
        if ids(pair.before).is_disjoint(&ids(pair.after)) {
            left.before.push(pair.before);
            left.after.push(pair.after);
        } else {
            moves.push(pair);
        }
    }
    if left.before.is_empty() || left.after.is_empty() {
        return moves;
    }
    left.before
        .retain(|server| server.listed().next().is_some());
    let by_content = left.map(|servers| grouped(servers, |server| content(server)));
    for (content, origins) in by_content.before {
        let arrivals = by_content.after.get(&content).into_iter().flatten();
        moves.extend(
            origins
                .into_iter()
                .zip(arrivals)
                .map(|(origin, arrival)| BeforeAfter::new(origin, *arrival)),
        );
    }
    moves
}

pub fn ids(server: &Server) -> HashSet<&ItemId> {
    server.listed().map(|item| &item.id).collect()
}

fn content(server: &Server) -> Vec<String> {
    server
        .listed()
        .map(|item| item.definition.0.to_string())
        .collect()
}

/// Takes out the pairs whose key is had by exactly one on each side.
fn take_unique<'t, T, K: Hash + Eq>(
    left: &mut BeforeAfter<Vec<&'t T>>,
    key: impl Fn(&'t T) -> K,
) -> Vec<BeforeAfter<&'t T>> {
    let mut groups = std::mem::take(left).map(|side| grouped(side, |each| key(each)));
    let mut pairs = Vec::new();
    for (key, before) in groups.before {
        let after = groups.after.swap_remove(&key).unwrap_or_default();
        if let ([before], [after]) = (&before[..], &after[..]) {
            pairs.push(BeforeAfter::new(*before, *after));
        } else {
            left.before.extend(before);
            left.after.extend(after);
        }
    }
    left.after.extend(groups.after.into_values().flatten());
    pairs
}

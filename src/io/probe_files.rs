//! Reads the probes of each snapshot on both sides, so that a change cannot drop one unseen.

use std::sync::Arc;

use super::tree::Tree;
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::{encoding, paths};
use crate::gate::{Side, Wanted};
use crate::model::probe::{DEFAULT_FILE, Probe};
use crate::probe;

/// Returns the error of a file at the base that is malformed, and that this change may be repairing.
pub fn attach(
    sides: &mut BeforeAfter<Side>,
    trees: &BeforeAfter<Tree>,
    wanted: &BeforeAfter<Wanted>,
) -> Result<Option<Error>> {
    let mut malformed = None;
    let mut has_probes = false;
    for (name, server) in &mut sides.before.snapshots {
        let Ok(server) = server else { continue };
        match read(name, &trees.before, &wanted.before) {
            Ok(probes) if probes.is_empty() => {}
            Ok(probes) => {
                has_probes = true;
                Arc::make_mut(server).probes = probes;
            }
            Err(error @ Error::Malformed { .. }) => malformed = Some(error),
            Err(unavailable) => return Err(unavailable),
        }
    }
    for (name, server) in &mut sides.after.snapshots {
        // Nothing sends the probes of a server whose entry was deleted.
        let has_lost_entry =
            wanted.before.entry_of(name).is_some() && wanted.after.entry_of(name).is_none();
        if let Ok(server) = server
            && has_probes
            && !has_lost_entry
        {
            Arc::make_mut(server).probes = read(name, &trees.after, &wanted.after)?;
        }
    }
    Ok(malformed)
}

fn read(snapshot: &str, tree: &Tree, wanted: &Wanted) -> Result<Vec<Probe>> {
    let named = wanted
        .entry_of(snapshot)
        .and_then(|entry| entry.probes.clone());
    let beside = || paths::normalized(paths::folder_of(snapshot), DEFAULT_FILE);
    let path = named.or_else(beside).unwrap_or_default();
    match tree.read(&path)? {
        Some(bytes) => probe::parse(&path, encoding::decode(&path, &bytes)?),
        None => Ok(Vec::new()),
    }
}

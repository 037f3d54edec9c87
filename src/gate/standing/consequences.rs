//! Breaks that only follow from a removal which the policy allows, and pass with it.

use foldhash::{HashMap, HashSet};

use crate::diff::Edit;
use crate::gate::facts::entry::{Entry, Excuse, Standing};
use crate::model::item::{ItemId, Kind};
use crate::model::server::Server;
use crate::schema::{Flow, SchemaEdit, Step};

/// The last step of renaming a required argument: the old one goes on its sunset, and the
/// successor that its notice named becomes required.
pub fn allow_required_successors(entries: &mut [Entry]) {
    let mut successors = HashSet::<(ItemId, Vec<Step>)>::default();
    for Entry {
        change, standing, ..
    } in entries.iter()
    {
        let was_announced = matches!(
            standing.excuse(),
            Some(Excuse::SunsetPassed(_) | Excuse::Deprecated)
        );
        if was_announced
            && change.flow() == Some(Flow::Input)
            && let Some((_, parent)) = change.route().split_last()
            && let Some(notice) = &change.deprecation.before
            && let Some(successor) = &notice.successor
        {
            let route = [parent, &[Step::Property(successor.clone())]].concat();
            successors.insert((change.item.clone(), route));
        }
    }
    for entry in entries.iter_mut().filter(|entry| entry.is_open()) {
        let change = &entry.change;
        let is_now_required = matches!(
            change.schema_edit(),
            Some(SchemaEdit::Required { now: true, .. })
        );
        if is_now_required
            && change.flow() == Some(Flow::Input)
            && successors.contains(&(change.item.clone(), change.route().to_vec()))
        {
            entry.standing = Standing::Allowed(Excuse::Successor);
        }
    }
}

/// An SDK stops declaring a list when its last item goes.
pub fn allow_emptied_capabilities(entries: &mut [Entry], head: &Server) {
    let mut are_removals_allowed = HashMap::<&str, bool>::default();
    for entry in entries
        .iter()
        .filter(|entry| matches!(entry.change.edit, Edit::Removed { .. }))
    {
        let all_so_far = are_removals_allowed
            .entry(entry.change.item.kind.capability())
            .or_insert(true);
        *all_so_far &= entry.standing.excuse().is_some();
    }
    for kind in Kind::LISTED {
        if !head.items(kind).is_empty() {
            are_removals_allowed.remove(kind.capability());
        }
    }
    for entry in entries.iter_mut().filter(|entry| entry.is_open()) {
        if let Edit::Capability { keys, now: false } = &entry.change.edit
            && let [capability] = &keys[..]
            && are_removals_allowed.get(capability.as_str()) == Some(&true)
        {
            entry.standing = Standing::Allowed(Excuse::LastItemGone);
        }
    }
}

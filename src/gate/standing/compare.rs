//! Finds the changes of each pair that count, and the recorded calls that they hit.

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::diff::alias_rows::RowChecker;
use crate::diff::{self, Budget, Change, Dropped, DroppedCheck, Edit};
use crate::gate::acknowledgments::fingerprint::fingerprint;
use crate::gate::calls::tally::{CallFate, Tally};
use crate::gate::facts::entry::{Affected, Entry};
use crate::gate::facts::inputs::{Inputs, RecordedCalls};
use crate::gate::facts::pair::{Baseline, Pair};
use crate::gate::facts::verdict::Verdict;
use crate::gate::facts::warning::Warning;
use crate::model::config::Config;
use crate::model::item::{ItemId, Kind};
use crate::model::role::Owner;
use crate::model::server::Server;
use crate::schema::{Effect, Proof};
use crate::snapshot::alias_table;

/// A pair with its entries.
pub struct ComparedPair<'i> {
    pub pair: &'i Pair,
    pub entries: Vec<Entry>,
    /// Whether its head is the workspace's copy of a snapshot that another pair has as committed.
    pub is_refreshed: bool,
}

/// Also tells `verdict` of the warnings, the calls and the ignored changes.
pub fn compare<'i>(inputs: &'i Inputs, verdict: &mut Verdict) -> Result<Vec<ComparedPair<'i>>> {
    let config = &inputs.config;
    reject_unknown_tools(inputs)?;
    reject_rows_that_lead_nowhere(inputs.pairs.iter().map(|pair| &*pair.head))?;
    reject_rehearsals_without_snapshot(inputs)?;
    verdict.warnings.clone_from(&inputs.warnings);
    let is_vendor = |pair: &Pair| pair.owner == Owner::Vendor;
    verdict.has_only_vendors = !inputs.pairs.is_empty() && inputs.pairs.iter().all(is_vendor);

    let mut budget = Budget::new();
    let mut compared = Vec::new();
    let committed = inputs.pairs.iter().map(|pair| (pair, false));
    for (pair, is_refreshed) in committed.chain(inputs.refreshed.iter().map(|pair| (pair, true))) {
        let mut changes = changes_of(pair, config, &mut budget)?;
        changes.extend(rehearsed_changes(pair, inputs));
        let entries = changes
            .into_iter()
            .map(|change| Entry::new(change, pair))
            .collect();
        compared.push(ComparedPair {
            pair,
            entries,
            is_refreshed,
        });
        verdict
            .warnings
            .extend(pair.head.gaps.iter().cloned().map(Warning::Gap));
    }
    if let Some(calls) = &inputs.recorded_calls {
        let total = count_calls(calls.as_ref(), &mut compared, config)?;
        if total.of == 0 {
            verdict.warnings.push(Warning::NoCallMatched);
        }
        verdict.calls = Some(total);
    }
    if !inputs.refreshed.is_empty() {
        drop_repeated_entries(&mut compared);
    }
    for ComparedPair { pair, entries, .. } in &mut compared {
        let all = entries.len();
        entries.retain(|entry| change_counts(&entry.change, pair, config));
        verdict.ignored += all - entries.len();
    }
    Ok(compared)
}

/// What a rehearsal found about the head of a pair.
pub fn rehearsed_changes(pair: &Pair, inputs: &Inputs) -> Vec<Change> {
    let mut changes = Vec::new();
    for rehearsal in inputs
        .probed
        .rehearsals
        .iter()
        .filter(|each| each.snapshot == pair.head.name)
    {
        changes.extend(rehearsal.differences.iter().cloned().map(Change::rehearsed));
        if rehearsal.is_given_up() {
            let check = DroppedCheck {
                what: Dropped::Rehearsal,
                arguments: None,
            };
            changes.push(Change::new(
                ItemId::server(),
                Edit::CheckDropped(Box::new(check)),
                Effect::Breaking(Proof::Rule),
            ));
        }
    }
    changes
}

/// What it found would be lost.
pub fn reject_rehearsals_without_snapshot(inputs: &Inputs) -> Result<()> {
    for rehearsal in &inputs.probed.rehearsals {
        if !rehearsal.differences.is_empty()
            && inputs
                .pairs
                .iter()
                .all(|pair| pair.head.name != rehearsal.snapshot)
        {
            return Err(Error::io(
                &rehearsal.snapshot,
                "has differences in the rehearsal, and is not among the snapshots that are checked. Add it to them.",
            ));
        }
    }
    Ok(())
}

/// Of a snapshot in the workspace, only what the committed one does not show is reported.
fn drop_repeated_entries(compared: &mut [ComparedPair<'_>]) {
    let identity = |entry: &Entry| (entry.snapshot.clone(), fingerprint(&entry.change));
    let committed = compared.iter().filter(|each| !each.is_refreshed);
    let shown: HashSet<_> = committed
        .flat_map(|each| &each.entries)
        .map(identity)
        .collect();
    for each in compared.iter_mut().filter(|each| each.is_refreshed) {
        each.entries
            .retain(|entry| !shown.contains(&identity(entry)));
    }
}

fn changes_of(pair: &Pair, config: &Config, budget: &mut Budget) -> Result<Vec<Change>> {
    let threshold = config.rename_threshold();
    let mut changes = Vec::new();
    if let Baseline::Unreadable(error) = &pair.base {
        let edit = Edit::BaselineUnreadable(error.clone());
        changes.push(Change::by_rule(ItemId::new(Kind::Server, "*"), edit));
    }
    let mut diff = |servers: BeforeAfter<&Server>| {
        diff::changes(servers, threshold, &pair.possible_sdks, budget)
    };
    if let Some(base) = pair.base_server() {
        changes.extend(diff(BeforeAfter::new(base, &pair.head))?);
    }
    if let Some(base) = pair.base_server()
        && pair.owner == Owner::Maintainer
    {
        changes.extend(diff::start_changes(BeforeAfter::new(
            &base.start,
            &pair.head.start,
        )));
    }
    for before in &pair.taken_over {
        let ids: HashSet<&ItemId> = before.listed().map(|item| &item.id).collect();
        let after = pair.head.part(|id| ids.contains(id));
        changes.extend(diff(BeforeAfter::new(before, &after))?);
    }
    Ok(changes)
}

/// Whether `tools` lets an item count, in its present snapshot or in an earlier one.
pub fn item_counts(name: &str, pair: &Pair, config: &Config) -> bool {
    pair.snapshot_names()
        .any(|snapshot| config.counts_item(snapshot, name))
}

pub fn change_counts(change: &Change, pair: &Pair, config: &Config) -> bool {
    let new_name = change.at_head.as_ref().map(|at_head| &at_head.item.name);
    // What could not be read may hold any item.
    let is_unread_list =
        change.item.kind == Kind::Server && matches!(change.edit, Edit::Opaque { .. });
    // The model is offered a new tool, whether or not anyone has asked for it.
    let is_new_offer = pair.owner == Owner::Vendor && change.is_new_tool();
    // It also reads a vendor's instructions, whichever tools are in use.
    let is_instruction =
        pair.owner == Owner::Vendor && change.item.kind == Kind::Server && change.is_rewording();
    change.is_unreadable_baseline()
        || is_instruction
        || is_new_offer
        || is_unread_list
        || item_counts(&change.item.name, pair, config)
        || new_name.is_some_and(|name| item_counts(name, pair, config))
}

/// Variants of a server may share a table, so a row must hold for only one of them.
pub fn reject_rows_that_lead_nowhere<'s>(servers: impl Iterator<Item = &'s Server>) -> Result<()> {
    let mut faults = IndexMap::new();
    for server in servers {
        let checker = RowChecker::new(server);
        for (position, row) in server.aliases.iter().enumerate() {
            let fault = checker
                .fault(row)
                .map(|cause| alias_table::row_error(row, cause));
            let known = faults
                .entry((&row.place.file, position))
                .or_insert(fault.clone());
            if fault.is_none() {
                *known = None;
            }
        }
    }
    faults.into_values().flatten().next().map_or(Ok(()), Err)
}

/// A typo in `tools` would let every break pass. Only the head's list is held to this: the base's
/// may name what is long gone, and the change that repairs it must be able to merge.
fn reject_unknown_tools(inputs: &Inputs) -> Result<()> {
    let config = &inputs.config;
    let Some(tools) = config.tools.as_ref().or(config.tools_to_come.as_ref()) else {
        return Ok(());
    };
    let mut known = Vec::new();
    for server in inputs.pairs.iter().flat_map(Pair::servers) {
        known.extend(
            server
                .listed_and_itself()
                .map(|item| (server.name.as_str(), &*item.id.name)),
        );
    }
    for glob in &tools.included {
        if !known.is_empty()
            && !known
                .iter()
                .any(|(snapshot, name)| glob.matches(snapshot, name))
        {
            let names: IndexSet<&str> = known.iter().map(|(_, name)| *name).collect();
            let hint = suggestion(glob.as_str(), names.iter().copied());
            return Err(Error::Usage(format!(
                "no tool matches {} at the base or the head. {hint}",
                quoted(glob.as_str())
            )));
        }
    }
    Ok(())
}

/// Returns the calls that any break hits, among all calls of tools that count.
fn count_calls(
    calls: &dyn RecordedCalls,
    compared: &mut [ComparedPair<'_>],
    config: &Config,
) -> Result<Affected> {
    let mut tallies = Vec::new();
    for each in compared {
        if let Some(base) = each.pair.base_server() {
            let tally = Tally::new(BeforeAfter::new(base, &each.pair.head), &each.entries);
            tallies.push((tally, each));
        }
    }
    let mut total = Affected::default();
    calls.for_each(&mut |call| {
        let misfits: Vec<_> = tallies
            .iter()
            .map(|(tally, each)| tally.misfit(&call, config.name_in_clients(&each.pair.head.name)))
            .collect();
        // Where servers share a tool's name, a call went to one that declares most of its keys.
        let least = misfits.iter().flatten().min().copied();
        let mut worst = CallFate::NoSuchTool;
        for ((tally, each), misfit) in tallies.iter_mut().zip(misfits) {
            if misfit.is_none() || misfit != least {
                continue;
            }
            let fate = tally.add(&call, &each.entries);
            if item_counts(tally.tool_name(&call), each.pair, config) {
                worst = worst.max(fate);
            }
        }
        if worst != CallFate::NoSuchTool {
            total.of += 1;
        }
        if worst == CallFate::Hit {
            total.count += 1;
        }
    })?;
    for (tally, each) in tallies {
        tally.finish(&mut each.entries, each.pair);
    }
    Ok(total)
}

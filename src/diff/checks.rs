//! The changes to what `probe` holds a server to: its probes, and the shapes that were recorded.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde_json::Value;

use super::change::{Change, Edit};
use super::dropped::{Dropped, DroppedCheck};
use super::loss::Loss;
use super::matching::Matching;
use super::results::{Shortfall, pooled_shortfall, shortfall};
use crate::base::before_after::BeforeAfter;
use crate::base::subset::is_subset;
use crate::model::alias::Alias;
use crate::model::item::{ItemId, Kind};
use crate::model::probe::{Call, Probe};
use crate::model::results::Results;
use crate::model::server::Server;

struct CheckComparer<'s> {
    tables: BeforeAfter<&'s [Alias]>,
    /// The renames that no alias covers, by the old name.
    renamed: HashMap<&'s ItemId, &'s ItemId>,
    /// Their removal is a break of its own.
    removed: HashSet<&'s ItemId>,
    at_base: HashSet<&'s ItemId>,
    dropped: IndexSet<(ItemId, DroppedCheck)>,
    lost: IndexSet<(ItemId, Loss)>,
}

/// `tables` hold only the rows that lead somewhere.
pub fn changes(
    servers: BeforeAfter<&Server>,
    matchings: &[&Matching<'_>],
    tables: BeforeAfter<&[Alias]>,
) -> Vec<Change> {
    if servers.before.probes.is_empty() && servers.before.results == Results::default() {
        return Vec::new();
    }
    let pairs = matchings.iter().flat_map(|matching| &matching.pairs);
    let removed = matchings.iter().flat_map(|matching| &matching.removed);
    let mut comparer = CheckComparer {
        tables,
        renamed: pairs
            .map(|pair| (&pair.before.id, &pair.after.id))
            .collect(),
        removed: removed.map(|item| &item.id).collect(),
        at_base: servers.before.listed().map(|item| &item.id).collect(),
        dropped: IndexSet::new(),
        lost: IndexSet::new(),
    };
    let results = BeforeAfter::new(
        servers.before.results.through(tables.before),
        servers.after.results.through(tables.after),
    );
    let weakened = comparer.compare_probes(
        servers.map(|server| server.probes.as_slice()),
        &results.before,
    );
    comparer.compare_results(results.as_ref(), &weakened);

    let mut changes = Vec::new();
    for (item, loss) in comparer.lost {
        changes.push(Change::by_rule(item, Edit::ResultShape(loss)));
    }
    for (item, check) in comparer.dropped {
        changes.push(Change::by_rule(item, Edit::CheckDropped(Box::new(check))));
    }
    changes
}

impl CheckComparer<'_> {
    /// What a call of the base is at the head. `None` if one of the two has nothing for it to call.
    fn at_head(&self, call: &Call) -> Option<Call> {
        // Most resources are served by a template, and not listed.
        let is_known = call.item.kind == Kind::Resource || self.at_base.contains(&call.item);
        if !is_known || self.removed.contains(&call.item) {
            return None;
        }
        let mut later = call.through(self.tables.after);
        if let Some(renamed) = self.renamed.get(&later.item) {
            later.item = ItemId::clone(renamed);
        }
        Some(later)
    }

    fn drop_check(&mut self, call: &Call, what: Dropped) {
        let arguments = Some(call.arguments.clone());
        self.dropped
            .insert((call.item.clone(), DroppedCheck { what, arguments }));
    }

    /// Returns the calls of the base for which a check was dropped.
    fn compare_probes(&mut self, probes: BeforeAfter<&[Probe]>, recorded: &Results) -> Vec<Call> {
        let mut by_call = BTreeMap::<Call, Vec<&Probe>>::new();
        for probe in probes.after {
            by_call
                .entry(probe.call.through(self.tables.after))
                .or_default()
                .push(probe);
        }
        let mut weakened = Vec::new();
        for old in probes.before {
            let call = old.call.through(self.tables.before);
            let Some(later) = self.at_head(&call) else {
                continue;
            };
            let has_record = recorded.by_call.contains_key(&call)
                || recorded.pooled.contains_key(&*call.item.name);
            let successors = by_call.get(&later).into_iter().flatten();
            let faults = Vec::from_iter(
                successors.map(|new| weakening(BeforeAfter::new(old, new), has_record)),
            );
            if faults.contains(&None) {
                continue;
            }
            let what = faults.into_iter().flatten().next();
            self.drop_check(&call, what.unwrap_or(Dropped::Probe));
            weakened.push(call);
        }
        weakened.sort();
        weakened
    }

    /// A record that follows its probe is no second change.
    fn compare_results(&mut self, results: BeforeAfter<&Results>, weakened: &[Call]) {
        for (call, old) in &results.before.by_call {
            let Some(later) = self.at_head(call) else {
                continue;
            };
            let is_reported = weakened.binary_search(call).is_ok();
            let Some(new) = results.after.by_call.get(&later) else {
                if !is_reported {
                    self.drop_check(call, Dropped::Record);
                }
                continue;
            };
            let Shortfall {
                losses, loosened, ..
            } = shortfall(BeforeAfter::new(old, new));
            self.lost
                .extend(losses.into_iter().map(|loss| (call.item.clone(), loss)));
            if !is_reported {
                for pointer in loosened {
                    self.drop_check(call, Dropped::Keys(pointer));
                }
            }
        }
        self.compare_pooled(results);
    }

    fn compare_pooled(&mut self, results: BeforeAfter<&Results>) {
        let at_head = results.after.all_pooled();
        for (tool, old) in &results.before.pooled {
            let item = ItemId::new(Kind::Tool, tool);
            let Some(later) =
                self.at_head(&Call::new(item.clone(), Value::Object(Default::default())))
            else {
                continue;
            };
            let name = &*later.item.name;
            let mut dropped = vec![Dropped::Record];
            if let Some(new) = at_head.get(name) {
                let Shortfall {
                    losses,
                    loosened,
                    new_maps,
                } = pooled_shortfall(BeforeAfter::new(old, new));
                self.lost
                    .extend(losses.into_iter().map(|loss| (item.clone(), loss)));
                // The shapes of single calls add up to a looser one, and still hold each call to more.
                let pointers = if results.after.pooled.contains_key(name) {
                    loosened
                } else {
                    new_maps
                };
                dropped = pointers.into_iter().map(Dropped::Keys).collect();
            }
            for what in dropped {
                self.dropped.insert((
                    item.clone(),
                    DroppedCheck {
                        what,
                        arguments: None,
                    },
                ));
            }
        }
    }
}

/// `None` if the probe afterwards holds the call to all that the one before did.
fn weakening(probes: BeforeAfter<&Probe>, has_record: bool) -> Option<Dropped> {
    let BeforeAfter { before, after } = probes;
    if before.fails != after.fails {
        return Some(Dropped::Outcome {
            now_fails: after.fails,
        });
    }
    if after.writes && !before.writes {
        return Some(Dropped::Repeats);
    }
    let expects_as_much = match (&before.expect, &after.expect) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(Value::String(part)), Some(Value::String(text))) => text.contains(part),
        (Some(expected), Some(now)) => is_subset(expected, now),
    };
    let is_still_saved = |pointer: &String| after.save.iter().any(|(_, saved)| saved == pointer);
    if !expects_as_much
        || !before
            .save
            .iter()
            .all(|(_, pointer)| is_still_saved(pointer))
    {
        return Some(Dropped::Expectation(after.expect.clone()));
    }
    let new_map = after
        .maps
        .iter()
        .find(|map| has_record && !before.maps.contains(map));
    new_map.cloned().map(Dropped::Keys)
}

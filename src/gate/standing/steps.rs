//! Covers a break by the commits that made it.
//!
//! Two pull requests each take a value out of an enum, with a line each. From the last release to
//! the next, that is one break, which neither line describes. It is covered because a chain of
//! comparisons leads from the base to the head, and none of them has an open change to its item.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::compare::{ComparedPair, compare};
use super::excuses;
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::diff::{Change, Edit};
use crate::gate::acknowledgments::ledger::Ledger;
use crate::gate::facts::entry::{Entry, Excuse, Standing};
use crate::gate::facts::inputs::{Inputs, Stop, Timeline};
use crate::gate::facts::verdict::Verdict;
use crate::gate::facts::warning::Warning;
use crate::model::item::ItemId;

/// Past this many comparisons, what is still open stays so.
const MAX_COMPARISONS: usize = 2_000;

/// One comparison between two stops.
#[derive(Default)]
struct JudgedStep {
    snapshots: HashSet<String>,
    entries: HashMap<ItemId, Vec<Entry>>,
    has_landed: bool,
}

/// How far the chain for one item has come.
struct Walkthrough {
    /// The item, under each name that it has had.
    names: IndexSet<ItemId>,
    snapshots: Vec<String>,
    last_stop: usize,
    /// The changes on the way that may explain an open one.
    causes: Vec<Entry>,
}

struct StepJudge<'i> {
    inputs: &'i Inputs,
    timeline: &'i dyn Timeline,
    stops: Vec<Stop>,
    /// The lines of the whole range. One may come in a later commit than its break.
    ledger: Ledger<'i>,
    judged: BTreeMap<(usize, usize), JudgedStep>,
}

pub fn cover_by_steps(
    compared: &mut [ComparedPair<'_>],
    inputs: &Inputs,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let has_open = compared
        .iter()
        .any(|each| each.entries.iter().any(may_be_covered));
    let Some(timeline) = inputs.timeline.as_deref().filter(|_| has_open) else {
        return Ok(());
    };
    if inputs.acknowledgments.is_empty() && !timeline.starts_at_release() {
        return Ok(());
    }
    let stops = match timeline.stops() {
        Ok(stops) if stops.len() > 2 => stops,
        Ok(_) => return Ok(()),
        Err(error) => {
            warnings.push(Warning::StepsNotChecked(error));
            return Ok(());
        }
    };
    // The commits of a branch are tried only if the steps between merges do not do.
    let last = stops.len() - 1;
    let coarse: Vec<usize> = (1..=last)
        .filter(|stop| stops[*stop].has_landed || *stop == last)
        .collect();
    let fine: Vec<usize> = (1..=last).collect();
    let mut judge = StepJudge {
        inputs,
        timeline,
        stops,
        ledger: Ledger::new(&inputs.acknowledgments)?,
        judged: BTreeMap::new(),
    };
    for route in [coarse, fine] {
        for each in compared.iter_mut() {
            judge.cover_pair(each, &route);
        }
    }

    let (used, _) = judge.ledger.used_and_idle();
    let used: HashSet<_> = used.into_iter().map(|line| &line.place).collect();
    warnings.retain(|warning| !matches!(warning, Warning::IdleLine(place) if used.contains(place)));
    Ok(())
}

/// No step has recorded calls, or a base that cannot be read.
fn may_be_covered(entry: &Entry) -> bool {
    entry.is_open()
        && !matches!(
            entry.change.edit,
            Edit::RejectedCall(_) | Edit::BaselineUnreadable(_)
        )
}

impl StepJudge<'_> {
    fn cover_pair(&mut self, compared: &mut ComparedPair<'_>, route: &[usize]) {
        let snapshots: Vec<String> = compared.pair.snapshot_names().map(str::to_owned).collect();
        let mut chains = HashMap::<ItemId, Walkthrough>::default();
        for entry in compared
            .entries
            .iter_mut()
            .filter(|entry| may_be_covered(entry))
        {
            let item = &entry.change.item;
            let chain = chains
                .entry(item.clone())
                .or_insert_with(|| self.follow(item, &snapshots, route));
            if chain.last_stop == self.stops.len() - 1
                && let Some(standing) = standing_by(&chain.causes, &entry.change)
            {
                entry.standing = standing;
            }
        }
    }

    /// A stop at which the item has an open change is passed over, since a later commit may undo
    /// that change or complete it.
    fn follow(&mut self, item: &ItemId, snapshots: &[String], route: &[usize]) -> Walkthrough {
        let mut chain = Walkthrough {
            names: IndexSet::from([item.clone()]),
            snapshots: snapshots.to_vec(),
            last_stop: 0,
            causes: Vec::new(),
        };
        for stop in route {
            if let Some(step) = self.step(chain.last_stop, *stop)
                && chain.extend_by(step)
            {
                chain.last_stop = *stop;
            }
        }
        chain
    }

    fn step(&mut self, from: usize, to: usize) -> Option<&JudgedStep> {
        if !self.judged.contains_key(&(from, to)) && self.judged.len() < MAX_COMPARISONS {
            // A step that cannot be judged holds no snapshot, and so extends no chain.
            let step = self.judge(from, to).unwrap_or_default();
            self.judged.insert((from, to), step);
        }
        self.judged.get(&(from, to))
    }

    fn judge(&mut self, from: usize, to: usize) -> Result<JudgedStep> {
        let stops = BeforeAfter::new(&self.stops[from], &self.stops[to]);
        let mut inputs = self.timeline.between(stops)?;
        // What an earlier commit of the same pull request configured or announced excuses nothing.
        if !stops.before.has_landed {
            inputs.config = self.inputs.config.clone();
        }
        if stops.after.has_landed {
            inputs.announced_on = stops.after.day;
        } else {
            inputs.acknowledgments.clear();
        }

        let mut step = JudgedStep {
            has_landed: stops.after.has_landed,
            ..JudgedStep::default()
        };
        let mut own_lines = Ledger::new(&inputs.acknowledgments)?;
        for mut each in compare(&inputs, &mut Verdict::default())? {
            excuses::apply_config(&mut each, &inputs, &mut Vec::new())?;
            step.snapshots
                .extend(each.pair.snapshot_names().map(str::to_owned));
            for mut entry in each.entries {
                let rests_on_notice = entry.standing.excuse().is_some_and(Excuse::rests_on_notice);
                if rests_on_notice && !stops.before.has_landed {
                    entry.standing = Standing::Open;
                }
                if entry.standing.is_gated()
                    && let Some(line) = self
                        .ledger
                        .cover(&entry)
                        .or_else(|| own_lines.cover(&entry))
                {
                    entry.standing = Standing::Acknowledged {
                        reason: line.reason.clone(),
                        excuse: None,
                    };
                }
                step.entries
                    .entry(entry.change.item.clone())
                    .or_default()
                    .push(entry);
            }
        }
        Ok(step)
    }
}

impl Walkthrough {
    /// Returns false, and changes nothing, if the step leaves a change to the item open.
    fn extend_by(&mut self, step: &JudgedStep) -> bool {
        let entries: Vec<&Entry> = self
            .names
            .iter()
            .filter_map(|name| step.entries.get(name))
            .flatten()
            .collect();
        let is_compared = self
            .snapshots
            .iter()
            .any(|name| step.snapshots.contains(name));
        if !is_compared || entries.iter().any(|entry| entry.is_open()) {
            return false;
        }
        for entry in entries {
            self.names.extend(
                entry
                    .change
                    .at_head
                    .as_ref()
                    .map(|at_head| at_head.item.clone()),
            );
            if entry.standing.is_gated() || step.has_landed {
                self.causes.push(entry.clone());
            }
        }
        true
    }
}

/// `None` if no step accounts for the change.
fn standing_by(causes: &[Entry], change: &Change) -> Option<Standing> {
    let mut reasons = IndexSet::new();
    let mut excuse = None;
    for cause in causes
        .iter()
        .filter(|cause| concern_one_field(&cause.change, change))
    {
        match &cause.standing {
            Standing::Acknowledged { reason, .. } => _ = reasons.insert(reason.as_str()),
            Standing::Allowed(own) => excuse = Some(*own),
            // It was harmless under the policy of its day, such as a notice that was long enough.
            _ if cause.change.topic() == change.topic() => {
                _ = excuse.get_or_insert(Excuse::PassedEarlier)
            }
            _ => {}
        }
    }
    if reasons.is_empty() {
        return excuse.map(Standing::Allowed);
    }
    Some(Standing::Acknowledged {
        reason: Vec::from_iter(reasons).join("; "),
        excuse: None,
    })
}

/// Whether one is to the other's field, or to something around it or inside it.
fn concern_one_field(cause: &Change, change: &Change) -> bool {
    let routes = |change: &'_ Change| match change.difference() {
        Some(difference) => [difference.route.clone(), difference.new_route.clone()],
        None => Default::default(),
    };
    let is_nested = routes(change)
        .iter()
        .any(|route| route.starts_with(cause.route()) || cause.route().starts_with(route));
    is_nested || (cause.renamed_to().is_some() && cause.renamed_to() == change.field_name())
}

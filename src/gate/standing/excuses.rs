//! Settles where each entry stands, by the configuration and then by the acknowledgments.

use foldhash::{HashMap, HashSet};

use super::compare::ComparedPair;
use super::{consequences, sunset};
use crate::base::error::Result;
use crate::diff::Change;
use crate::gate::acknowledgments::ledger::Ledger;
use crate::gate::facts::entry::{Entry, Excuse, Standing};
use crate::gate::facts::inputs::Inputs;
use crate::gate::facts::warning::Warning;
use crate::model::config::Treatment;
use crate::model::role::Owner;

pub fn apply_config(
    compared: &mut ComparedPair<'_>,
    inputs: &Inputs,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let ComparedPair { pair, entries, .. } = compared;
    let config = &inputs.config;
    entries.retain(|entry| {
        !(entry.change.is_caution() && config.treatment(entry.change.topic()) == Treatment::Off)
    });

    let mut taken_over_from = HashMap::default();
    for origin in &pair.taken_over {
        taken_over_from.extend(origin.listed().map(|item| (&item.id, &origin.name)));
    }
    let own_snapshot = &pair.base_server().unwrap_or(&pair.head).name;
    let at_head = inputs
        .of_each_side
        .as_ref()
        .map_or(config, |sides| &sides.after);
    let lacks_policy = at_head.deprecation_days.is_none() && pair.owner == Owner::Maintainer;
    let mut is_warned = warnings
        .iter()
        .any(|warning| matches!(warning, Warning::NoDeprecationPolicy));
    for entry in entries.iter_mut() {
        if let Some(error) = sunset::unreadable(&entry.change) {
            if config.deprecation_days.is_some() {
                return Err(error);
            }
            warnings.push(Warning::UnreadableSunset(error));
        }
        if lacks_policy && sunset::relies_on_notice(&entry.change) && !is_warned {
            warnings.push(Warning::NoDeprecationPolicy);
            is_warned = true;
        }
        if let Some(days) = config.deprecation_days {
            let announced_on = inputs
                .announced_on
                .unwrap_or(inputs.today)
                .min(inputs.today);
            sunset::require_notice(&mut entry.change, days, announced_on);
        }
        let snapshot_at_base = taken_over_from
            .get(&entry.change.item)
            .unwrap_or(&own_snapshot);
        entry.standing = standing(&entry.change, snapshot_at_base, inputs);
    }
    consequences::allow_required_successors(entries);
    consequences::allow_emptied_capabilities(entries, &pair.head);
    Ok(())
}

fn standing(change: &Change, snapshot_at_base: &str, inputs: &Inputs) -> Standing {
    let config = &inputs.config;
    let treatment = config.treatment(change.topic());
    if !change.is_breaking() && treatment != Treatment::Gated {
        return Standing::of(change);
    }
    // `unstable` is matched against the snapshot that held the item at the base. Otherwise a pull
    // request could excuse a break by moving the tool into an unstable snapshot.
    if config.unstable.matches(snapshot_at_base, &change.item.name) {
        return Standing::Allowed(Excuse::Unstable);
    }
    if let Some(excuse) = sunset::alias_excuse(change, inputs.today) {
        return Standing::Allowed(excuse);
    }
    if let Some(days) = config.deprecation_days
        && let Some(excuse) = sunset::excuse(change, days, inputs.today)
    {
        return Standing::Allowed(excuse);
    }
    match treatment {
        Treatment::Off | Treatment::Tolerated => Standing::Allowed(Excuse::Tolerated),
        Treatment::Usual | Treatment::Gated => Standing::Open,
    }
}

pub fn apply_acknowledgments<'e>(
    entries: impl Iterator<Item = &'e mut Entry>,
    inputs: &Inputs,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let mut counted = Ledger::new(&inputs.acknowledgments)?;
    let mut spent = Ledger::new(&inputs.spent)?;
    for entry in entries.filter(|entry| entry.standing.is_gated()) {
        if let Some(line) = counted.cover(entry) {
            entry.standing = Standing::Acknowledged {
                reason: line.reason.clone(),
                excuse: entry.standing.excuse(),
            };
        } else if entry.is_open() {
            // Its author may believe that an old line still covers this.
            spent.cover(entry);
        }
    }

    // Where old lines count too, it is no news that they cover nothing.
    let old_places: HashSet<_> = inputs.spent.iter().map(|line| &line.place).collect();
    let (_, idle) = counted.used_and_idle();
    for line in idle
        .into_iter()
        .filter(|line| !old_places.contains(&line.place))
    {
        let needs_rehearsal = line.topics.iter().all(|topic| topic.is_of_rehearsal());
        if !needs_rehearsal || !inputs.probed.rehearsals.is_empty() {
            warnings.push(Warning::IdleLine(line.place.clone()));
        }
    }
    let (relied_on, _) = spent.used_and_idle();
    for line in relied_on {
        warnings.push(Warning::SpentLine(line.place.clone()));
    }
    Ok(())
}

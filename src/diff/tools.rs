//! The changes to a tool's schemas and to how it may be called.

use foldhash::HashSet;
use serde_json::Value;

use super::budget::Compared;
use super::change::{Change, Edit};
use crate::base::json;
use crate::base::similarity::Renaming;
use crate::model::definition::{Audience, Hint};
use crate::model::item::Item;
use crate::schema::{self, Allowance, Difference, Effect, Flow, Proof, Written};

/// `resources` are the URIs that the head lists.
pub fn compare(
    pair: [&Item; 2],
    resources: &HashSet<&str>,
    renaming: &Renaming,
    allowance: Allowance,
    out: &mut Compared,
) {
    let [old, new] = pair.map(|tool| &tool.definition);
    let schemas = [
        (
            Flow::Input,
            "/inputSchema",
            Some(old.input()),
            Some(new.input()),
        ),
        (Flow::Output, "/outputSchema", old.output(), new.output()),
    ];
    for (flow, root, old, new) in schemas {
        match (old, new) {
            (Some(old), Some(new)) if old != new => {
                let comparison = schema::compare(old, new, flow, renaming, allowance);
                out.spent += comparison.spent;
                out.outgrown = out
                    .outgrown
                    .or(comparison.ran_out.then_some(comparison.granted));
                for (difference, effect) in comparison.differences {
                    let pointer = format!(
                        "{root}{}",
                        difference.pointer.as_deref().unwrap_or_default()
                    );
                    let flipped = (flow == Flow::Input && flips_default(&difference))
                        .then_some(Effect::Risky(None));
                    let effects = [effect].into_iter().chain(flipped);
                    out.changes.extend(
                        effects.map(|effect| of_schema(pair, &pointer, flow, &difference, effect)),
                    );
                }
            }
            (Some(_), None) | (None, Some(_)) => {
                out.changes.push(Change::between(
                    pair,
                    root,
                    Edit::OutputSchema { now: new.is_some() },
                    breaks_if(new.is_none()),
                ));
            }
            _ => {}
        }
    }
    out.changes.extend(
        hints(pair)
            .chain(task_support(pair))
            .chain(visibility(pair))
            .chain(ui_address(pair, resources)),
    );
}

pub fn of_schema(
    pair: [&Item; 2],
    pointer: &str,
    flow: Flow,
    difference: &Difference,
    effect: Effect,
) -> Change {
    let edit = Edit::Schema(flow, difference.clone().into());
    Change {
        deprecations: difference.deprecations.clone(),
        ..Change::between(pair, pointer, edit, effect)
    }
}

pub fn breaks_if(breaks: bool) -> Effect {
    if breaks {
        Effect::Breaking(Proof::Rule)
    } else {
        Effect::Compatible
    }
}

fn flips_default(difference: &Difference) -> bool {
    let is_boolean =
        |written: &Option<Written>| matches!(written, Some(Written::Value(Value::Bool(_))));
    difference.edit == schema::SchemaEdit::Default && difference.written.iter().all(is_boolean)
}

fn hints(pair: [&Item; 2]) -> impl Iterator<Item = Change> {
    let [old, new] = pair.map(|tool| &tool.definition);
    let is_read_only = old.hint(Hint::ReadOnly) || new.hint(Hint::ReadOnly);
    // A read-only tool's other hints mean nothing, and losing that is one change, not three.
    let applies =
        move |hint: &Hint| !is_read_only || matches!(hint, Hint::ReadOnly | Hint::OpenWorld);
    Hint::ALL
        .into_iter()
        .filter(applies)
        .filter(|hint| old.hint(*hint) != new.hint(*hint))
        .map(move |hint| {
            let now = new.hint(hint);
            let breaks = hint != Hint::OpenWorld && now == (hint == Hint::Destructive);
            Change::between(
                pair,
                format!("/annotations/{}", hint.key()),
                Edit::Hint { hint, now },
                breaks_if(breaks),
            )
        })
}

fn task_support(pair: [&Item; 2]) -> Option<Change> {
    let support = pair.map(|tool| {
        tool.definition.0["execution"]["taskSupport"]
            .as_str()
            .unwrap_or("forbidden")
    });
    let edit = Edit::TaskSupport(support.map(str::to_owned));
    (support[0] != support[1]).then(|| {
        Change::between(
            pair,
            "/execution/taskSupport",
            edit,
            breaks_if(support[1] != "optional"),
        )
    })
}

fn visibility(pair: [&Item; 2]) -> impl Iterator<Item = Change> {
    [Audience::Model, Audience::App]
        .into_iter()
        .filter_map(move |audience| {
            let [before, now] = pair.map(|tool| tool.definition.is_visible_to(audience));
            (before != now).then(|| {
                Change::between(
                    pair,
                    "/_meta/ui/visibility",
                    Edit::Visibility { audience, now },
                    breaks_if(!now),
                )
            })
        })
}

fn ui_address(pair: [&Item; 2], resources: &HashSet<&str>) -> Option<Change> {
    let [old, new] = pair.map(|tool| tool.definition.ui_address());
    let addresses = [old, new].map(|it| it.map(|(_, address)| json::abridged(address)));
    let is_lost = addresses[0] != addresses[1] && !resources.contains(old?.1.as_str()?);
    is_lost.then(|| {
        Change::between(
            pair,
            new.map_or("", |(pointer, _)| pointer),
            Edit::UiAddress(addresses),
            Effect::Risky(None),
        )
    })
}

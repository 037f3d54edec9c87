//! The changes to a tool's schemas and to how it may be called.

use foldhash::HashSet;
use serde_json::Value;

use super::budget::ItemChanges;
use super::change::{Change, Edit, schema_key};
use super::common::breaks_if;
use crate::base::before_after::BeforeAfter;
use crate::base::similarity::Renaming;
use crate::model::definition::{Audience, Hint};
use crate::model::item::Item;
use crate::schema::{self, Allowance, Difference, Effect, Flow, SchemaEdit, Written};

pub fn compare_schemas(
    tools: BeforeAfter<&Item>,
    renaming: &Renaming,
    allowance: Allowance,
    found: &mut ItemChanges,
) {
    // Restored schemas are one caution for the whole server.
    if is_first_schema(tools) && !tools.before.definition.has_wiped_input() {
        found.changes.push(Change::between(
            tools,
            "/inputSchema",
            Edit::FirstSchema,
            Effect::Cosmetic,
        ));
    }
    let mut compare = |flow: Flow, old: &Value, new: &Value| {
        if old == new {
            return;
        }
        let comparison = schema::compare(old, new, flow, renaming, allowance);
        found.steps_spent += comparison.spent;
        if comparison.ran_out {
            found.outgrown_allowance.get_or_insert(comparison.granted);
        }
        for (difference, effect) in comparison.differences {
            found
                .changes
                .extend(changes_for(tools, flow, difference, effect));
        }
    };
    let (before, after) = (&tools.before.definition, &tools.after.definition);
    if !is_first_schema(tools) {
        compare(Flow::Input, before.input(), after.input());
    }
    match (before.output(), after.output()) {
        (Some(old), Some(new)) => compare(Flow::Output, old, new),
        (None, None) => {}
        (_, new) => {
            let edit = Edit::OutputSchema { now: new.is_some() };
            found.changes.push(Change::between(
                tools,
                "/outputSchema",
                edit,
                breaks_if(new.is_none()),
            ));
        }
    }
}

/// Whether only the head knows what a tool accepts. Losing a schema again is compared as usual.
pub fn is_first_schema(tools: BeforeAfter<&Item>) -> bool {
    !tools.before.definition.has_known_input() && tools.after.definition.has_known_input()
}

/// A flipped default is both a patch and a caution.
fn changes_for(
    tools: BeforeAfter<&Item>,
    flow: Flow,
    difference: Difference,
    effect: Effect,
) -> Vec<Change> {
    let inner = difference.pointer.as_deref().unwrap_or_default();
    let pointer = format!("/{}{inner}", schema_key(flow));
    let is_flipped = flow == Flow::Input && flips_default(&difference);
    let change = schema_change(tools, &pointer, flow, difference, effect);
    if is_flipped {
        return vec![
            change.clone(),
            Change {
                effect: Effect::Caution(None),
                ..change
            },
        ];
    }
    vec![change]
}

pub fn schema_change(
    items: BeforeAfter<&Item>,
    pointer: &str,
    flow: Flow,
    difference: Difference,
    effect: Effect,
) -> Change {
    let deprecation = difference.deprecation.clone();
    let edit = Edit::Schema(flow, Box::new(difference));
    Change {
        deprecation,
        ..Change::between(items, pointer, edit, effect)
    }
}

fn flips_default(difference: &Difference) -> bool {
    let is_boolean =
        |written: &Option<Written>| matches!(written, Some(Written::Value(Value::Bool(_))));
    difference.edit == SchemaEdit::Default && difference.written.both().all(is_boolean)
}

/// `resources` are the URIs that the head lists.
pub fn compare_behaviour(tools: BeforeAfter<&Item>, resources: &HashSet<&str>) -> Vec<Change> {
    let mut changes = Vec::new();
    for hint in Hint::ALL {
        changes.extend(hint_change(tools, hint));
    }
    changes.extend(task_support_change(tools));
    for audience in [Audience::Model, Audience::App] {
        changes.extend(visibility_change(tools, audience));
    }
    changes.extend(ui_address_change(tools, resources));
    changes
}

fn hint_change(tools: BeforeAfter<&Item>, hint: Hint) -> Option<Change> {
    let values = tools.map(|tool| tool.definition.hint(hint));
    // These two hints mean nothing on a read-only tool, so ceasing to be one is a single change.
    let is_read_only = tools
        .both()
        .any(|tool| tool.definition.hint(Hint::ReadOnly));
    let is_meaningless = is_read_only && matches!(hint, Hint::Destructive | Hint::Idempotent);
    if !values.differ() || is_meaningless {
        return None;
    }
    let now = values.after;
    // Clients approve and retry calls by these hints, so a tool breaks by becoming less safe.
    let breaks = match hint {
        Hint::ReadOnly | Hint::Idempotent => !now,
        Hint::Destructive => now,
        Hint::OpenWorld => false,
    };
    let pointer = format!("/annotations/{}", hint.key());
    Some(Change::between(
        tools,
        pointer,
        Edit::Hint { hint, now },
        breaks_if(breaks),
    ))
}

fn task_support_change(tools: BeforeAfter<&Item>) -> Option<Change> {
    let support = tools.map(|tool| {
        tool.definition.0["execution"]["taskSupport"]
            .as_str()
            .unwrap_or("forbidden")
    });
    if !support.differ() {
        return None;
    }
    // Only "optional" allows both ways of calling.
    let effect = breaks_if(support.after != "optional");
    Some(Change::between(
        tools,
        "/execution/taskSupport",
        Edit::TaskSupport(support.map(str::to_owned)),
        effect,
    ))
}

fn visibility_change(tools: BeforeAfter<&Item>, audience: Audience) -> Option<Change> {
    let is_visible = tools.map(|tool| tool.definition.is_visible_to(audience));
    if !is_visible.differ() {
        return None;
    }
    let edit = Edit::Visibility {
        audience,
        now: is_visible.after,
    };
    Some(Change::between(
        tools,
        "/_meta/ui/visibility",
        edit,
        breaks_if(!is_visible.after),
    ))
}

fn ui_address_change(tools: BeforeAfter<&Item>, resources: &HashSet<&str>) -> Option<Change> {
    let found = tools.map(|tool| tool.definition.ui_address());
    let addresses = found.map(|found| found.map(|(_, address)| address));
    let is_still_served = resources.contains(addresses.before?.as_str()?);
    if !addresses.differ() || is_still_served {
        return None;
    }
    let pointer = found.after.map_or("", |(pointer, _)| pointer);
    let edit = Edit::UiAddress(addresses.map(|address| address.cloned()));
    Some(Change::between(tools, pointer, edit, Effect::Caution(None)))
}

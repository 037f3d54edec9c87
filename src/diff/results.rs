//! What a tool's results lost, by their recorded shapes. A gain is no change, since other data may
//! show more.

use std::collections::BTreeSet;

use super::change::{Change, Edit};
use super::loss::Loss;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::json_type::JsonType;
use crate::model::item::Item;
use crate::model::shape::{ResultShape, Shape};
use crate::schema::Effect;

pub fn cautions(tools: &[BeforeAfter<&Item>]) -> Vec<Change> {
    let mut changes = Vec::new();
    for pair in tools {
        let found = match (&pair.before.result, &pair.after.result) {
            (None, _) => continue,
            (Some(_), None) => vec![Loss::Record],
            (Some(before), Some(after)) => losses(BeforeAfter::new(before, after)),
        };
        for loss in found {
            let edit = Edit::ResultShape(loss);
            changes.push(Change::between(*pair, "", edit, Effect::Caution(None)));
        }
    }
    changes
}

pub fn losses(results: BeforeAfter<&ResultShape>) -> Vec<Loss> {
    let BeforeAfter { before, after } = results;
    let mut found = Vec::new();
    if !after.blocks.is_empty() {
        found.extend(
            before
                .blocks
                .difference(&after.blocks)
                .cloned()
                .map(Loss::Block),
        );
    }
    let types = results.map(|result| result.data.telling_types());
    let prose = BTreeSet::from([JsonType::String]);
    if types.before.is_empty() || types.before == prose {
        // Prose promises nothing, and an SDK may start to wrap it.
    } else if types.after == prose && !types.before.contains(&JsonType::String) {
        found.push(Loss::Json);
    } else {
        compare(results.map(|result| &result.data), "", &mut found);
    }
    found
}

fn compare(shapes: BeforeAfter<&Shape>, pointer: &str, found: &mut Vec<Loss>) {
    let BeforeAfter { before, after } = shapes;
    let types = shapes.map(Shape::telling_types);
    if types.both().any(BTreeSet::is_empty) {
        return;
    }
    if types.before.is_disjoint(&types.after) {
        let pointer = pointer.to_owned();
        found.push(Loss::Type { pointer, types });
        return;
    }
    let any_member = json::child_pointer(pointer, "*");
    if let (Some(old), Some(new)) = (&before.items, &after.items) {
        compare(BeforeAfter::new(old, new), &any_member, found);
    }
    if let Some(old) = &before.entries {
        let mut as_map = after.clone();
        as_map.make_map();
        let new = as_map.entries.unwrap_or_default();
        compare(BeforeAfter::new(old, &new), &any_member, found);
    } else if types.after.contains(&JsonType::Object) && after.entries.is_none() {
        compare_fields(shapes, pointer, found);
    }
}

fn compare_fields(shapes: BeforeAfter<&Shape>, pointer: &str, found: &mut Vec<Loss>) {
    if counts_other_things(shapes) && !pointer.ends_with("/*") {
        return;
    }
    for (key, old) in &shapes.before.fields {
        let pointer = json::child_pointer(pointer, key);
        match shapes.after.fields.get(key) {
            Some(new) => compare(BeforeAfter::new(&old.shape, &new.shape), &pointer, found),
            None if old.is_in_every_sample => found.push(Loss::Key { pointer }),
            None => {}
        }
    }
}

/// `{"latte": 3, "mocha": 4}` looks like a record, until other data gives `{"tea": 1}`.
fn counts_other_things(shapes: BeforeAfter<&Shape>) -> bool {
    let BeforeAfter { before, after } = shapes;
    let has_only_numbers = |shape: &&Shape| shape.type_of_all_fields() == Some(JsonType::Number);
    before.fields.len() > 1
        && shapes.both().all(has_only_numbers)
        && before
            .fields
            .keys()
            .all(|key| !after.fields.contains_key(key))
}

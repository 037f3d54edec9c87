//! The changes to the server itself: its capabilities and its instructions.

use std::collections::BTreeSet;

use serde_json::Value;

use super::change::{Change, Edit, EditedValue};
use super::common::{self, breaks_if};
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::model::definition::canonical_key;
use crate::model::item::Item;
use crate::schema::Effect;

/// These only hold other capabilities, and SDKs differ on writing them when they are empty.
const HOLDERS: [&str; 2] = ["experimental", "extensions"];

/// The keys that lead to each thing that is declared.
type Declared = BTreeSet<Vec<String>>;

/// Only the keys that the old snapshot recorded are compared. Any other is a first baseline.
pub fn compare(servers: BeforeAfter<&Item>) -> Vec<Change> {
    let values = |key: &str| servers.map(|server| server.definition.0.get(key));
    let mut changes = Vec::new();
    if values("capabilities").before.is_some() {
        changes.extend(capability_changes(servers, values("capabilities")));
    }
    if values("instructions").before.is_some() {
        changes.extend(instructions_change(servers, values("instructions")));
    }
    // Any other key holds a list that could not be read.
    for (key, value) in json::members(&servers.before.definition.0) {
        let is_known = key == "capabilities" || key == "instructions";
        if !is_known && !json::equal_or_absent(Some(value), values(key).after) {
            changes.push(common::opaque(servers, key));
        }
    }
    changes
}

fn instructions_change(
    servers: BeforeAfter<&Item>,
    texts: BeforeAfter<Option<&Value>>,
) -> Option<Change> {
    let value = texts.map(|text| text.filter(|text| !json::is_blank(text)).cloned());
    if !value.differ() {
        return None;
    }
    let edit = Edit::Prose(vec![EditedValue {
        keys: vec!["instructions".into()],
        value,
    }]);
    Some(Change::between(
        servers,
        "/instructions",
        edit,
        Effect::Cosmetic,
    ))
}

fn capability_changes(
    servers: BeforeAfter<&Item>,
    capabilities: BeforeAfter<Option<&Value>>,
) -> Vec<Change> {
    let BeforeAfter { before, after } = capabilities.map(|capabilities| {
        let mut declared = Declared::new();
        if let Some(capabilities) = capabilities {
            collect(capabilities, &mut Vec::new(), &mut declared);
        }
        declared
    });
    let change = |keys: &Vec<String>, now: bool| {
        let pointer = format!("/capabilities{}", json::pointer(keys));
        Change::between(
            servers,
            pointer,
            Edit::Capability {
                keys: keys.clone(),
                now,
            },
            breaks_if(!now),
        )
    };
    let lost = outermost_only_in(&before, &after).map(|keys| change(keys, false));
    let gained = outermost_only_in(&after, &before).map(|keys| change(keys, true));
    lost.chain(gained).collect()
}

/// When a capability goes with all that is inside it, that is one change.
fn outermost_only_in<'d>(
    own: &'d Declared,
    other: &'d Declared,
) -> impl Iterator<Item = &'d Vec<String>> {
    own.difference(other).filter(|keys| {
        let parent = &keys[..keys.len() - 1];
        other.contains(parent) || !own.contains(parent)
    })
}

fn collect(value: &Value, keys: &mut Vec<String>, declared: &mut Declared) {
    let is_holder = matches!(&keys[..], [key] if HOLDERS.contains(&key.as_str()));
    if !keys.is_empty() && !is_holder && !value.is_null() && *value != false {
        declared.insert(keys.clone());
    }
    for (key, member) in json::members(value) {
        keys.push(canonical_key(key).to_owned());
        collect(member, keys, declared);
        keys.pop();
    }
    for item in json::items(value) {
        declared.insert([&keys[..], &[json::as_text(item)]].concat());
    }
}

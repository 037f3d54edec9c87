//! The changes to the server itself: its capabilities and its instructions.

use std::collections::BTreeMap;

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

/// Each change repeats the keys that lead to it, so only this many bytes of them are listed.
const MAX_LISTED_BYTES: usize = 100_000;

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
    let BeforeAfter { before, after } = capabilities.map(Option::unwrap_or_default);
    let lost = OnlyIn::between(before, after);
    let gained = OnlyIn::between(after, before);
    let mut changes = Vec::new();
    // An acknowledgment of those that are listed must not cover the rest.
    if lost.has_more {
        changes.push(common::opaque(servers, "capabilities"));
    }
    for (found, now) in [(lost, false), (gained, true)] {
        for keys in found.listed {
            let pointer = format!("/capabilities{}", json::pointer(&keys));
            changes.push(Change::between(
                servers,
                pointer,
                Edit::Capability { keys, now },
                breaks_if(!now),
            ));
        }
    }
    changes
}

/// What one side declares and the other does not. A capability with all that is inside it counts once.
#[derive(Default)]
struct OnlyIn {
    listed: Vec<Vec<String>>,
    bytes: usize,
    has_more: bool,
}

impl OnlyIn {
    fn between(own: &Value, other: &Value) -> Self {
        let mut found = Self::default();
        found.collect(own, other, &mut Vec::new());
        found
    }

    fn collect(&mut self, own: &Value, other: &Value, keys: &mut Vec<String>) {
        let in_other = declared_in(other);
        for (key, member) in declared_in(own) {
            let counterpart = in_other.get(&key).copied();
            let is_holder = keys.is_empty() && HOLDERS.contains(&key.as_str());
            keys.push(key);
            if counterpart.is_some() || is_holder {
                self.collect(member, counterpart.unwrap_or_default(), keys);
            } else if self.bytes < MAX_LISTED_BYTES {
                self.bytes += keys.iter().map(|key| key.len() + 1).sum::<usize>();
                self.listed.push(keys.clone());
            } else {
                self.has_more = true;
            }
            keys.pop();
        }
    }
}

/// The members of an object that are switched on, or the items of a list.
fn declared_in(value: &Value) -> BTreeMap<String, &Value> {
    let members = json::members(value).filter(|(_, member)| !member.is_null() && **member != false);
    let members = members.map(|(key, member)| (canonical_key(key).to_owned(), member));
    members
        .chain(json::items(value).map(|item| (json::as_text(item), &Value::Null)))
        .collect()
}

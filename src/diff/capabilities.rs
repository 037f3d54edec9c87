//! The changes to the server itself: its capabilities and its instructions.

use std::collections::BTreeSet;

use serde_json::Value;

use super::change::{Change, Edit};
use super::common;
use super::tools::breaks_if;
use crate::base::json;
use crate::model::definition::canonical_key;
use crate::model::item::Item;
use crate::schema::Effect;

pub fn compare(pair: [&Item; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    // What the old snapshot did not record is a first baseline.
    let recorded = |key: &str| {
        Some(pair.map(|server| server.definition.0.get(key))).filter(|[old, _]| old.is_some())
    };
    let [old, new] = recorded("capabilities")
        .unwrap_or_default()
        .map(|capabilities| {
            let mut declared = BTreeSet::new();
            capabilities
                .into_iter()
                .for_each(|it| collect(it, &mut Vec::new(), &mut declared));
            declared
        });
    for (own, other, now) in [(&old, &new, false), (&new, &old, true)] {
        let outermost = own.difference(other).filter(|keys| {
            keys.len() == 1
                || other.contains(&keys[..keys.len() - 1])
                || !own.contains(&keys[..keys.len() - 1])
        });
        changes.extend(outermost.map(|keys| {
            let pointer = format!("/capabilities{}", json::pointer(keys));
            Change::between(
                pair,
                pointer,
                Edit::Capability {
                    keys: keys.clone(),
                    now,
                },
                breaks_if(!now),
            )
        }));
    }
    let [old, new] = recorded("instructions")
        .unwrap_or_default()
        .map(|text| text.filter(|it| !json::is_blank(it)));
    if old != new {
        let edit = Edit::Prose {
            keys: vec![vec!["instructions".into()]],
            values: [old, new].map(|it| it.map(json::abridged)),
        };
        changes.push(Change::between(
            pair,
            "/instructions",
            edit,
            Effect::Cosmetic,
        ));
    }
    let is_edited =
        |key: &&str| recorded(key).is_some_and(|[old, new]| !json::equal_or_absent(old, new));
    let keys = pair[0]
        .definition
        .0
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, _)| key.as_str());
    let unread = keys.filter(|key| !["capabilities", "instructions"].contains(key));
    changes.extend(
        unread
            .filter(is_edited)
            .map(|key| common::opaque(pair, key)),
    );
    changes
}

/// The keys that lead to each thing that is declared.
fn collect(value: &Value, keys: &mut Vec<String>, declared: &mut BTreeSet<Vec<String>>) {
    // These two only hold other capabilities, and SDKs differ on writing them when empty.
    let is_holder = matches!(&keys[..], [key] if key == "experimental" || key == "extensions");
    if !keys.is_empty() && !is_holder && !value.is_null() && *value != false {
        declared.insert(keys.clone());
    }
    let members = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, member)| (canonical_key(key).to_owned(), member));
    let items = value
        .as_array()
        .into_iter()
        .flatten()
        .map(|item| (json::as_text(item), &Value::Bool(true)));
    for (key, member) in members.chain(items) {
        keys.push(key);
        collect(member, keys, declared);
        keys.pop();
    }
}

//! What every kind of item has: a name, a deprecation, and keys that only describe.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::change::{Change, Edit, EditedValue};
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::model::definition::Hint;
use crate::model::deprecation::Deprecation;
use crate::model::item::{Item, Kind};
use crate::schema::{Doubt, Effect, Proof};

/// Whatever these keys hold, it is no contract.
const DESCRIPTIVE_KEYS: [&str; 5] = ["description", "title", "icons", "_meta", "examples"];

pub fn breaks_if(breaks: bool) -> Effect {
    if breaks {
        Effect::Breaking(Proof::Rule)
    } else {
        Effect::Compatible
    }
}

pub fn rename(items: BeforeAfter<&Item>) -> Option<Change> {
    if items.before.id == items.after.id {
        return None;
    }
    let edit = Edit::Renamed {
        to: items.after.id.name.to_string(),
    };
    Some(Change {
        deprecation: BeforeAfter::new(Deprecation::of(&items.before.definition.0), None),
        ..Change::between(items, "", edit, Effect::Breaking(Proof::Rule))
    })
}

pub fn opaque(items: BeforeAfter<&Item>, key: &str) -> Change {
    let effect = Effect::Breaking(Proof::Unproven(Doubt::UnknownForm));
    Change::between(
        items,
        json::child_pointer("", key),
        Edit::Opaque {
            key: key.to_owned(),
        },
        effect,
    )
}

/// The description is a change of its own. Titles, icons and metadata share one.
pub fn descriptive(items: BeforeAfter<&Item>) -> Vec<Change> {
    let mut changes = Vec::from_iter(deprecation(items));
    let mut description = Vec::new();
    let mut others = Vec::new();
    for edited in edited_values(items) {
        if may_be_contract(&edited, items.before.id.kind) {
            changes.push(opaque(items, &edited.keys[0]));
        } else if edited.keys == ["description"] {
            description.push(edited);
        } else {
            others.push(edited);
        }
    }
    for group in [description, others] {
        if let Some(first) = group.first() {
            let pointer = json::pointer(&first.keys);
            changes.push(Change::between(
                items,
                pointer,
                Edit::Prose(group),
                Effect::Cosmetic,
            ));
        }
    }
    changes
}

fn deprecation(items: BeforeAfter<&Item>) -> Option<Change> {
    let deprecation = items.map(|item| Deprecation::of(&item.definition.0));
    if !Deprecation::differs(deprecation.as_ref().map(Option::as_ref)) {
        return None;
    }
    let holds_notice = |key: &&str| {
        items.after.definition.0[key]
            .to_string()
            .to_lowercase()
            .contains("deprecat")
    };
    let key = ["_meta", "description", "title"]
        .into_iter()
        .find(holds_notice)
        .unwrap_or("deprecated");
    Some(Change {
        deprecation,
        ..Change::between(
            items,
            format!("/{key}"),
            Edit::Deprecation,
            Effect::Compatible,
        )
    })
}

/// Sorted by their keys.
fn edited_values(items: BeforeAfter<&Item>) -> Vec<EditedValue> {
    let sides = items.map(descriptive_values);
    let all_keys: BTreeSet<&Vec<&str>> = sides.both().flat_map(BTreeMap::keys).collect();
    let mut edited = Vec::new();
    for keys in all_keys {
        let value = sides.as_ref().map(|side| side.get(keys).copied());
        if !json::equal_or_absent(value.before, value.after) {
            let keys = keys.iter().map(|key| (*key).to_owned()).collect();
            edited.push(EditedValue {
                keys,
                value: value.map(|side| side.cloned()),
            });
        }
    }
    edited
}

fn may_be_contract(edited: &EditedValue, kind: Kind) -> bool {
    let [key] = &edited.keys[..] else {
        return false;
    };
    if DESCRIPTIVE_KEYS.contains(&key.as_str()) || key.starts_with("x-") {
        return false;
    }
    let is_schema = edited
        .value
        .as_ref()
        .map(|value| value.as_ref().is_some_and(json::resembles_schema));
    // A tool has its schemas under known keys, so a new one beside them takes nothing away.
    is_schema.before || (is_schema.after && kind != Kind::Tool)
}

/// All that an item says and that no other comparison covers, by the keys that lead to it.
fn descriptive_values(item: &Item) -> BTreeMap<Vec<&str>, &Value> {
    let mut values = BTreeMap::new();
    for (key, value) in json::members(&item.definition.0) {
        let key = key.as_str();
        match (key, value) {
            _ if is_compared_elsewhere(item.id.kind, key) => {}
            // OpenAI's flat form marks a tool with this.
            ("type", _) if value == "function" => {}
            ("annotations" | "execution" | "_meta", Value::Object(members)) => {
                for (member, value) in members {
                    insert_member(&mut values, key, member, value);
                }
            }
            _ => {
                values.insert(vec![key], value);
            }
        }
    }
    values.retain(|_, value| !json::is_blank(value));
    values
}

fn insert_member<'i>(
    values: &mut BTreeMap<Vec<&'i str>, &'i Value>,
    holder: &'i str,
    member: &'i str,
    value: &'i Value,
) {
    if holder == "_meta" && member == "ui" && value.is_object() {
        for (key, value) in json::members(value).filter(|(key, _)| *key != "visibility") {
            values.insert(vec![holder, member, key], value);
        }
        return;
    }
    let is_behaviour = member == "taskSupport" || Hint::ALL.iter().any(|hint| hint.key() == member);
    let follows_content = member == "lastModified" || member == "last_modified";
    if holder == "_meta" || !(is_behaviour || follows_content) {
        values.insert(vec![holder, member], value);
    }
}

fn is_compared_elsewhere(kind: Kind, key: &str) -> bool {
    let contract: &[&str] = match kind {
        Kind::Tool => &["inputSchema", "outputSchema"],
        Kind::Prompt => &["arguments"],
        // The size follows the content, so it is not compared at all.
        Kind::Resource | Kind::ResourceTemplate | Kind::Server => &["mimeType", "size"],
    };
    contract.contains(&key) || key == kind.identity() || key == "deprecated"
}

//! What every kind of item has: a name, a deprecation, and keys that only describe.

use serde_json::Value;

use super::change::{Change, Edit};
use crate::base::deprecation::Deprecation;
use crate::base::json;
use crate::base::ordered::OrderedMap;
use crate::model::definition::Hint;
use crate::model::item::{Item, Kind};
use crate::schema::{Doubt, Effect, Proof};

pub fn rename(pair: [&Item; 2]) -> Option<Change> {
    let [old, new] = pair;
    (old.id != new.id).then(|| Change {
        deprecations: [Deprecation::of(&old.definition.0), None],
        ..Change::between(
            pair,
            "",
            Edit::Renamed {
                to: new.id.name.to_string(),
            },
            Effect::Breaking(Proof::Rule),
        )
    })
}

/// The description is a change of its own. Titles, icons and metadata share one.
pub fn descriptive(pair: [&Item; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    let deprecations = pair.map(|item| Deprecation::of(&item.definition.0));
    if Deprecation::differs(deprecations.each_ref().map(Option::as_ref)) {
        let has = |key: &&str| {
            pair[1]
                .definition
                .0
                .get(key)
                .is_some_and(|it| it.to_string().to_lowercase().contains("deprecat"))
        };
        let key = ["_meta", "description", "title"]
            .into_iter()
            .find(has)
            .unwrap_or("deprecated");
        changes.push(Change {
            deprecations,
            ..Change::between(
                pair,
                format!("/{key}"),
                Edit::Deprecation,
                Effect::Compatible,
            )
        });
    }
    let sides = pair.map(descriptive_values);
    let values = |keys: &[&str]| sides.each_ref().map(|side| side.get(keys).copied());
    let mut edited: Vec<&[&str]> = sides
        .iter()
        .flat_map(|side| side.keys())
        .map(Vec::as_slice)
        .collect();
    edited.sort_unstable();
    edited.dedup();
    edited.retain(|keys| !matches!(values(keys), [old, new] if json::equal_or_absent(old, new)));

    let may_be_contract = |keys: &&[&str]| {
        let is_unknown = |key: &str| {
            !["description", "title", "icons", "_meta", "examples"].contains(&key)
                && !key.starts_with("x-")
        };
        // A tool has its schemas under known keys, so a new one beside them takes nothing away.
        let sides = if pair[0].id.kind == Kind::Tool { 1 } else { 2 };
        matches!(keys, [key] if is_unknown(key))
            && values(keys)
                .into_iter()
                .take(sides)
                .flatten()
                .any(json::resembles_schema)
    };
    let (opaque, edited): (Vec<_>, Vec<_>) = edited.into_iter().partition(may_be_contract);
    changes.extend(opaque.iter().map(|keys| self::opaque(pair, keys[0])));
    let (description, others): (Vec<_>, Vec<_>) = edited
        .into_iter()
        .partition(|keys| *keys == ["description"]);
    for group in [description, others]
        .into_iter()
        .filter(|group| !group.is_empty())
    {
        let pointer = json::pointer(group[0]);
        let keys = group
            .iter()
            .map(|keys| keys.iter().map(|key| (*key).to_owned()).collect())
            .collect();
        let edit = Edit::Prose {
            keys,
            values: values(group[0]).map(|value| value.map(json::abridged)),
        };
        changes.push(Change::between(pair, pointer, edit, Effect::Cosmetic));
    }
    changes
}

pub fn opaque(pair: [&Item; 2], key: &str) -> Change {
    let effect = Effect::Breaking(Proof::Unproven(Doubt::UnknownForm));
    Change::between(
        pair,
        json::child_pointer("", key),
        Edit::Opaque {
            key: key.to_owned(),
        },
        effect,
    )
}

fn descriptive_values(item: &Item) -> OrderedMap<Vec<&str>, &Value> {
    let contract: &[&str] = match item.id.kind {
        Kind::Tool => &["inputSchema", "outputSchema"],
        Kind::Prompt => &["arguments"],
        // The size follows the content.
        _ => &["mimeType", "size"],
    };
    let mut values = OrderedMap::default();
    for (key, value) in item.definition.0.as_object().into_iter().flatten() {
        match (key.as_str(), value) {
            (key, _)
                if contract.contains(&key)
                    || key == item.id.kind.identity()
                    || key == "deprecated" => {}
            ("annotations" | "execution", Value::Object(members)) => {
                let is_known = |key: &str| {
                    ["taskSupport", "lastModified", "last_modified"].contains(&key)
                        || Hint::ALL.iter().any(|hint| hint.key() == key)
                };
                let others = members.iter().filter(|(member, _)| !is_known(member));
                values.extend(others.map(|(member, value)| (vec![key.as_str(), member], value)));
            }
            ("_meta", Value::Object(members)) => {
                let ui = members.get("ui").and_then(Value::as_object);
                let others = members
                    .iter()
                    .filter(|(member, _)| ui.is_none() || *member != "ui");
                values.extend(others.map(|(member, value)| (vec!["_meta", member], value)));
                let of_ui = ui
                    .into_iter()
                    .flatten()
                    .filter(|(member, _)| *member != "visibility");
                values.extend(of_ui.map(|(member, value)| (vec!["_meta", "ui", member], value)));
            }
            // OpenAI's flat form marks a tool with this.
            ("type", _) if value == "function" => {}
            _ => _ = values.insert(vec![key.as_str()], value),
        }
    }
    values.retain(|_, value| !json::is_blank(value));
    values
}

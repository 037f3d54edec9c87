//! Values that differ from one capture to the next. Only those can be left out that break no caller.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::json;
use crate::base::text::quoted;
use crate::model::glob::Glob;
use crate::model::item::Kind;

const SKIPPABLE_KEYS: [&str; 6] = [
    "default",
    "examples",
    "example",
    "description",
    "title",
    "instructions",
];
/// The keys under these are names, which may happen to be `title` or `default`.
const HOLDERS_OF_NAMES: [&str; 7] = [
    "properties",
    "patternProperties",
    "$defs",
    "definitions",
    "dependentSchemas",
    "dependencies",
    "dependentRequired",
];
/// What stands under these is data that callers must match, or that is not understood.
const HOLDERS_OF_DATA: [&str; 3] = ["const", "enum", "_meta"];
const INSTRUCTIONS: &str = "server.instructions";

/// Removes each value whose path matches, such as `get_time.inputSchema.properties.now.default`.
pub fn leave_out(lists: &mut Value, paths: &[Glob]) {
    let is_named = |path: &str| paths.iter().any(|glob| glob.matches(path));
    if !paths.is_empty() {
        remove_where(lists, &mut |path, _| is_named(path));
    }
}

/// How two captures of one server differ.
#[derive(Default)]
pub struct Variation {
    /// The paths that [`leave_out`] could take.
    pub skippable: Vec<String>,
    /// The items that would still differ.
    pub other_items: Vec<String>,
}

pub fn variation(mut first: Value, mut second: Value) -> Variation {
    let mut skippable = [BTreeSet::new(), BTreeSet::new()];
    for (lists, found) in [&mut first, &mut second].into_iter().zip(&mut skippable) {
        remove_where(lists, &mut |path, value| {
            found.insert((path.to_owned(), json::identity(value)));
            true
        });
    }
    let paths: BTreeSet<&String> = skippable[0]
        .symmetric_difference(&skippable[1])
        .map(|(path, _)| path)
        .collect();
    let [own, other] = [&first, &second].map(|lists| {
        let mut items = BTreeSet::from([(
            "its capabilities".to_owned(),
            json::identity(&lists["capabilities"]),
        )]);
        for kind in Kind::LISTED {
            let listed = json::items(&lists[kind.section()]);
            items.extend(
                listed.map(|item| (json::as_text(&item[kind.identity()]), json::identity(item))),
            );
        }
        items
    });
    let items: BTreeSet<&String> = own
        .symmetric_difference(&other)
        .map(|(name, _)| name)
        .collect();
    // An item that only one capture has differs as a whole.
    let is_in_both = |path: &&String| {
        !items
            .iter()
            .any(|item| path.starts_with(&format!("{item}.")))
    };
    Variation {
        skippable: paths.into_iter().filter(is_in_both).cloned().collect(),
        other_items: items.into_iter().cloned().collect(),
    }
}

type Test<'t> = dyn FnMut(&str, &Value) -> bool + 't;

fn remove_where(lists: &mut Value, test: &mut Test<'_>) {
    if let Some(instructions) = lists.get_mut("instructions")
        && test(INSTRUCTIONS, instructions)
    {
        *instructions = "".into();
    }
    for kind in Kind::LISTED {
        for item in lists
            .get_mut(kind.section())
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            let name = json::as_text(&item[kind.identity()]);
            remove_keywords(item, &name, test);
        }
    }
}

fn remove_keywords(value: &mut Value, path: &str, test: &mut Test<'_>) {
    for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
        remove_keywords(item, &format!("{path}.{index}"), test);
    }
    let Some(members) = value.as_object_mut() else {
        return;
    };
    members.retain(|key, member| {
        let path = format!("{path}.{key}");
        if SKIPPABLE_KEYS.contains(&key.as_str()) {
            return !test(&path, member);
        }
        if HOLDERS_OF_NAMES.contains(&key.as_str()) {
            for (name, inner) in member.as_object_mut().into_iter().flatten() {
                remove_keywords(inner, &format!("{path}.{name}"), test);
            }
        } else if !HOLDERS_OF_DATA.contains(&key.as_str()) {
            remove_keywords(member, &path, test);
        }
        true
    });
}

/// A path for [`leave_out`], or why it could never match.
pub fn skippable_path(path: &str) -> Result<Glob, String> {
    if SKIPPABLE_KEYS
        .iter()
        .any(|key| path.ends_with(&format!(".{key}")))
    {
        return Glob::for_names(path);
    }
    Err(format!(
        "{} cannot be left out, since a change of it may break a caller. End the path in default, examples, \
         description or title, or write {INSTRUCTIONS}.",
        quoted(path)
    ))
}

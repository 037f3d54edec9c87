//! Rewrites a schema of objects for values whose keys have moved. The result accepts every moved
//! value, and as little else as it can.

use std::cmp::Reverse;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::doubt::Doubt;
use crate::base::key_moves::{KeyMove, KeyPath, moved_path};
use crate::base::{json, paths};

/// The subschemas under these apply to the same value as their holder.
const IN_PLACE_LISTS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const IN_PLACE_SINGLES: [&str; 4] = ["not", "if", "then", "else"];
/// What these say of an object's keys cannot be said of the moved keys.
const OPAQUE_KEYWORDS: [&str; 10] = [
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "const",
    "enum",
    "dependencies",
    "dependentSchemas",
    "$dynamicRef",
    "$recursiveRef",
];
/// References are written out where keys move, so a cycle of them must end.
const MAX_VISITS: usize = 2_000;
const MAX_HOPS: usize = 20;
const ORIGINAL: &str = "#/$defs/before-the-alias";

/// The declarations of a nested key, in every branch that has one.
pub fn declarations<'s>(document: &'s Value, path: &[String]) -> Vec<&'s Value> {
    let mut found = vec![document];
    for key in path {
        let holders = found
            .into_iter()
            .flat_map(|schema| branches(document, schema));
        found = holders
            .filter_map(|holder| holder["properties"].get(key))
            .take(MAX_VISITS)
            .collect();
    }
    found
}

pub fn is_declared(document: &Value, path: &[String]) -> bool {
    !declarations(document, path).is_empty()
}

/// The keys of the outermost object.
pub fn declared_keys(document: &Value) -> Vec<&String> {
    let holders = branches(document, document).into_iter();
    holders
        .flat_map(|holder| json::members(&holder["properties"]))
        .map(|(key, _)| key)
        .collect()
}

/// A schema, and all that it applies to the same value.
fn branches<'s>(document: &'s Value, schema: &'s Value) -> Vec<&'s Value> {
    let mut found = vec![schema];
    let mut next = 0;
    while next < found.len().min(MAX_VISITS) {
        let holder = found[next];
        let listed = IN_PLACE_LISTS
            .iter()
            .flat_map(|keyword| json::items(&holder[keyword]));
        let conditional = ["then", "else"]
            .iter()
            .filter_map(|keyword| holder.get(keyword));
        for inner in target_of(document, holder)
            .into_iter()
            .chain(listed)
            .chain(conditional)
        {
            if !found.iter().any(|known| std::ptr::eq(*known, inner)) {
                found.push(inner);
            }
        }
        next += 1;
    }
    found
}

fn target_of<'s>(document: &'s Value, schema: &Value) -> Option<&'s Value> {
    let pointer = schema["$ref"].as_str()?.strip_prefix('#')?;
    document.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8_lossy())
}

/// `set` are members that each value gets, unless it has them.
pub fn respelled(
    document: &Value,
    moves: &[KeyMove],
    set: &Map<String, Value>,
) -> Result<Value, Doubt> {
    let original = with_stable_references(document);
    let mut schema = if original.is_object() {
        original.clone()
    } else {
        json!({"type": "object"})
    };
    let mut respeller = Respeller {
        original: &original,
        visits_left: MAX_VISITS,
    };
    let stays_in_its_object =
        |each: &KeyMove| moved_path(parent(&each.from), moves) == parent(&each.to);
    let (renames, mut crossings): (Vec<KeyMove>, Vec<KeyMove>) =
        moves.iter().cloned().partition(stays_in_its_object);

    crossings.sort_by_key(|each| Reverse(each.from.len()));
    let mut taken = Vec::new();
    for each in &crossings {
        if renames
            .iter()
            .any(|inner| inner.from.starts_with(&each.from))
        {
            return Err(Doubt::Unmappable);
        }
        taken.push((&each.to, respeller.take(&mut schema, &each.from)?));
    }
    if !renames.is_empty() {
        respeller.rename(&mut schema, &renames, &[])?;
    }
    taken.sort_by_key(|(to, _)| to.len());
    for (to, member) in taken {
        respeller.put(&mut schema, to, member)?;
    }
    for (key, value) in set {
        if !is_declared(&schema, std::slice::from_ref(key)) {
            respeller.declare_constant(&mut schema, key, value)?;
            schema["properties"][key] = json!({"const": value});
        }
        require(&mut schema, key);
    }
    Ok(schema)
}

fn parent(path: &[String]) -> &[String] {
    &path[..path.len() - 1]
}

/// A reference to the root or into its properties must still lead to them as they were.
fn with_stable_references(document: &Value) -> Value {
    fn redirect(value: &mut Value) -> bool {
        let mut has_one = false;
        if let Some(Value::String(reference)) = value.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix('#')
            && (pointer.is_empty() || pointer.starts_with('/'))
            && !["/$defs/", "/definitions/"]
                .iter()
                .any(|start| pointer.starts_with(start))
        {
            *reference = format!("{ORIGINAL}{pointer}");
            has_one = true;
        }
        match value {
            Value::Object(members) => members
                .values_mut()
                .for_each(|member| has_one |= redirect(member)),
            Value::Array(items) => items.iter_mut().for_each(|item| has_one |= redirect(item)),
            _ => {}
        }
        has_one
    }
    let mut stable = document.clone();
    if redirect(&mut stable)
        && let Some(mut root) = stable.as_object().cloned()
        && !matches!(root.get("$defs"), Some(other) if !other.is_object())
    {
        root.retain(|key, _| !["$defs", "definitions", "$schema", "$id"].contains(&key.as_str()));
        stable["$defs"][paths::file_name(ORIGINAL)] = root.into();
    }
    stable
}

fn is_required(schema: &Value, key: &str) -> bool {
    json::items(&schema["required"]).any(|name| name == key)
}

fn require(schema: &mut Value, key: &str) {
    if !is_required(schema, key) {
        schema["required"] = json::items(&schema["required"])
            .cloned()
            .chain([key.into()])
            .collect();
    }
}

fn make_optional(schema: &mut Value, key: &str) {
    if let Some(names) = schema.get_mut("required").and_then(Value::as_array_mut) {
        names.retain(|name| name != key);
    }
}

fn inner_schemas(schema: &mut Value) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        if IN_PLACE_SINGLES.contains(&keyword.as_str()) {
            found.push(value);
        } else if IN_PLACE_LISTS.contains(&keyword.as_str()) {
            found.extend(value.as_array_mut().into_iter().flatten());
        }
    }
    found
}

/// A member on its way to another object.
struct Taken {
    schema: Value,
    is_required: bool,
}

struct Respeller<'o> {
    original: &'o Value,
    visits_left: usize,
}

impl Respeller<'_> {
    /// Writes its reference out, since other places may share the target.
    fn open(&mut self, schema: &mut Value) -> Result<(), Doubt> {
        self.visits_left = self.visits_left.checked_sub(1).ok_or(Doubt::Unmappable)?;
        for _ in 0..MAX_HOPS {
            let is_opaque = OPAQUE_KEYWORDS
                .iter()
                .any(|keyword| schema.get(keyword).is_some());
            let has_odd_properties = schema
                .get("properties")
                .is_some_and(|properties| !properties.is_object());
            if is_opaque || has_odd_properties {
                break;
            }
            if schema.get("$ref").is_none() {
                return Ok(());
            }
            let target = target_of(self.original, schema)
                .and_then(Value::as_object)
                .ok_or(Doubt::Unmappable)?;
            let mut own = schema.as_object().cloned().unwrap_or_default();
            own.shift_remove("$ref");
            let only_describes = |key: &String| {
                [
                    "title",
                    "description",
                    "default",
                    "$defs",
                    "definitions",
                    "$schema",
                ]
                .contains(&key.as_str())
            };
            if !own
                .iter()
                .all(|(key, value)| only_describes(key) || target.get(key) == Some(value))
            {
                break;
            }
            *schema = target.clone().into_iter().chain(own).collect();
        }
        Err(Doubt::Unmappable)
    }

    /// `at` is the old path to the object that `schema` describes.
    fn rename(
        &mut self,
        schema: &mut Value,
        renames: &[KeyMove],
        at: &[String],
    ) -> Result<(), Doubt> {
        self.open(schema)?;
        let path_of = |key: &str| -> KeyPath { [at, &[key.to_owned()]].concat() };
        let new_name = |key: &str| {
            let own = renames.iter().find(|each| each.from == path_of(key));
            own.and_then(|each| each.to.last())
                .map_or(key, String::as_str)
                .to_owned()
        };
        let renamed_list = |names: &Value| -> Value {
            let unique: IndexSet<String> = json::items(names)
                .map(|name| new_name(&json::as_text(name)))
                .collect();
            unique.into_iter().collect()
        };
        let has_branches =
            !inner_schemas(schema).is_empty() || schema.get("dependentRequired").is_some();
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            for (key, mut member) in std::mem::take(properties) {
                let path = path_of(&key);
                if renames
                    .iter()
                    .any(|each| each.from.len() > path.len() && each.from.starts_with(&path))
                {
                    self.rename(&mut member, renames, &path)?;
                }
                // While an argument is deprecated, both its names are declared.
                let name = new_name(&key);
                match properties.get_mut(&name) {
                    None => _ = properties.insert(name, member),
                    Some(_) if has_branches => return Err(Doubt::Unmappable),
                    Some(other) => *other = json!({"anyOf": [other.take(), member]}),
                }
            }
        }
        if let Some(names) = schema.get_mut("required") {
            *names = renamed_list(names);
        }
        if let Some(needs) = schema.get_mut("dependentRequired") {
            *needs = json::members(needs)
                .map(|(key, names)| (new_name(key), renamed_list(names)))
                .collect();
        }
        for inner in inner_schemas(schema) {
            self.rename(inner, renames, at)?;
        }
        Ok(())
    }

    /// Between objects, a member moves only where no branch has a say in it.
    fn open_plain(&mut self, schema: &mut Value) -> Result<(), Doubt> {
        self.open(schema)?;
        let is_plain = schema["type"] == "object" && schema.get("dependentRequired").is_none();
        if is_plain && inner_schemas(schema).is_empty() {
            Ok(())
        } else {
            Err(Doubt::Unmappable)
        }
    }

    fn take(&mut self, schema: &mut Value, path: &[String]) -> Result<Taken, Doubt> {
        self.open_plain(schema)?;
        let (key, rest) = path.split_first().ok_or(Doubt::Unmappable)?;
        let was_required = is_required(schema, key);
        let properties = schema["properties"]
            .as_object_mut()
            .ok_or(Doubt::Unmappable)?;
        if rest.is_empty() {
            let member = properties.shift_remove(key).ok_or(Doubt::Unmappable)?;
            make_optional(schema, key);
            return Ok(Taken {
                schema: member,
                is_required: was_required,
            });
        }
        let holder = properties.get_mut(key).ok_or(Doubt::Unmappable)?;
        let taken = self.take(holder, rest)?;
        // An object that is left empty goes too.
        let may_go = json::is_blank(&holder["required"]);
        if json::is_blank(&holder["properties"]) {
            properties.shift_remove(key);
        }
        if may_go {
            make_optional(schema, key);
        }
        Ok(Taken {
            is_required: taken.is_required && was_required,
            ..taken
        })
    }

    fn put(&mut self, schema: &mut Value, path: &[String], member: Taken) -> Result<(), Doubt> {
        self.open_plain(schema)?;
        let (key, rest) = path.split_first().ok_or(Doubt::Unmappable)?;
        let was_required = is_required(schema, key);
        if member.is_required {
            require(schema, key);
        }
        let is_new = schema["properties"].get(key).is_none();
        let slot = &mut schema["properties"][key];
        if rest.is_empty() {
            *slot = if is_new {
                member.schema
            } else {
                json!({"anyOf": [slot.take(), member.schema]})
            };
            return Ok(());
        }
        if is_new {
            *slot = json!({"type": "object", "properties": {}, "additionalProperties": false});
        } else if !was_required {
            // The move may be what creates this object, which then has nothing else.
            self.open_plain(slot)?;
            slot["required"] = json!([]);
        }
        self.put(slot, rest, member)
    }

    /// Every branch that closes the object must let the new member in.
    fn declare_constant(
        &mut self,
        schema: &mut Value,
        key: &str,
        value: &Value,
    ) -> Result<(), Doubt> {
        self.open(schema)?;
        if is_required(schema, key) {
            return Err(Doubt::Unmappable);
        }
        if ["additionalProperties", "unevaluatedProperties"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some())
        {
            schema["properties"][key] = json!({"const": value});
        }
        for inner in inner_schemas(schema) {
            self.declare_constant(inner, key, value)?;
        }
        Ok(())
    }
}

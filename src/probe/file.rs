//! Reads `mcp-probes.yaml`. Every error has its line.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::placeholders;
use crate::base::document::{Document, Location, Syntax};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{quoted, suggestion};
use crate::model::item::{ItemId, Kind, Origin};
use crate::model::probe::{Call, Probe};

pub const KEYS: [&str; 9] = [
    "tool",
    "prompt",
    "resource",
    "arguments",
    "save",
    "expect",
    "maps",
    "fails",
    "writes",
];
const TARGETS: [(&str, Kind); 3] = [
    ("tool", Kind::Tool),
    ("prompt", Kind::Prompt),
    ("resource", Kind::Resource),
];

pub fn parse(file: &str, text: String) -> Result<Vec<Probe>> {
    let (document, value) = Document::parse(file, text, Syntax::Yaml)?;
    let list = list_of_probes(document, &value)?;
    let mut saved_names = HashSet::default();
    let mut probes = Vec::new();
    for (index, written) in json::items(&value["probes"]).enumerate() {
        let entry = ProbeEntry {
            origin: list.child(index),
            written,
        };
        let probe = entry.read(&saved_names)?;
        saved_names.extend(probe.save.iter().map(|(name, _)| name.clone()));
        probes.push(probe);
    }
    Ok(probes)
}

fn list_of_probes(document: Arc<Document>, value: &Value) -> Result<Origin> {
    let root = Origin::root(document);
    if let Some((key, _)) = json::members(value).find(|(key, _)| *key != "probes") {
        let cause = format!(
            "has the unknown key {}. Put every probe in the list under `probes:`.",
            quoted(key)
        );
        return Err(root.child(key).location().error(cause));
    }
    // A draft in which every entry is commented out has null there.
    if !matches!(value.get("probes"), Some(Value::Array(_) | Value::Null)) {
        let cause = "has no list under `probes:`. Start it with that line, and each probe with `- tool: NAME`.";
        return Err(root.child("probes").location().error(cause));
    }
    Ok(root.child("probes"))
}

/// YAML makes such a key of `{cents:999}` and of `{cents 999}`. A null that is meant has a colon before it.
fn key_without_value<'v>(value: &'v Value, origin: &Origin) -> Option<&'v str> {
    for (key, member) in json::members(value) {
        let own = origin.child(key);
        if member.is_null() {
            let Location { document, span } = own.location();
            if !document.text[span.end..]
                .trim_start_matches([' ', '"', '\''])
                .starts_with(':')
            {
                return Some(key);
            }
        } else if let Some(inner) = key_without_value(member, &own) {
            return Some(inner);
        }
    }
    let mut items = json::items(value).enumerate();
    items.find_map(|(position, item)| key_without_value(item, &origin.child(position)))
}

struct ProbeEntry<'v> {
    origin: Origin,
    written: &'v Value,
}

impl ProbeEntry<'_> {
    fn error_at(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        self.origin.child(key).location().error(cause)
    }

    fn read(&self, saved_names: &HashSet<String>) -> Result<Probe> {
        for (key, _) in json::members(self.written) {
            if !KEYS.contains(&key.as_str()) {
                let cause = format!(
                    "has the unknown key {}. {}",
                    quoted(key),
                    suggestion(key, KEYS)
                );
                return Err(self.error_at(key, cause));
            }
        }
        let item = self.item()?;
        let probe = Probe {
            place: self.origin.location().place(),
            call: Call::new(item.clone(), self.arguments(item.kind)?),
            old_spelling: None,
            maps: self.maps()?,
            save: self.save()?,
            expect: self.written.get("expect").cloned(),
            fails: self.flag("fails")?,
            writes: self.flag("writes")?,
            needs: self.needs(saved_names)?,
        };
        for part in ["arguments", "expect"] {
            if let Some(key) = key_without_value(&self.written[part], &self.origin.child(part)) {
                let cause = format!(
                    "{} is read as one key without a value. Put a colon and a space after the name.",
                    quoted(key)
                );
                return Err(self.error_at(part, cause));
            }
        }
        if probe.expect == Some(Value::Null) {
            let cause = "`expect` is empty, so it would check nothing. Indent what it expects, or remove it.";
            return Err(self.error_at("expect", cause));
        }
        Ok(probe)
    }

    fn item(&self) -> Result<ItemId> {
        let mut named = TARGETS
            .iter()
            .filter(|(key, _)| self.written.get(key).is_some());
        let (Some((key, kind)), None) = (named.next(), named.next()) else {
            let cause = "a probe needs exactly one of `tool`, `prompt` and `resource`, as in `- tool: search`.";
            return Err(self.origin.location().error(cause));
        };
        match self.written[key].as_str() {
            Some(name) if !name.is_empty() => Ok(ItemId::new(*kind, name)),
            _ => Err(self.error_at(
                key,
                format!("`{key}` must be text. Write its name, in quotes."),
            )),
        }
    }

    fn arguments(&self, kind: Kind) -> Result<Value> {
        let arguments = &self.written["arguments"];
        let cause = match arguments {
            Value::Null => return Ok(json!({})),
            _ if kind == Kind::Resource => {
                "a resource takes no `arguments`. Write the values into its URI."
            }
            Value::Object(_) => return Ok(arguments.clone()),
            _ => "`arguments` must map names to values, as in `{query: latte}`.",
        };
        Err(self.error_at("arguments", cause))
    }

    fn save(&self) -> Result<Vec<(String, String)>> {
        let written = &self.written["save"];
        if !written.is_null() && !written.is_object() {
            return Err(self.error_at(
                "save",
                "`save` must map names to pointers, as in `{id: /items/0/id}`.",
            ));
        }
        let mut save = Vec::new();
        for (name, pointer) in json::members(written) {
            let error = |cause: String| {
                self.origin
                    .child("save")
                    .child(name)
                    .location()
                    .error(cause)
            };
            if !placeholders::is_name(name) {
                return Err(error(format!(
                    "{} cannot name a value. Use letters, digits, _ and -.",
                    quoted(name)
                )));
            }
            match pointer.as_str() {
                Some(pointer) if pointer.is_empty() || pointer.starts_with('/') => {
                    save.push((name.clone(), pointer.to_owned()));
                }
                _ => {
                    return Err(error(format!(
                        "{} needs a JSON pointer, such as /items/0/id, or \"\" for all of the data.",
                        quoted(name)
                    )));
                }
            }
        }
        Ok(save)
    }

    fn maps(&self) -> Result<Vec<String>> {
        let written = &self.written["maps"];
        let mut maps = Vec::new();
        for pointer in json::items(written).filter_map(Value::as_str) {
            if pointer.is_empty() || pointer.starts_with('/') {
                maps.push(pointer.trim_end_matches('/').to_owned());
            }
        }
        if !written.is_null() && written.as_array().map(Vec::len) != Some(maps.len()) {
            let cause =
                "`maps` must list JSON pointers, as in `[/prices]`, or `[/]` for all of the data.";
            return Err(self.error_at("maps", cause));
        }
        maps.sort_by_key(|pointer| pointer.matches('/').count());
        Ok(maps)
    }

    fn flag(&self, key: &str) -> Result<bool> {
        match self.written.get(key) {
            None => Ok(false),
            Some(Value::Bool(is_set)) => Ok(*is_set),
            Some(_) => Err(self.error_at(key, format!("`{key}` must be true or false."))),
        }
    }

    fn needs(&self, saved_names: &HashSet<String>) -> Result<Vec<String>> {
        let mut needs = Vec::new();
        for key in ["resource", "arguments", "expect"] {
            for name in placeholders::names_in(&self.written[key]) {
                if !saved_names.contains(&name) {
                    let cause = format!(
                        "no earlier probe saves {}. Add it to the `save` of one, or write \\{{{{{name}}}}} to send that text.",
                        quoted(&name)
                    );
                    return Err(self.error_at(key, cause));
                }
                needs.push(name);
            }
        }
        Ok(needs)
    }
}

//! What a snapshot's file holds besides the server, which a new capture must not drop.

use serde_json::{Map, Value, json};

use super::reading::{parse, split_insta_header};
use super::{cassette, conflict, forms, results, tool};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::model::item::Kind;
use crate::model::results::Results;

/// What a capture writes anew, in the spellings that are read, and what only wraps one answer.
const REPLACED_KEYS: [&str; 14] = [
    "tools",
    "prompts",
    "resources",
    "resourceTemplates",
    "resource_templates",
    "templates",
    "instructions",
    "capabilities",
    "nextCursor",
    "next_cursor",
    "jsonrpc",
    "id",
    "result",
    "error",
];

#[derive(Default)]
pub struct Surroundings {
    /// An insta header, or the comments with which a YAML file starts.
    pub header: String,
    /// The file's object, where that has keys of its own.
    holder: Map<String, Value>,
    /// All that the file holds, if it can be read.
    content: Option<Value>,
    /// Set if the file has a merge conflict.
    pub mending: Option<Mending>,
}

/// What is kept of a file with a merge conflict.
pub struct Mending {
    /// One of its two versions, which shows the file's form.
    pub version: Value,
    /// What both versions have and disagree on, such as `results.search`. Ours is kept.
    pub disputed: Vec<String>,
}

impl Surroundings {
    /// Fails where a capture could not keep all of it.
    pub fn of(name: &str, text: &str) -> Result<Self> {
        let Some(versions) = conflict::versions(text) else {
            return Self::of_version(name, text);
        };
        let mut ours = Self::of_version(name, &versions.ours)?;
        let theirs = Self::of_version(name, &versions.theirs)?;
        let mut disputed = Vec::new();
        for (key, value) in &theirs.holder {
            match ours.holder.get_mut(key) {
                None => _ = ours.holder.insert(key.clone(), value.clone()),
                Some(Value::Object(shapes)) if key == results::SECTION => {
                    for (tool, shape) in json::members(value) {
                        let own = shapes.entry(tool).or_insert(shape.clone());
                        if !results::merge(own, shape) {
                            disputed.push(format!("{key}.{tool}"));
                        }
                    }
                    shapes.sort_keys();
                }
                Some(own) if own != value && !REPLACED_KEYS.contains(&key.as_str()) => {
                    disputed.push(key.clone());
                }
                Some(_) => {}
            }
        }
        let readable = ours.content.take().or(theirs.content);
        ours.mending = readable.map(|version| Mending { version, disputed });
        Ok(ours)
    }

    fn of_version(name: &str, text: &str) -> Result<Self> {
        let refusal = |what: &str| {
            Error::io(
                name,
                format!(
                    "was left as it is, because it {what}. Capture into another file with --output."
                ),
            )
        };
        let (insta_header, body) = split_insta_header(text);
        let is_comment = |line: &&str| line.starts_with('#') || line.trim().is_empty();
        let comments: String = body.split_inclusive('\n').take_while(is_comment).collect();
        let header = format!("{insta_header}{comments}").trim().to_owned();
        let mut surroundings = Self {
            header: if header.is_empty() {
                header
            } else {
                header + "\n"
            },
            ..Self::default()
        };

        let Ok((document, value)) = parse(name, body.to_owned()) else {
            if has_own_key_in_text(body) {
                let cause = "was left as it is, because it cannot be read, and holds more than the server's lists, \
                    such as recorded shapes. Take a whole version with `git checkout HEAD -- FILE`, and capture again.";
                return Err(Error::io(name, cause));
            }
            return Ok(Self::default());
        };
        if cassette::is_cassette(&value) {
            return Err(refusal("is a cassette, whose calls a capture would drop"));
        }
        if json::items(&value["prompts"]).any(|prompt| prompt.get("text").is_some()) {
            return Err(refusal(
                "holds the text of prompts, which a capture would drop",
            ));
        }
        surroundings.content = Some(value.clone());
        let has_lists = Kind::LISTED.iter().any(|kind| {
            value
                .get(kind.section())
                .is_some_and(|list| !tool::has_schema(list))
        });
        let has_own_key =
            json::members(&value).any(|(key, _)| !REPLACED_KEYS.contains(&key.as_str()));
        if has_own_key && has_lists {
            surroundings.holder = value.as_object().cloned().unwrap_or_default();
        } else if has_own_key
            && (value.get("result").is_some() || forms::server(document, value).is_err())
        {
            return Err(refusal("holds something other than a tool list"));
        }
        Ok(surroundings)
    }

    /// With its keys in the same order, so that only spaces and line breaks differ.
    pub fn already_holds(&self, value: &Value) -> bool {
        self.content.as_ref().map(Value::to_string) == Some(value.to_string())
    }

    /// The file's new value, with its own keys in their places.
    pub fn around(&self, captured: &Value) -> Value {
        if self.holder.is_empty() {
            return captured.clone();
        }
        let sections = match captured {
            Value::Object(sections) => sections.clone(),
            tools => Map::from_iter([("tools".to_owned(), tools.clone())]),
        };
        let mut whole = self.holder.clone();
        whole.retain(|key, _| {
            key == "id" || sections.contains_key(key) || !REPLACED_KEYS.contains(&key.as_str())
        });
        whole.extend(sections);
        whole.into()
    }
}

/// For a damaged file: whether its outermost object has a key of its own.
fn has_own_key_in_text(text: &str) -> bool {
    let in_yaml = format!("{}:", results::SECTION);
    let in_one_line = format!(",\"{}\":{{", results::SECTION);
    if text.contains(&in_one_line) || text.lines().any(|line| line.starts_with(&in_yaml)) {
        return true;
    }
    let mut keys = Vec::new();
    for line in text.lines() {
        if let Some((key, _)) = line
            .trim_start()
            .strip_prefix('"')
            .and_then(|rest| rest.split_once("\":"))
        {
            keys.push((line.len() - line.trim_start().len(), key));
        }
    }
    let outermost = keys.iter().map(|(indent, _)| *indent).min();
    text.trim_start().starts_with('{')
        && keys
            .iter()
            .any(|(indent, key)| Some(*indent) == outermost && !REPLACED_KEYS.contains(key))
}

/// What a snapshot's file should hold once it has these results.
pub fn with_results(name: &str, text: &str, recorded: &Results) -> Result<Value> {
    let (_, mut value) = parse(name, split_insta_header(text).1.to_owned())?;
    if value.is_array() {
        value = json!({"tools": value});
    }
    let section = &value[results::SECTION];
    let has_room = section.is_null() || results::is_section(section);
    if !value["tools"].is_array() || !has_room {
        let cause = "has no place for the shapes of results. Capture the server into another file, with \
            `mcp-evolution snapshot --all --output FILE`.";
        return Err(Error::io(name, cause));
    }
    value[results::SECTION] = results::write(recorded);
    Ok(value)
}

//! One file of a snapshot, and the way from a JSON Pointer back to its lines.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser};

use super::raw::{self, Members};
use super::{MAX_BYTES, definition};
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::yaml;

#[derive(Debug)]
pub struct Document {
    pub name: String,
    /// What the file says.
    pub text: String,
    /// The same as JSON, where the file is something else.
    translation: Option<String>,
    outline: OnceLock<Outline>,
    line_starts: OnceLock<Vec<usize>>,
}

/// Where each value of a document is written.
#[derive(Debug, Default)]
pub struct Outline {
    /// The text to point at: a member's key, or an item's start.
    mark: Range<usize>,
    /// JSON text whose members are outlined when someone asks.
    unread: Range<usize>,
    children: OnceLock<HashMap<String, Outline>>,
}

/// A place in a file.
#[derive(Clone, Debug)]
pub struct Location {
    pub document: Arc<Document>,
    pub span: Range<usize>,
    pub line: usize,
}

impl Document {
    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(super::too_large(name));
        }
        let text = without_insta_header(encoding::decode(name, bytes)?);
        let start = text.trim_start();
        let is_yaml_file = name.ends_with(".yaml") || name.ends_with(".yml");
        if start.is_empty() {
            return Err(Error::malformed(name, 1, "is empty. Capture the tools with `mcp-evolution snapshot`."));
        }
        if start.starts_with("version https://git-lfs") {
            return Err(Error::malformed(name, 1, "is a Git LFS pointer. Keep the snapshot in git itself."));
        }
        let looks_like_json = start.starts_with(['{', '[', '/']);
        let translation = if looks_like_json && !is_yaml_file {
            None
        } else {
            encoding::reject_conflict_markers(name, &text)?;
            Some(yaml::parse::<Value>(name, &text)?.to_string())
        };
        Ok(Self { name: name.to_owned(), text, translation, outline: OnceLock::new(), line_starts: OnceLock::new() })
    }

    /// A YAML file that is only needed for its positions.
    pub fn yaml(name: &str, text: String) -> Arc<Self> {
        let outline = outline_yaml(&text);
        Arc::new(Self::derived(name, text, &Value::Null, outline))
    }

    /// Tools that were worked out from source code.
    pub fn derived(name: &str, text: String, tools: &Value, outline: Outline) -> Self {
        let translation = Some(tools.to_string());
        Self { name: name.to_owned(), text, translation, outline: outline.into(), line_starts: OnceLock::new() }
    }

    pub fn json(&self) -> &str {
        self.translation.as_ref().unwrap_or(&self.text)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        let breaks = self.line_starts.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        1 + breaks.partition_point(|at| *at < offset)
    }

    /// The line of an offset into [`Self::json`], if that is the file's own text.
    pub fn json_line(&self, offset: usize) -> Option<usize> {
        self.translation.is_none().then(|| self.line_at(offset))
    }

    /// The place of the value at `path`, or of the nearest one around it that is written.
    pub fn locate(self: &Arc<Self>, path: impl IntoIterator<Item = String>) -> Location {
        let mut outline = self.outline.get_or_init(|| match self.translation {
            Some(_) => outline_yaml(&self.text),
            None => Outline::of_json(&self.text, None, self.text.trim()),
        });
        for segment in path {
            let children = outline.children(&self.text);
            let wrapped = || children.get("function").map(|function| function.children(&self.text));
            let respelled = |children: &'_ HashMap<String, Outline>| {
                children.keys().take(64).find(|key| definition::canonical_key(key) == segment).cloned()
            };
            let found = [Some(children), wrapped()]
                .into_iter()
                .flatten()
                .find_map(|children| children.get(&segment).or_else(|| children.get(&respelled(children)?)));
            let Some(child) = found else { break };
            outline = child;
        }
        Location { document: self.clone(), span: outline.mark.clone(), line: self.line_at(outline.mark.start) }
    }
}

impl Outline {
    pub fn new(mark: Range<usize>, children: impl IntoIterator<Item = (String, Outline)>) -> Self {
        Self { mark, unread: 0..0, children: children.into_iter().collect::<HashMap<_, _>>().into() }
    }

    fn of_json(text: &str, key: Option<&str>, value: &str) -> Self {
        let start = if value.starts_with(['{', '[']) { &value[..1] } else { value };
        Self { mark: raw::span(text, key.unwrap_or(start)), unread: raw::span(text, value), children: OnceLock::new() }
    }

    fn children(&self, text: &str) -> &HashMap<String, Outline> {
        self.children.get_or_init(|| {
            let json = &text[self.unread.clone()];
            let Some(members) = Members::of(json) else {
                let item = |(index, item): (usize, &str)| (index.to_string(), Self::of_json(text, None, item));
                return raw::items(json).into_iter().enumerate().map(item).collect();
            };
            let keyed = members.iter().zip(&members.0);
            keyed.map(|((name, value), (key, _))| (name.into(), Self::of_json(text, Some(key), value))).collect()
        })
    }
}

fn outline_yaml(text: &str) -> Outline {
    struct Open {
        mark: Range<usize>,
        is_mapping: bool,
        key: Option<(String, Range<usize>)>,
        children: Vec<(String, Outline)>,
    }
    let mut stack: Vec<Open> = Vec::new();
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        let mark = span.byte_range().unwrap_or_default();
        let (scalar, mut finished) = match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                let is_mapping = matches!(event, Event::MappingStart { .. });
                stack.push(Open { mark, is_mapping, key: None, children: Vec::new() });
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                (String::new(), stack.pop().map(|open| Outline::new(open.mark, open.children)).unwrap_or_default())
            }
            Event::Scalar { value, .. } => (value.into_owned(), Outline::new(mark, [])),
            Event::Alias { .. } => (String::new(), Outline::new(mark, [])),
            _ => continue,
        };
        let Some(parent) = stack.last_mut() else { return finished };
        match parent.key.take() {
            Some((key, mark)) => {
                finished.mark = mark;
                parent.children.push((key, finished));
            }
            None if parent.is_mapping => parent.key = Some((scalar, finished.mark)),
            None => parent.children.push((parent.children.len().to_string(), finished)),
        }
    }
    Outline::default()
}

/// Blanks the `---` block that insta puts first, so that lines keep their numbers.
fn without_insta_header(text: String) -> String {
    let header = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map(|(header, _)| header);
    let is_insta = |line: &str| ["source:", "expression:", "assertion_line:"].iter().any(|key| line.starts_with(key));
    match header.filter(|header| header.lines().any(is_insta)) {
        Some(header) => "\n".repeat(header.matches('\n').count() + 1) + &text[header.len() + 7..],
        None => text,
    }
}

impl serde::Serialize for Location {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("file", Value::from(self.document.name.as_str())), ("line", self.line.into())])
    }
}

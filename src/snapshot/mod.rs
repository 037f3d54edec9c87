//! A server's tools, as saved in a file or a folder.

mod definition;
mod document;
mod forms;
mod python;
mod raw;
mod reordering;
mod scan;

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

pub(crate) use self::definition::{Definition, Hint};
pub(crate) use self::document::{Document, Location};
use crate::error::{Error, Result};
use crate::json;
use crate::text::{clip, quoted};

pub(crate) const MAX_BYTES: usize = 64 << 20;
pub(crate) const MAX_TOOLS: usize = 50_000;
pub(crate) const MAX_NESTING: usize = 128;

/// The tools of one server.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) name: String,
    pub(crate) tools: Vec<Tool>,
}

/// A tool whose text has been found and checked for syntax. It is built only when needed.
#[derive(Clone, Debug)]
pub(crate) struct Tool {
    pub name: String,
    document: Arc<Document>,
    span: Range<usize>,
    path: Vec<String>,
    pub unknowns: Vec<Unknown>,
}

/// A part of a tool that its source code computes.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub pointer: String,
    pub what: String,
}

impl Unknown {
    pub fn covers(&self, pointer: &str) -> bool {
        pointer.strip_prefix(&self.pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl Snapshot {
    /// Reads a snapshot in any supported form. `name` stands for the file in reports and errors.
    ///
    /// # Errors
    /// When the bytes hold no tool list, or one that is partial, ambiguous or past a limit.
    pub fn parse(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::from_documents(name, [Document::read(name, bytes.into())])
    }

    /// The tools' names, in the order of the file.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.name.as_str())
    }

    pub(crate) fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), tools: Vec::new() }
    }

    pub(crate) fn from_definitions(name: &str, tools: &[Definition]) -> Result<Self> {
        Self::parse(name, Value::from_iter(tools.iter().map(|tool| tool.0.clone())).to_string())
    }

    /// Whether a file in a snapshot's folder is part of it.
    pub(crate) fn is_member(file_name: &str) -> bool {
        !file_name.starts_with('.') && (file_name.ends_with(".json") || file_name.ends_with(".snap"))
    }

    pub(crate) fn from_documents(name: &str, documents: impl IntoIterator<Item = Result<Document>>) -> Result<Self> {
        let (mut tools, mut bytes) = (Vec::new(), 0);
        for document in documents {
            let document = Arc::new(document?);
            bytes += document.text.len();
            if bytes > MAX_BYTES {
                return Err(too_large(name));
            }
            tools.extend(forms::tools(&document)?);
            if tools.len() > MAX_TOOLS {
                return Err(too_many_tools(name));
            }
        }
        let mut by_name = foldhash::HashMap::default();
        if let Some((first, second)) = tools.iter().find_map(|tool| Some((by_name.insert(&tool.name, tool)?, tool))) {
            let first = first.locate("/name");
            let place = format!("{}:{}", first.document.name, first.line);
            let cause = format!(
                "has a duplicate tool name, {} (first at {place}). Rename or remove one.",
                quoted(&second.name)
            );
            return Err(second.error("/name", cause));
        }
        Ok(Self { name: name.to_owned(), tools })
    }

    pub(crate) fn has_same_text(&self, other: &Self) -> bool {
        self.tool_names().eq(other.tool_names())
            && self.tools.iter().map(Tool::text).eq(other.tools.iter().map(Tool::text))
    }

    /// Builds every tool once, to find the faults that reading alone does not.
    pub(crate) fn verified(self) -> Result<Self> {
        self.tools.iter().try_for_each(|tool| tool.definition().map(drop)).map(|()| self)
    }

    pub(crate) fn definitions(&self) -> Result<Vec<Definition>> {
        self.tools.iter().map(Tool::definition).collect()
    }
}

impl Tool {
    pub fn text(&self) -> &str {
        Some(&self.document.json()[self.span.clone()]).filter(|text| !text.is_empty()).unwrap_or("{}")
    }

    /// Whether it differs from `other` at most in layout and in order that means nothing.
    pub fn is_reordering_of(&self, other: &Self) -> bool {
        reordering::is_reordering(self.text(), other.text())
    }

    /// # Errors
    /// For the faults that only show once the tool is built: a repeated key, or half a surrogate pair.
    pub fn definition(&self) -> Result<Definition> {
        let mut parser = serde_json::Deserializer::from_str(self.text());
        // Nesting is already checked, against a limit one higher than the parser's own.
        parser.disable_recursion_limit();
        let tool = Map::deserialize(&mut parser).map_err(|error| {
            let line = self.document.json_line(self.span.start).map(|first| first + error.line().max(1) - 1);
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            Error::malformed(
                &self.document.name,
                line,
                format!("has invalid text in {}: {cause}. Fix the escape.", quoted(&self.name)),
            )
        })?;
        let written_keys = raw::punctuation(self.text()).filter(|(_, byte)| *byte == b':').count();
        if written_keys != tool.len() + tool.values().map(count_keys).sum::<usize>()
            && let Some(key) = raw::repeated_key(self.text())
        {
            let line = self.document.json_line(raw::span(self.document.json(), key).start);
            let cause =
                format!("has the duplicate key {} in the tool {}. Keep one.", clip(key, 120), quoted(&self.name));
            return Err(Error::malformed(&self.document.name, line, cause));
        }
        Definition::normalized(&self.name, tool).map_err(|cause| self.error("", cause))
    }

    /// The place of a JSON Pointer into the tool's [`Definition`].
    pub fn locate(&self, pointer: &str) -> Location {
        let at = |pointer| self.document.locate(self.path.iter().cloned().chain(json::segments(pointer)));
        // Where nothing of it is written, the name says more than the opening brace.
        Some(at(pointer)).filter(|place| pointer.is_empty() || place.span != at("").span).unwrap_or_else(|| at("/name"))
    }

    fn error(&self, pointer: &str, cause: String) -> Error {
        Error::malformed(&self.document.name, self.locate(pointer).line, cause)
    }
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Object(map) => map.len() + map.values().map(count_keys).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_keys).sum(),
        _ => 0,
    }
}

pub(crate) fn too_large(name: &str) -> Error {
    Error::malformed(name, None, format!("is larger than the limit of {} MiB. Split the server.", MAX_BYTES >> 20))
}

fn too_many_tools(name: &str) -> Error {
    Error::malformed(name, None, "has more than the limit of 50,000 tools. Split the server.")
}

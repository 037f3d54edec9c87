//! A server's tools, as saved in a file or a folder.

mod builder;
mod definition;
mod document;
mod forms;
mod python;
mod raw;
mod reordering;
mod scan;

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMapExt;
use serde_json::Value;

use self::builder::Fault;
pub(crate) use self::definition::{Definition, Hint};
pub(crate) use self::document::{Document, Location};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{clip, quoted};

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
    /// The text of its input schema, if only one member can be that.
    input: Option<Range<usize>>,
    /// The keys that lead from the document's root to its tools.
    list: Arc<[String]>,
    entry: Entry,
    pub unknowns: Vec<Unknown>,
}

/// Where a tool stands among its document's tools.
#[derive(Clone, Debug)]
enum Entry {
    Alone,
    Index(usize),
    Key(String),
}

impl Entry {
    fn path(&self, list: &[String]) -> Vec<String> {
        let own = match self {
            Self::Alone => None,
            Self::Index(index) => Some(index.to_string()),
            Self::Key(key) => Some(key.clone()),
        };
        list.iter().cloned().chain(own).collect()
    }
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
            match forms::tools(&document)? {
                found if tools.is_empty() => tools = found,
                found => tools.extend(found),
            }
            if tools.len() > MAX_TOOLS {
                return Err(too_many_tools(name));
            }
        }
        let mut by_name = foldhash::HashMap::with_capacity(tools.len());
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
        self.built(None)
    }

    /// The definitions of two versions, without an input schema that they share. It is most of a tool.
    pub fn for_comparison(old: &Self, new: &Self) -> Result<[Definition; 2]> {
        let shared = old.input().zip(new.input()).filter(|(old, new)| reordering::is_reordered_schema(old, new));
        Ok([old.built(shared.map(|it| it.0))?, new.built(shared.map(|it| it.1))?])
    }

    fn input(&self) -> Option<&str> {
        self.document.json().get(self.input.clone()?)
    }

    fn built(&self, left_out: Option<&str>) -> Result<Definition> {
        let tool = builder::object(self.text(), left_out).map_err(|fault| self.explained(fault))?;
        Definition::normalized(&self.name, tool).map_err(|cause| self.error("", cause))
    }

    fn explained(&self, fault: Fault<'_>) -> Error {
        let name = quoted(&self.name);
        let (text, cause) = match fault {
            Fault::RepeatedKey(key) => {
                (key, format!("has the duplicate key {} in the tool {name}. Keep one.", clip(key, 120)))
            }
            Fault::Invalid(text, error) => {
                (text, format!("has invalid text in {name}: {}. Fix the escape.", raw::cause(&error)))
            }
        };
        let line = self.document.json_line(raw::span(self.document.json(), text).start);
        Error::malformed(&self.document.name, line, cause)
    }

    /// The place of a JSON Pointer into the tool's [`Definition`].
    pub fn locate(&self, pointer: &str) -> Location {
        let path = self.entry.path(&self.list);
        let at = |pointer| self.document.locate(path.iter().cloned().chain(json::segments(pointer)));
        // Where nothing of it is written, the name says more than the opening brace.
        Some(at(pointer)).filter(|place| pointer.is_empty() || place.span != at("").span).unwrap_or_else(|| at("/name"))
    }

    fn error(&self, pointer: &str, cause: String) -> Error {
        Error::malformed(&self.document.name, self.locate(pointer).line, cause)
    }
}

pub(crate) fn too_large(name: &str) -> Error {
    Error::malformed(name, None, format!("is larger than the limit of {} MiB. Split the server.", MAX_BYTES >> 20))
}

fn too_many_tools(name: &str) -> Error {
    Error::malformed(name, None, "has more than the limit of 50,000 tools. Split the server.")
}

//! A tool, prompt, resource or template, and where it is written.

use std::sync::Arc;

use serde::Serialize;

use super::definition::{Definition, canonical_key};
use crate::base::document::{Document, Location};
use crate::base::json;

/// What kind of thing a change is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A tool, known by its name.
    Tool,
    /// A prompt, known by its name.
    Prompt,
    /// A resource, known by its URI.
    Resource,
    /// A resource template, known by its URI template.
    ResourceTemplate,
    /// The server itself, with its capabilities and instructions.
    Server,
}

impl Kind {
    /// The kinds that a server lists.
    pub(crate) const LISTED: [Self; 4] = [
        Self::Tool,
        Self::Prompt,
        Self::Resource,
        Self::ResourceTemplate,
    ];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::ResourceTemplate => "resource template",
            Self::Server => "server",
        }
    }

    /// The key of its list, in a snapshot and in the server's answer.
    pub(crate) fn section(self) -> &'static str {
        match self {
            Self::Tool => "tools",
            Self::Prompt => "prompts",
            Self::Resource => "resources",
            Self::ResourceTemplate => "resourceTemplates",
            Self::Server => "",
        }
    }

    /// The capability under which a server declares its list.
    pub(crate) fn capability(self) -> &'static str {
        match self {
            Self::ResourceTemplate => Self::Resource.section(),
            _ => self.section(),
        }
    }

    /// The key that callers know it by.
    pub(crate) fn identity(self) -> &'static str {
        match self {
            Self::Tool => "name",
            Self::Prompt => "name",
            Self::Resource => "uri",
            Self::ResourceTemplate => "uriTemplate",
            Self::Server => "instructions",
        }
    }

    pub(crate) fn list_method(self) -> &'static str {
        match self {
            Self::Tool => "tools/list",
            Self::Prompt => "prompts/list",
            Self::Resource => "resources/list",
            Self::ResourceTemplate => "resources/templates/list",
            Self::Server => "initialize",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId {
    pub kind: Kind,
    /// Its name, URI or URI template.
    pub name: Arc<str>,
}

impl ItemId {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self {
            kind,
            name: name.into(),
        }
    }

    pub fn server() -> Self {
        Self::new(Kind::Server, "server")
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub id: ItemId,
    pub definition: Arc<Definition>,
    pub origin: Origin,
    /// Its file, where a folder has another for the same tool that counts first.
    pub variant: Option<String>,
    /// Pointers to keys that the server sent as `null`. The definition leaves them out.
    pub nulls: Vec<String>,
    pub unknowns: Vec<Unknown>,
}

impl Item {
    pub fn new(id: ItemId, definition: Definition, origin: Origin) -> Self {
        Self {
            id,
            definition: Arc::new(definition),
            origin,
            variant: None,
            nulls: Vec::new(),
            unknowns: Vec::new(),
        }
    }

    pub fn definition_mut(&mut self) -> &mut Definition {
        Arc::make_mut(&mut self.definition)
    }
}

/// A part of a tool that its source code computes.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub pointer: String,
    pub what: String,
}

impl Unknown {
    pub fn covers(&self, pointer: &str) -> bool {
        pointer
            .strip_prefix(&self.pointer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// The keys that lead from a document's root to an item.
#[derive(Clone, Debug)]
pub struct Origin {
    pub document: Arc<Document>,
    pub path: Arc<[String]>,
}

impl Origin {
    pub fn root(document: Arc<Document>) -> Self {
        Self {
            document,
            path: Arc::default(),
        }
    }

    pub fn child(&self, key: impl ToString) -> Self {
        Self {
            document: self.document.clone(),
            path: self.path.iter().cloned().chain([key.to_string()]).collect(),
        }
    }

    pub fn location(&self) -> Location {
        self.document.locate(&self.path)
    }

    /// The place of a pointer into the item's definition, or the nearest around it that is written.
    pub fn locate(&self, pointer: &str) -> Location {
        let text = &self.document.text;
        let item = self.document.outline_at(&self.path);
        let item = item.children(text).get("function").unwrap_or(item);
        let mut found = item;
        for segment in json::segments(pointer) {
            let children = found.children(text);
            let respelled = || {
                children
                    .iter()
                    .filter(|(key, _)| canonical_key(key) == segment)
                    .min_by_key(|it| it.0)
            };
            let listed = || {
                children
                    .get("arguments")
                    .filter(|_| segment == "inputSchema")
            };
            let Some(child) = children
                .get(&segment)
                .or_else(|| Some(respelled()?.1))
                .or_else(listed)
            else {
                break;
            };
            found = child;
        }
        // Where nothing of it is written, the name says more than the opening brace.
        let name = || {
            ["uri", "uriTemplate", "name"]
                .iter()
                .find_map(|key| item.children(text).get(*key))
        };
        let found = if std::ptr::eq(found, item) {
            name().unwrap_or(item)
        } else {
            found
        };
        Location {
            document: self.document.clone(),
            span: found.mark.clone(),
        }
    }
}

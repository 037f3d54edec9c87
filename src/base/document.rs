//! A file's text, and the way from a place in its value back to a line.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::error::{Error, Result};
use super::outline::Outline;
use super::{json_text, yaml};

pub struct Document {
    pub name: String,
    pub text: String,
    syntax: Syntax,
    outline: OnceLock<Outline>,
    line_breaks: OnceLock<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Yaml,
}

/// A span of a file's text.
#[derive(Clone, Debug)]
pub struct Location {
    pub document: Arc<Document>,
    pub span: Range<usize>,
}

/// A file and a line, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

impl Place {
    pub fn new(file: &str, line: usize) -> Self {
        Self {
            file: file.to_owned(),
            line,
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

impl Document {
    pub fn parse(name: &str, text: String, syntax: Syntax) -> Result<(Arc<Self>, Value)> {
        let value = match syntax {
            Syntax::Json => json_text::parse(name, &text)?,
            Syntax::Yaml => yaml::parse(name, &text)?,
        };
        let document = Self {
            name: name.to_owned(),
            text,
            syntax,
            outline: OnceLock::new(),
            line_breaks: OnceLock::new(),
        };
        Ok((Arc::new(document), value))
    }

    /// Text that is neither JSON nor YAML.
    pub fn outlined(name: &str, text: String, outline: Outline) -> Arc<Self> {
        let (name, outline) = (name.to_owned(), outline.into());
        Arc::new(Self {
            name,
            text,
            syntax: Syntax::Json,
            outline,
            line_breaks: OnceLock::new(),
        })
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| match self.syntax {
            Syntax::Json => Outline::of_json(&self.text, self.text.trim()),
            Syntax::Yaml => Outline::of_yaml(&self.text),
        })
    }

    /// The value at `path`, or the nearest one around it that is written.
    pub fn outline_at(&self, path: &[String]) -> &Outline {
        let (Ok(found) | Err(found)) = path.iter().try_fold(self.outline(), |outline, key| {
            outline.children(&self.text).get(key).ok_or(outline)
        });
        found
    }

    pub fn locate(self: &Arc<Self>, path: &[String]) -> Location {
        Location {
            document: self.clone(),
            span: self.outline_at(path).mark.clone(),
        }
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(out)
    }
}

impl Location {
    pub fn file(&self) -> &str {
        &self.document.name
    }

    pub fn line(&self) -> usize {
        let Document {
            text, line_breaks, ..
        } = &*self.document;
        let breaks =
            line_breaks.get_or_init(|| memchr::memchr_iter(b'\n', text.as_bytes()).collect());
        1 + breaks.partition_point(|at| *at < self.span.start)
    }

    pub fn place(&self) -> Place {
        Place::new(self.file(), self.line())
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::malformed(self.file(), self.line(), cause)
    }
}

//! Reads the tools of a FastMCP or `mcp` server from its Python source. Nothing is run.

mod docstring;
mod module;
mod tool;
mod types;

use std::sync::Arc;

use ruff_text_size::Ranged;
use serde_json::Value;

use self::module::Module;
use super::document::Outline;
use super::{Document, Entry, Snapshot, Tool, raw};
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::parallel;

/// The syntax tree is walked recursively, so its depth must be bounded by something.
const MAX_BYTES: usize = 1 << 20;

impl Snapshot {
    pub(crate) fn from_python(name: &str, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::malformed(
                name,
                None,
                "is larger than the limit of 1 MiB for Python source. Lint a snapshot instead.",
            ));
        }
        let text = encoding::decode(name, bytes)?;
        let tools = parallel::map(&[text], |text| read(name, text))?.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Self { name: name.to_owned(), tools: tools.concat() })
    }
}

fn read(name: &str, text: &str) -> Result<Vec<Tool>> {
    let parsed = ruff_python_parser::parse_module(text).map_err(|error| {
        let line = encoding::line_at(text.as_bytes(), error.location.start().into());
        Error::malformed(name, line, format!("is not valid Python: {}. Fix the syntax.", error.error))
    })?;
    let module = Module::scan(text, parsed.suite());
    let found: Vec<tool::Found> = module.registrations.iter().map(|it| tool::read(&module, it)).collect();
    if found.is_empty() {
        let cause = "defines no tools. Expected functions under `@mcp.tool`, `add_tool(...)` calls or `Tool(...)` values. \
            If tools are registered another way, lint the output of `mcp-evolution snapshot`.";
        return Err(Error::malformed(name, None, cause));
    }
    let definitions = Value::from_iter(found.iter().map(|tool| Value::from(tool.definition.clone())));
    let (outlines, rest): (Vec<_>, Vec<_>) = found.into_iter().map(|it| (it.outline, (it.name, it.unknowns))).unzip();
    let outline = Outline::new(0..0, outlines.into_iter().enumerate().map(|(index, it)| (index.to_string(), it)));
    let document = Arc::new(Document::derived(name, text.to_owned(), &definitions, outline));
    let spans = raw::items(document.json()).into_iter().map(|item| raw::span(document.json(), item));
    let tool = |(index, ((name, unknowns), span)): (usize, _)| Tool {
        name,
        document: document.clone(),
        span,
        input: None,
        list: Arc::default(),
        entry: Entry::Index(index),
        unknowns,
    };
    Ok(rest.into_iter().zip(spans).enumerate().map(tool).collect())
}

fn span(node: &impl Ranged) -> std::ops::Range<usize> {
    node.range().into()
}

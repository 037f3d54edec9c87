//! From the bytes of a Python file to a server.

use super::module::Module;
use super::tool::{self, SourceTool};
use crate::base::document::Document;
use crate::base::error::{Error, Result};
use crate::base::outline::Outline;
use crate::base::{encoding, parallel};
use crate::model::definition::Definition;
use crate::model::item::{Item, ItemId, Kind, Origin};
use crate::model::server::Server;

/// The syntax tree is walked recursively, so its depth must be bounded by something.
const MAX_BYTES: usize = 1 << 20;

pub fn from_python(name: &str, bytes: &[u8]) -> Result<Server> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::malformed(
            name,
            None,
            "is larger than the limit of 1 MiB for Python source. Lint a snapshot instead.",
        ));
    }
    let text = encoding::decode(name, bytes)?;
    let mut found = parallel::deep(|| registrations(name, &text))??;
    let outlines = found
        .iter_mut()
        .zip(0..)
        .map(|(it, index): (_, usize)| (index.to_string(), std::mem::take(&mut it.outline)));
    let root = Origin::root(Document::outlined(name, text, Outline::new(0..0, outlines)));
    let mut server = Server::empty(name);
    let tools = server.list_mut(Kind::Tool);
    for (index, mut source) in found.into_iter().enumerate() {
        if let Some(serde_json::Value::Object(hints)) = source.definition.get_mut("annotations") {
            _ = crate::snapshot::tool::respell(hints);
        }
        let id = ItemId::new(Kind::Tool, &source.name);
        let mut tool = Item::new(id, Definition(source.definition.into()), root.child(index));
        tool.unknowns = source.unknowns;
        tools.push(tool);
    }
    Ok(server)
}

fn registrations(name: &str, text: &str) -> Result<Vec<SourceTool>> {
    let parsed = ruff_python_parser::parse_module(text).map_err(|error| {
        let line = encoding::line_at(text.as_bytes(), error.location.start().into());
        Error::malformed(
            name,
            line,
            format!("is not valid Python: {}. Fix the syntax.", error.error),
        )
    })?;
    let module = Module::scan(text, parsed.suite());
    if module.registrations.is_empty() {
        let cause = "defines no tools. Expected functions under `@mcp.tool`, `add_tool(...)` calls or `Tool(...)` values. \
            If tools are registered another way, lint the output of `mcp-evolution snapshot`.";
        return Err(Error::malformed(name, None, cause));
    }
    Ok(module
        .registrations
        .iter()
        .map(|it| tool::read(&module, it))
        .collect())
}

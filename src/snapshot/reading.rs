//! From the bytes of one file, or of a folder's files, to a server.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::forms::{self, MAX_ITEMS};
use crate::base::document::{Document, Syntax};
use crate::base::encoding::{self, MAX_BYTES};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::quoted;
use crate::model::item::{Item, Kind};
use crate::model::server::{Gap, Server};

const CAPTURE: &str =
    "Capture the server with `mcp-evolution snapshot`, or have the test write plain JSON.";
/// How files start that hold a tool list in a notation of their own.
const FOREIGN: [(&str, &str); 6] = [
    (
        "// Vitest Snapshot",
        "is a vitest snapshot, which is not JSON: it has undefined and unescaped quotes.",
    ),
    (
        "// Jest Snapshot",
        "is a Jest snapshot, which is not JSON: it has undefined and unescaped quotes.",
    ),
    (
        "// Bun Snapshot",
        "is a Bun snapshot, which is not JSON: it has undefined and unescaped quotes.",
    ),
    (
        "exports[`",
        "is a vitest or Jest snapshot, which is not JSON: it has undefined and unescaped quotes.",
    ),
    (
        "# serializer version:",
        "is a syrupy snapshot, which holds Python's notation and not JSON.",
    ),
    (
        "# name: test",
        "is a syrupy snapshot, which holds Python's notation and not JSON.",
    ),
];

/// Whether a file in a snapshot's folder is part of it.
pub fn is_member(file_name: &str) -> bool {
    !file_name.starts_with('.') && (file_name.ends_with(".json") || file_name.ends_with(".snap"))
}

pub fn has_data_ending(path: &str) -> bool {
    let ending = path.rsplit('.').next().unwrap_or_default();
    ["json", "snap", "yaml", "yml"]
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

/// For what a server sent or the optimizer wrote. It is read like a file, under the same limits.
pub fn from_value(name: &str, value: &Value) -> Result<Server> {
    from_files(
        name,
        [Ok((name.to_owned(), format!("{value:#}").into_bytes()))],
    )
}

/// Each file has its name and its bytes.
pub fn from_files(
    name: &str,
    files: impl IntoIterator<Item = Result<(String, Vec<u8>)>>,
) -> Result<Server> {
    let (mut server, mut total) = (Server::empty(name), 0);
    for (index, file) in files.into_iter().enumerate() {
        let (file, bytes) = file?;
        total += bytes.len();
        if total > MAX_BYTES {
            return Err(encoding::too_large(name));
        }
        let part = from_file(&file, bytes)?;
        if index == 0 {
            server = Server {
                name: name.to_owned(),
                ..part
            };
        } else {
            merge(&mut server, part)?;
        }
        if server.lists.values().any(|items| items.len() > MAX_ITEMS) {
            return Err(forms::too_many(name));
        }
    }
    mark_variants(server.list_mut(Kind::Tool))?;
    let mut without_schema = Vec::new();
    for tool in server.tools() {
        if tool.definition.0.get("inputSchema").is_none() {
            without_schema.push(tool.id.name.to_string());
        }
    }
    if !without_schema.is_empty() {
        server.gaps.push(Gap::MissingInputSchemas {
            snapshot: name.to_owned(),
            tools: without_schema,
        });
    }
    Ok(server)
}

fn from_file(name: &str, bytes: Vec<u8>) -> Result<Server> {
    let text = without_insta_header(encoding::decode(name, &bytes)?);
    drop(bytes);
    let start = text.trim_start();
    if start.is_empty() {
        return Err(Error::malformed(
            name,
            1,
            "is empty. Capture the tools with `mcp-evolution snapshot`.",
        ));
    }
    if start.starts_with("version https://git-lfs") {
        return Err(Error::malformed(
            name,
            1,
            "is a Git LFS pointer. Keep the snapshot in git itself.",
        ));
    }
    let foreign = FOREIGN
        .iter()
        .find(|(opening, _)| start.starts_with(opening))
        .map(|(_, cause)| cause);
    let server = parse(name, text).and_then(|(document, value)| forms::server(document, value));
    server.map_err(|error| {
        foreign.map_or(error, |cause| {
            Error::malformed(name, 1, format!("{cause} {CAPTURE}"))
        })
    })
}

pub(super) fn parse(name: &str, text: String) -> Result<(Arc<Document>, Value)> {
    let is_json = text.trim_start().starts_with(['{', '[', '/'])
        && !name.ends_with(".yaml")
        && !name.ends_with(".yml");
    Document::parse(
        name,
        text,
        if is_json { Syntax::Json } else { Syntax::Yaml },
    )
}

fn merge(server: &mut Server, part: Server) -> Result<()> {
    for (kind, items) in part.lists {
        server.list_mut(kind).extend(items);
    }
    for (key, value) in json::members(&part.itself.definition.0) {
        if server
            .itself
            .definition
            .0
            .get(key)
            .is_some_and(|known| known != value)
        {
            let cause = format!(
                "has other {key} than another file of its folder. Name each server's file by itself."
            );
            return Err(part.itself.origin.location().error(cause));
        }
        server.itself.definition_mut().0[key] = value.clone();
        server.itself.origin = part.itself.origin.clone();
    }
    server.gaps.extend(part.gaps);
    server.results.by_call.extend(part.results.by_call);
    server.results.pooled.extend(part.results.pooled);
    Ok(())
}

/// Several files may hold one tool under different feature flags. The one with the shortest name counts first.
fn mark_variants(tools: &mut [Item]) -> Result<()> {
    let mut order: Vec<usize> = (0..tools.len()).collect();
    order.sort_by_key(|index| tools[*index].origin.document.name.len());
    let mut latest = HashMap::default();
    for index in order {
        let Some(earlier) = latest.insert(tools[index].id.name.clone(), index) else {
            continue;
        };
        let [first, second] = [earlier, index].map(|index| &tools[index].origin);
        if first.document.name == second.document.name {
            let (name, line) = (quoted(&tools[index].id.name), first.locate("/name").line());
            let cause = format!(
                "has a duplicate tool name, {name} (first at line {line}). Rename or remove one."
            );
            return Err(second.locate("/name").error(cause));
        }
        tools[index].variant = second.document.name.rsplit('/').next().map(str::to_owned);
    }
    Ok(())
}

/// Blanks the `---` block that insta puts first, so that lines keep their numbers.
fn without_insta_header(text: String) -> String {
    match split_insta_header(&text) {
        ("", _) => text,
        (header, body) => "\n".repeat(header.matches('\n').count()) + body,
    }
}

pub(super) fn split_insta_header(text: &str) -> (&str, &str) {
    let header = text
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"))
        .map(|(header, _)| header);
    let is_insta = |line: &str| {
        ["source:", "expression:", "assertion_line:"]
            .iter()
            .any(|key| line.starts_with(key))
    };
    let header = header.filter(|header| header.lines().any(is_insta));
    text.split_at(header.map_or(0, |header| "---".len() + header.len() + "\n---".len()))
}

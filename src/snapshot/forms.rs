//! Finds the tools in a document, whichever way they are wrapped.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::definition::{Definition, canonical_key};
use super::raw::{self, Members};
use super::{Document, Entry, MAX_NESTING, MAX_TOOLS, Tool, scan};
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::text::{clip, quoted};

const FORMS: &str = "holds no tool list. Expected an array of tools, {\"tools\": [...]}, a JSON-RPC response, one \
    tool, or a map from name to tool. `mcp-evolution snapshot` captures one.";

pub fn tools(document: &Arc<Document>) -> Result<Vec<Tool>> {
    let reader = Reader { document };
    let json = document.json().trim();
    let syntax = |error: serde_json::Error| {
        let line = document.json_line(raw::span(document.json(), json).start).unwrap_or(1) + error.line().max(1) - 1;
        let cause = raw::cause(&error);
        let on_line = document.text.lines().nth(line - 1).unwrap_or_default();
        let hint = match cause.as_str() {
            _ if on_line.trim_start().starts_with("//") || on_line.contains("/*") => " JSON has no comments.",
            "expected value" | "key must be a string" | "trailing comma"
                if on_line.trim_start().starts_with([']', '}']) =>
            {
                " JSON allows no comma after the last item."
            }
            _ if on_line.contains("NaN") || on_line.contains("Infinity") => " JSON has no NaN or Infinity.",
            "trailing characters" => " A snapshot is one JSON value, with nothing after it.",
            _ => "",
        };
        let invalid = Error::malformed(
            &document.name,
            line,
            format!("is not valid JSON: {cause}.{hint} Fix it, or capture it again."),
        );
        encoding::reject_conflict_markers(&document.name, &document.text).err().unwrap_or(invalid)
    };
    let (list, path) = first_member(json, "\"tools\"").map_or((json, vec![]), |list| (list, vec!["tools".to_owned()]));
    if let Some(tools) =
        scan::objects(list, MAX_NESTING - path.len()).filter(|it| !path.is_empty() || look_like_tools(it.iter()))
    {
        return reader.tools(tools, &path);
    }
    if json.starts_with('{') {
        return reader.object(serde_json::from_str(json).map_err(syntax)?, &[]);
    }
    reader.list(json, &[], false).map_err(|error| serde_json::from_str::<&RawValue>(json).err().map_or(error, syntax))
}

/// What follows `key`, if the object starts with it. It is a value if the object has no other member.
fn first_member<'t>(object: &'t str, key: &str) -> Option<&'t str> {
    object
        .strip_prefix('{')?
        .strip_suffix('}')?
        .trim_ascii_start()
        .strip_prefix(key)?
        .trim_ascii_start()
        .strip_prefix(':')
}

struct Reader<'d> {
    document: &'d Arc<Document>,
}

fn within(path: &[String], segment: impl ToString) -> Vec<String> {
    path.iter().cloned().chain([segment.to_string()]).collect()
}

fn has_schema(tool: &Members<'_>) -> bool {
    tool.iter()
        .any(|(key, value)| canonical_key(&key) == "inputSchema" && (key != "parameters" || value.starts_with('{')))
        || tool.get("function").is_some_and(|function| function.starts_with('{'))
}

/// A tool's input schema, unless another member may compete with it.
fn sole_input<'t>(tool: &Members<'t>) -> Option<&'t str> {
    let mut candidates = tool.iter().filter(|(key, _)| matches!(canonical_key(key), "inputSchema" | "function"));
    let (key, schema) = candidates.next()?;
    (key != "function" && schema.starts_with('{') && candidates.next().is_none()).then_some(schema)
}

/// Without a `tools` key to vouch for them, objects with a name could be anything.
fn look_like_tools<'m, 't: 'm>(mut objects: impl Iterator<Item = &'m Members<'t>> + Clone) -> bool {
    let is_plain = |tool: &Members<'_>| tool.iter().all(|(key, _)| Definition::KEYS.contains(&canonical_key(&key)));
    objects.clone().any(has_schema) || objects.all(is_plain)
}

impl<'d> Reader<'d> {
    fn error(&self, path: &[String], cause: impl std::fmt::Display) -> Error {
        Error::malformed(&self.document.name, self.document.locate(path.to_vec()).line, cause)
    }

    fn object(&self, members: Members<'d>, path: &[String]) -> Result<Vec<Tool>> {
        if let Some(key) = members.repeated_key() {
            let line = self.document.json_line(raw::span(self.document.json(), key).start);
            return Err(Error::malformed(
                &self.document.name,
                line,
                format!("has the duplicate key {}. Keep one.", clip(key, 120)),
            ));
        }
        let is_named = members.get("name").is_some_and(|name| name.starts_with('"'));
        if has_schema(&members) && (is_named || members.get("type") == Some("\"function\"")) {
            self.check_members(&members, path)?;
            return Ok(vec![self.tool(&members, &path.into(), Entry::Alone)?]);
        }
        if let Some(key) =
            ["nextCursor", "next_cursor"].into_iter().find(|key| members.get(key).is_some_and(|it| it != "\"\""))
        {
            return Err(self.error(
                &within(path, key),
                format!(
                    "has a {key}, so it is one page of a longer list. Capture all pages with `mcp-evolution snapshot`."
                ),
            ));
        }
        for wrapper in ["tools", "result"] {
            let Some(inner) = members.get(wrapper) else { continue };
            let object = Members::of(inner);
            // In a map from name to tool, these are names like any other.
            if object.as_ref().is_some_and(has_schema) || path.len() > 1 {
                continue;
            }
            members
                .iter()
                .filter(|(key, _)| key != wrapper)
                .try_for_each(|(_, value)| self.check_depth(value, path.len() + 1))?;
            return match object {
                Some(object) => self.object(object, &within(path, wrapper)),
                None => self.list(inner, &within(path, wrapper), wrapper == "tools"),
            };
        }
        if let Some(error) = members.get("error").filter(|_| members.get("jsonrpc").is_some()) {
            let cause = format!("is a JSON-RPC error, not a tool list: {}. Capture it again.", clip(error, 200));
            return Err(self.error(&within(path, "error"), cause));
        }
        let entries: Option<Vec<_>> = members.iter().map(|(name, tool)| Some((name, Members::of(tool)?))).collect();
        self.check_members(&members, path)?;
        match entries.filter(|all| !all.is_empty() && look_like_tools(all.iter().map(|(_, tool)| tool))) {
            Some(entries) => {
                let list = path.into();
                entries.iter().map(|(key, tool)| self.tool(tool, &list, Entry::Key(key.to_string()))).collect()
            }
            None => Err(self.error(path, FORMS)),
        }
    }

    fn list(&self, json: &'d str, path: &[String], is_vouched_for: bool) -> Result<Vec<Tool>> {
        let Ok(items) = serde_json::from_str::<Vec<Members<'d>>>(json) else {
            self.check_depth(json, path.len())?;
            let items = raw::items(json);
            return Err(match items.iter().position(|item| !item.starts_with('{')) {
                Some(index) if is_vouched_for || items.iter().any(|item| item.starts_with('{')) => self.error(
                    &within(path, index),
                    "has an entry that is not a tool. Each must be an object with a name.",
                ),
                _ => self.error(path, FORMS),
            });
        };
        if !is_vouched_for && !look_like_tools(items.iter()) {
            return Err(self.error(path, FORMS));
        }
        self.check_depth(json, path.len())?;
        self.tools(items, path)
    }

    fn tools(&self, items: Vec<Members<'d>>, path: &[String]) -> Result<Vec<Tool>> {
        if items.len() > MAX_TOOLS {
            return Err(super::too_many_tools(&self.document.name));
        }
        let (list, mut tools) = (path.into(), Vec::with_capacity(items.len()));
        for (index, tool) in items.iter().enumerate() {
            tools.push(self.tool(tool, &list, Entry::Index(index))?);
        }
        Ok(tools)
    }

    fn tool(&self, members: &Members<'d>, list: &Arc<[String]>, entry: Entry) -> Result<Tool> {
        let function = || Members::of(members.get("function")?)?.get("name");
        let error = |cause: &str| self.error(&entry.path(list), cause);
        let name = match (members.get("name").or_else(function).and_then(raw::string), &entry) {
            (Some(name), Entry::Key(key)) if name != *key => {
                let (name, key) = (quoted(&name), quoted(key));
                return Err(error(&format!("lists the tool {name} under the key {key}. Make them agree.")));
            }
            (Some(name), _) => name.into_owned(),
            (None, Entry::Key(key)) => key.clone(),
            (None, _) => return Err(error("has a tool without a name. Give it a \"name\" that is a string.")),
        };
        let json = self.document.json();
        let span = members.span(json).unwrap_or_default();
        let input = sole_input(members).map(|schema| raw::span(json, schema));
        let (document, list) = (self.document.clone(), list.clone());
        Ok(Tool { name, document, span, input, list, entry, unknowns: Vec::new() })
    }

    fn check_members(&self, members: &Members<'d>, path: &[String]) -> Result<()> {
        members.iter().try_for_each(|(_, value)| self.check_depth(value, path.len() + 1))
    }

    fn check_depth(&self, json: &str, outer: usize) -> Result<()> {
        raw::too_deep(json, MAX_NESTING - outer).map_or(Ok(()), |at| {
            let line = self.document.json_line(raw::span(self.document.json(), json).start + at);
            let cause = format!("nests deeper than the limit of {MAX_NESTING} levels. Move deep parts into `$defs`.");
            Err(Error::malformed(&self.document.name, line, cause))
        })
    }
}

//! Finds a server's lists in a document, whichever way they are wrapped.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::{cassette, results, tool};
use crate::base::document::Document;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::brief;
use crate::model::definition::{Definition, canonical_key};
use crate::model::item::{Item, ItemId, Kind, Origin};
use crate::model::server::{Gap, Server};

pub const MAX_ITEMS: usize = 50_000;

const FORMS: &str = "holds no tool list. Expected an array of tools, {\"tools\": [...]}, a JSON-RPC response, one \
    tool, or a map from name to tool. `mcp-evolution snapshot` captures one.";

pub fn too_many(name: &str) -> Error {
    Error::malformed(
        name,
        None,
        "has more than the limit of 50,000 tools, prompts or resources. Split the server.",
    )
}

pub fn server(document: Arc<Document>, value: Value) -> Result<Server> {
    let mut server = Server {
        is_array: value.is_array(),
        ..Server::empty(&document.name)
    };
    let root = Origin::root(document);
    server.itself.origin = root.clone();
    if cassette::is_cassette(&value) {
        let mut names = HashSet::default();
        for (origin, result) in cassette::results(&root, value)? {
            sections(&mut server, &origin, result, &mut names)?;
        }
    } else {
        unwrap(&mut server, root, value)?;
    }
    Ok(server)
}

fn unwrap(server: &mut Server, origin: Origin, mut value: Value) -> Result<()> {
    if tool::has_schema(&value) && (value["name"].is_string() || value["type"] == "function") {
        let key = None;
        return add_tools(server, vec![ListEntry { origin, key, value }]);
    }
    tool::reject_foreign(&origin, &value)?;
    reject_page(&origin, &value)?;
    // In a map from name to tool, these are names like any other.
    let wraps = |key: &str| {
        !value[key].is_null() && !tool::has_schema(&value[key]) && origin.path.len() < 2
    };
    let lists_others = Kind::LISTED
        .iter()
        .any(|kind| value[kind.section()].is_array());
    if wraps("tools") || lists_others {
        return sections(server, &origin, value, &mut HashSet::default());
    }
    if wraps("result") {
        return unwrap(server, origin.child("result"), value["result"].take());
    }
    if !value["error"].is_null() && !value["jsonrpc"].is_null() {
        let cause = format!(
            "is a JSON-RPC error, not a tool list: {}. Capture it again.",
            brief(&value["error"], 200)
        );
        return Err(origin.child("error").location().error(cause));
    }
    let is_list = value.is_array();
    let entries = entries(&origin, value)?;
    for entry in &entries {
        tool::reject_foreign(&entry.origin, &entry.value)?;
    }
    // Without a `tools` key to vouch for them, objects with a name could be anything.
    let is_plain = |entry: &Value| {
        let is_known =
            |key: &str| Definition::KEYS.contains(&key) && !["uri", "uriTemplate"].contains(&key);
        entry
            .as_object()
            .is_some_and(|keys| keys.keys().all(|key| is_known(canonical_key(key))))
    };
    let values = || entries.iter().map(|entry| &entry.value);
    let is_whole = is_list || (!entries.is_empty() && values().all(Value::is_object));
    if is_whole && (values().any(tool::may_be_tool) || values().all(is_plain)) {
        add_tools(server, entries)
    } else {
        Err(origin.location().error(FORMS))
    }
}

fn reject_page(origin: &Origin, value: &Value) -> Result<()> {
    match ["nextCursor", "next_cursor"].into_iter().find(|key| !value[key].is_null() && value[key] != "") {
        Some(key) => Err(origin.child(key).location().error(format!(
            "has a {key}, so it is one page of a longer list. Capture all pages with `mcp-evolution snapshot`."
        ))),
        None => Ok(()),
    }
}

/// An entry of a list, or of a map with its key.
struct ListEntry {
    origin: Origin,
    key: Option<String>,
    value: Value,
}

fn entries(origin: &Origin, list: Value) -> Result<Vec<ListEntry>> {
    let length = list
        .as_array()
        .map(Vec::len)
        .or(list.as_object().map(|map| map.len()));
    if length > Some(MAX_ITEMS) {
        return Err(too_many(&origin.document.name));
    }
    let mut entries = Vec::new();
    match list {
        Value::Array(items) => {
            for (index, value) in items.into_iter().enumerate() {
                let (origin, key) = (origin.child(index), None);
                entries.push(ListEntry { origin, key, value });
            }
        }
        Value::Object(map) => {
            for (key, value) in map {
                let (origin, key) = (origin.child(&key), Some(key));
                entries.push(ListEntry { origin, key, value });
            }
        }
        _ => {}
    }
    Ok(entries)
}

fn add_tools(server: &mut Server, entries: Vec<ListEntry>) -> Result<()> {
    // Docker's registry leaves `arguments` out for a tool that takes none.
    let lists_arguments = entries
        .iter()
        .any(|entry| entry.value["arguments"].is_array());
    let tools = server.list_mut(Kind::Tool);
    for entry in entries {
        let mut tool = tool::read(entry.origin, entry.key, entry.value)?;
        if lists_arguments && tool.definition.0.get("inputSchema").is_none() {
            tool.definition_mut().0["inputSchema"] = json!({"type": "object", "properties": {}});
        }
        tools.push(tool);
    }
    Ok(())
}

/// Reads an object that has lists under their names: one answer of a server, or a dump of several.
/// `read` holds the names of the tools so far.
fn sections(
    server: &mut Server,
    origin: &Origin,
    mut dump: Value,
    read: &mut HashSet<Arc<str>>,
) -> Result<()> {
    let earlier_tools = server.items(Kind::Tool).len();
    for kind in Kind::LISTED {
        let mut keys = vec![kind.section()];
        if kind == Kind::ResourceTemplate {
            keys.extend(["resource_templates", "templates"]);
        }
        if let Some(key) = keys.into_iter().find(|key| !dump[key].is_null()) {
            add_list(server, kind, key, origin.child(key), dump[key].take())?;
        }
    }
    results::read(&dump[results::SECTION], &mut server.results);
    for tool in &server.items(Kind::Tool)[earlier_tools..] {
        read.insert(tool.id.name.clone());
    }
    note_stray_tools(server, origin, &dump, read);
    add_handshake(server, origin, &dump);
    for key in ["server", "initialize", "serverInfo"] {
        add_handshake(server, &origin.child(key), &dump[key]);
    }
    Ok(())
}

fn add_list(
    server: &mut Server,
    kind: Kind,
    key: &str,
    mut origin: Origin,
    mut list: Value,
) -> Result<()> {
    // A dump may keep each answer whole.
    for wrapper in ["result", kind.section(), key] {
        let inner = &list[wrapper];
        if inner.is_array() || (wrapper == "result" && inner[kind.section()].is_array()) {
            reject_page(&origin, &list)?;
            origin = origin.child(wrapper);
            list = list[wrapper].take();
        }
    }
    if kind == Kind::Tool {
        let is_map = list
            .as_object()
            .is_some_and(|map| !map.is_empty() && map.values().all(Value::is_object));
        if !list.is_array() && !is_map {
            return Err(origin.location().error(FORMS));
        }
        return add_tools(server, entries(&origin, list)?);
    }
    let entries = entries(&origin, list.clone())?.into_iter();
    let items: Option<Vec<_>> = entries.map(|entry| item(kind, entry)).collect();
    match items {
        Some(items) if list.is_array() || list.is_object() => server.list_mut(kind).extend(items),
        _ => {
            let (place, key) = (origin.location().place(), key.to_owned());
            server.gaps.push(Gap::UnreadableList { place, key, kind });
            server.itself.definition_mut().0[kind.section()] = list;
        }
    }
    Ok(())
}

/// Tools under an unknown key are kept with the server itself, so that a change to them still shows.
fn note_stray_tools(server: &mut Server, origin: &Origin, dump: &Value, read: &HashSet<Arc<str>>) {
    for (key, value) in json::members(dump) {
        let mut unread = tools_within(value);
        unread.retain(|it| !read.contains(it["name"].as_str().unwrap_or_default()));
        if !unread.is_empty() {
            server.itself.definition_mut().0[key] = unread.into_iter().cloned().collect();
            let (place, key) = (origin.child(key).location().place(), key.clone());
            server.gaps.push(Gap::ToolsUnderOtherKey { place, key });
        }
    }
}

/// Takes what a server says of itself, unless an earlier part of the dump has said it.
fn add_handshake(server: &mut Server, origin: &Origin, holder: &Value) {
    for key in ["instructions", "capabilities"] {
        if !holder[key].is_null() && server.itself.definition.0.get(key).is_none() {
            server.itself.definition_mut().0[key] = holder[key].clone();
            server.itself.origin = origin.clone();
        }
    }
}

fn tools_within(value: &Value) -> Vec<&Value> {
    match value {
        _ if value["name"].is_string() && tool::has_schema(value) => vec![value],
        Value::Array(items) => items.iter().flat_map(tools_within).collect(),
        Value::Object(members) => members.values().flat_map(tools_within).collect(),
        _ => Vec::new(),
    }
}

fn item(kind: Kind, ListEntry { origin, key, value }: ListEntry) -> Option<Item> {
    let mut fields = match value {
        Value::Object(fields) => fields,
        Value::String(name) if key.is_none() => [(kind.identity().to_owned(), name.into())]
            .into_iter()
            .collect(),
        _ => return None,
    };
    tool::respell(&mut fields).ok()?;
    // A template is listed under `uri` in some dumps.
    if kind == Kind::ResourceTemplate
        && !fields.contains_key("uriTemplate")
        && let Some(uri) = fields.shift_remove("uri")
    {
        fields.insert("uriTemplate".into(), uri);
    }
    let name = fields
        .entry(kind.identity())
        .or_insert(key.into())
        .as_str()?;
    let id = ItemId::new(kind, name);
    let is_argument = |argument: &Value| argument["name"].is_string();
    let arguments = fields.get("arguments").filter(|_| kind == Kind::Prompt);
    let is_readable = arguments.is_none_or(|list| {
        list.as_array()
            .is_some_and(|all| all.iter().all(is_argument))
    });
    is_readable.then(|| Item::new(id, Definition(fields.into()), origin))
}

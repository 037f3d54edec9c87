//! The servers in a client's file, such as `.mcp.json`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::files;
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{quoted, words};
use crate::model::config::Declaration;

/// Each server by its name, with variables in the one spelling `${NAME}`.
pub fn servers(path: &Path) -> Result<Vec<(String, Declaration)>> {
    let name = files::name_of(path);
    let text = encoding::decode(&name, &files::read_existing(path)?)?;
    // Editors allow comments in these files. The parser's message may quote a secret.
    let file: Value =
        jsonc_parser::parse_to_serde_value(&text, &Default::default()).map_err(|error| {
            Error::malformed(
                &name,
                error.line_display(),
                "is not valid JSON. Fix that line.",
            )
        })?;
    let listed = [
        &file["mcpServers"],
        &file["servers"],
        &file["mcp"]["servers"],
    ]
    .into_iter()
    .find_map(Value::as_object);
    let server = |(server, entry): (&String, &Value)| {
        let text = |value: &Value| respelled(&json::as_text(value));
        let table = |key: &str| -> BTreeMap<_, _> {
            entry[key]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, it)| !it.is_null())
                .map(|(key, it)| (key.clone(), text(it)))
                .collect()
        };
        let url = ["url", "serverUrl", "httpUrl"]
            .iter()
            .find_map(|key| entry.get(key))
            .map(text);
        let command: Vec<String> = entry
            .get("command")
            .into_iter()
            .chain(entry["args"].as_array().into_iter().flatten())
            .map(text)
            .collect();
        if command.is_empty() == url.is_none() {
            return Err(Error::malformed(
                &name,
                None,
                format!(
                    "the server {} needs either a command or a url.",
                    quoted(server)
                ),
            ));
        }
        let cwd = entry.get("cwd").map(text);
        Ok((
            server.clone(),
            Declaration {
                command,
                url,
                cwd,
                env: table("env"),
                headers: table("headers"),
                ..Declaration::default()
            },
        ))
    };
    let servers: Vec<_> = listed
        .into_iter()
        .flatten()
        .filter(|(_, entry)| entry["disabled"] != true)
        .map(server)
        .collect::<Result<_>>()?;
    if servers.is_empty() {
        return Err(Error::malformed(
            &name,
            None,
            "lists no server under \"mcpServers\" or \"servers\". Name a client's MCP file.",
        ));
    }
    Ok(servers)
}

fn respelled(text: &str) -> String {
    let plain = [
        ("${workspaceFolder}/", ""),
        ("${workspaceFolder}", "."),
        ("${userHome}", "${HOME}"),
        ("${env:", "${"),
        ("${/}", "/"),
    ];
    let text = plain.iter().fold(text.to_owned(), |text, (written, own)| {
        text.replace(written, own)
    });
    let mut parts = text.split("${input:");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| {
        let (id, rest) = part.split_once('}').unwrap_or((part, ""));
        format!("{all}${{{}}}{rest}", words(id).join("_").to_uppercase())
    })
}

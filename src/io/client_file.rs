//! The servers in a client's file, such as `.mcp.json`.

use std::path::Path;

use super::secrets::variables::Values;
use super::{files, workspace};
use crate::base::error::{Error, Result};
use crate::base::settings_text;
use crate::base::text::{quoted, suggestion};
use crate::model::client_settings::{self, EntryReader};
use crate::model::config::Declaration;

#[derive(Clone)]
pub struct ClientServer {
    pub name: String,
    pub entry: Declaration,
    /// From its `envFile`.
    pub values: Values,
}

/// Those that the client would start. `project` is the folder that the client has open.
pub fn servers(path: &Path, project: &Path) -> Result<Vec<ClientServer>> {
    let file = files::name_of(path);
    let settings = settings_text::parse(&file, &files::read_existing_text(path)?)?;
    let folder = workspace::real_folder(path.parent().unwrap_or(Path::new("")))?;
    let project = workspace::real_folder(project)?;
    let reader = EntryReader {
        settings: &settings,
        folder: &files::slashed(&folder),
        has_bare_variables: folder.ends_with(".gemini"),
    };
    let mut servers = Vec::new();
    for (name, written) in client_settings::entries(&settings, &files::slashed(&project)) {
        let mut entry = reader.declaration(written);
        if client_settings::is_disabled(written)
            || (entry.command.is_empty() && entry.url.is_none())
        {
            continue;
        }
        if !entry.command.is_empty() && entry.url.is_some() {
            let cause = format!(
                "the server {} has both a command and a url. Remove one.",
                quoted(name)
            );
            return Err(Error::malformed(&file, None, cause));
        }
        let values = match reader.optional(written, "envFile") {
            Some(env_file) => values_in(&project.join(env_file))?,
            None => Values::new(),
        };
        for variable in values.keys() {
            entry
                .env
                .entry(variable.clone())
                .or_insert(format!("${{{variable}}}"));
        }
        servers.push(ClientServer {
            name: name.to_owned(),
            entry,
            values,
        });
    }
    if servers.is_empty() {
        let cause = "lists no enabled server that has a command or a url. Name a client's MCP file, such as .mcp.json.";
        return Err(Error::malformed(&file, None, cause));
    }
    Ok(servers)
}

/// Such a file is seldom committed, so a missing one is empty.
fn values_in(path: &Path) -> Result<Values> {
    let text = files::read_text(path)?.unwrap_or_default();
    // The parser's message quotes the line, which may hold a secret.
    dotenvy::from_read_iter(text.as_bytes())
        .collect::<Result<_, _>>()
        .map_err(|_| {
            Error::io(
                path,
                "has a line that is not NAME=VALUE. Put a value with spaces in quotes.",
            )
        })
}

/// An entry of a configuration in `folder`, with what its `from` says about starting it.
pub fn followed(entry: &Declaration, folder: &Path) -> Result<(Declaration, Values)> {
    let (Some(from), Some(name)) = (&entry.from, &entry.name) else {
        return Ok((entry.clone(), Values::new()));
    };
    let path = folder.join(from);
    let start = Path::new(entry.cwd.as_deref().unwrap_or_default());
    let servers = servers(&path, &folder.join(start))?;
    let Some(server) = servers.iter().find(|server| server.name == *name) else {
        let hint = suggestion(name, servers.iter().map(|server| server.name.as_str()));
        let cause = format!(
            "has no enabled server {}. Correct or remove its [[server]] entry. {hint}",
            quoted(name)
        );
        return Err(Error::io(path, cause));
    };

    let theirs = server.entry.clone();
    let mut merged = Declaration {
        command: theirs.command,
        url: theirs.url,
        cwd: theirs
            .cwd
            .map(|cwd| files::slashed(&start.join(cwd)))
            .or(entry.cwd.clone()),
        token_env: entry.token_env.clone().or(theirs.token_env),
        env: theirs.env,
        headers: theirs.headers,
        ..entry.clone()
    };
    // The entry's own variables also stand in where the client's file refers to them.
    for (variable, value) in &entry.env {
        let reference = format!("${{{variable}}}");
        if !merged
            .env
            .get(variable)
            .is_some_and(|text| text.contains(&reference))
        {
            merged.env.insert(variable.clone(), reference.clone());
        }
        for text in merged.command.iter_mut().chain(merged.env.values_mut()) {
            *text = text.replace(&reference, value);
        }
    }
    merged.headers.extend(entry.headers.clone());
    Ok((merged, server.values.clone()))
}

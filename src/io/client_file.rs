//! The servers in a client's file, such as `.mcp.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::variables::Values;
use super::{console, files, workspace};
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

/// A client's file, with the other files in which that client turns servers off.
struct ClientSettings {
    own: Value,
    /// The user's and the project's.
    others: Vec<Value>,
    /// What `gemini mcp disable` writes: an entry for each name, in lower case.
    enablement: Value,
    /// Both are absolute, without links.
    folder: PathBuf,
    project: PathBuf,
}

impl ClientSettings {
    fn read(path: &Path, project: &Path) -> Result<Self> {
        let mut settings = Self {
            own: settings_text::parse(&files::name_of(path), &files::read_existing_text(path)?)?,
            others: Vec::new(),
            enablement: Value::Null,
            folder: workspace::real_folder(path.parent().unwrap_or(Path::new("")))?,
            project: workspace::real_folder(project)?,
        };
        let mut others = Vec::new();
        if path.ends_with(".mcp.json") {
            others.push(settings.folder.join(".claude/settings.json"));
            others.push(settings.folder.join(".claude/settings.local.json"));
            if let Some(home) = home() {
                others.extend([
                    home.join(".claude.json"),
                    home.join(".claude/settings.json"),
                ]);
            }
        } else if settings.folder.ends_with(".gemini")
            && let Some(home) = home()
        {
            others.push(home.join(".gemini/settings.json"));
            settings.enablement =
                optional_settings(&home.join(".gemini/mcp-server-enablement.json"))?;
        }
        for other in others {
            settings.others.push(optional_settings(&other)?);
        }
        Ok(settings)
    }

    fn entries(&self) -> Vec<(&str, &Value)> {
        client_settings::entries(&self.own, &files::slashed(&self.project))
    }

    fn disables(&self, name: &str, entry: &Value) -> bool {
        let project = files::slashed(&self.project);
        let mut all = self.others.iter().chain([&self.own]);
        client_settings::is_disabled(entry)
            || client_settings::is_disabled(&self.enablement[name.to_lowercase()])
            || all.any(|settings| client_settings::disables(settings, &project, name))
    }
}

fn optional_settings(path: &Path) -> Result<Value> {
    match files::read_text(path)? {
        Some(text) if !text.trim().is_empty() => settings_text::parse(&files::name_of(path), &text),
        _ => Ok(Value::Null),
    }
}

/// Whether an entry of a configuration in `folder` follows a server that its client would not start.
pub fn is_disabled(entry: &Declaration, folder: &Path) -> bool {
    let (Some(from), Some(name)) = (&entry.from, &entry.name) else {
        return false;
    };
    let project = folder.join(entry.cwd.as_deref().unwrap_or_default());
    // A file that cannot be read is reported when the entry is followed.
    let Ok(settings) = ClientSettings::read(&folder.join(from), &project) else {
        return false;
    };
    let mut entries = settings.entries().into_iter();
    entries.any(|(listed, written)| listed == name && settings.disables(name, written))
}

/// Those that the client would start. `project` is the folder that the client has open.
pub fn servers(path: &Path, project: &Path) -> Result<Vec<ClientServer>> {
    let file = files::name_of(path);
    let settings = ClientSettings::read(path, project)?;
    let mut own_folder = settings.folder.as_path();
    if own_folder.ends_with(".claude-plugin") {
        own_folder = own_folder.parent().unwrap_or(own_folder);
    }
    let reader = EntryReader {
        settings: &settings.own,
        folder: &files::slashed(own_folder),
        project: &files::slashed(&settings.project),
        platform: match std::env::consts::OS {
            "macos" => "darwin",
            "windows" => "win32",
            other => other,
        },
        has_bare_variables: [".gemini", ".github", ".copilot"]
            .iter()
            .any(|name| settings.folder.ends_with(name)),
    };
    let mut servers = Vec::new();
    for (name, written) in settings.entries() {
        let mut entry = reader.declaration(written);
        if settings.disables(name, written) || (entry.command.is_empty() && entry.url.is_none()) {
            continue;
        }
        if !entry.command.is_empty() && entry.url.is_some() {
            let cause = format!(
                "the server {} has both a command and a url. Remove one.",
                quoted(name)
            );
            return Err(Error::malformed(&file, None, cause));
        }
        let mut values = match reader.optional(written, "envFile") {
            Some(env_file) => values_in(&settings.project.join(env_file))?,
            None => Values::new(),
        };
        for variable in values.keys() {
            entry
                .env
                .entry(variable.clone())
                .or_insert(format!("${{{variable}}}"));
        }
        for (variable, included) in client_settings::included_files(written) {
            let path = match (included.strip_prefix("~/"), home()) {
                (Some(below), Some(home)) => home.join(below),
                _ => settings.folder.join(included),
            };
            if let Some(text) = files::read_text(&path)? {
                values.insert(variable, text.trim().to_owned());
            }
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
    Ok(client_settings::env_file(&text))
}

fn home() -> Option<PathBuf> {
    console::variable("HOME")
        .or_else(|| console::variable("USERPROFILE"))
        .map(PathBuf::from)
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

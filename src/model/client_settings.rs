//! How each client writes down its servers, and the variables in them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::config::Declaration;
use crate::base::json;
use crate::base::text::words;

/// Where the clients keep their maps of servers. OpenCode's is last, since VS Code nests its own there.
const MAPS: [&str; 6] = [
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/mcp_servers",
    "/context_servers",
    "/mcp",
];

/// `${NAME}`, OpenCode's `{env:NAME}`, and a bare `$NAME`.
static VARIABLE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\$\{([^{}]*)\}|\{env:(\w+)\}|\$([A-Za-z_]\w*)").ok());

/// Each server's name and entry. `project` picks among the projects in Claude Code's own file.
pub fn entries<'s>(settings: &'s Value, project: &str) -> Vec<(&'s str, &'s Value)> {
    if let Some(of_bundle) = settings.pointer("/server/mcp_config") {
        return vec![(settings["name"].as_str().unwrap_or("server"), of_bundle)];
    }
    let common = MAPS
        .iter()
        .find_map(|map| settings.pointer(map))
        .unwrap_or(&Value::Null);
    let of_project = &settings["projects"][project]["mcpServers"];
    let mut entries = indexmap::IndexMap::new();
    for (name, entry) in json::members(common).chain(json::members(of_project)) {
        if entry.is_object() {
            entries.insert(name.as_str(), entry);
        }
    }
    entries.into_iter().collect()
}

pub fn is_disabled(entry: &Value) -> bool {
    entry["disabled"] == true || entry["enabled"] == false
}

/// Claude Code and Gemini CLI list the servers that are turned off apart from their entries.
pub fn disables(settings: &Value, project: &str, name: &str) -> bool {
    // Gemini CLI compares names in lower case.
    let lists = |list: &Value| {
        let mut names = json::items(list).filter_map(Value::as_str);
        names.any(|listed| listed.eq_ignore_ascii_case(name))
    };
    let of_claude = [settings, &settings["projects"][project]]
        .into_iter()
        .flat_map(|scope| {
            [
                &scope["disabledMcpServers"],
                &scope["disabledMcpjsonServers"],
            ]
        });
    let mut denied = of_claude.chain([&settings["mcp"]["excluded"]]);
    let allowed = &settings["mcp"]["allowed"];
    denied.any(lists) || (json::items(allowed).next().is_some() && !lists(allowed))
}

/// Turns entries into ours, with variables in the one spelling `${NAME}`.
pub struct EntryReader<'s> {
    pub settings: &'s Value,
    /// The absolute path of the folder that holds the file.
    pub folder: &'s str,
    /// Only Gemini CLI fills in a `$NAME` without braces.
    pub has_bare_variables: bool,
}

impl EntryReader<'_> {
    /// It has neither a command nor an address where something else provides the server, as a Zed extension does.
    pub fn declaration(&self, entry: &Value) -> Declaration {
        // Zed once kept the program, its arguments and its environment together.
        let (start, program) = match &entry["command"] {
            nested @ Value::Object(_) => (nested, &nested["path"]),
            program => (entry, program),
        };
        let mut command = Vec::new();
        if program.is_string() {
            command.push(self.text(program));
        }
        for word in json::items(program).chain(json::items(&start["args"])) {
            command.push(self.text(word));
        }

        let mut env = self.table(&start["env"]);
        env.extend(self.table(&entry["environment"]));
        for passed in json::items(&entry["env_vars"]) {
            if let Some(name) = passed.as_str().or(passed["name"].as_str()) {
                env.entry(name.to_owned()).or_insert(format!("${{{name}}}"));
            }
        }
        let mut headers = self.table(&entry["headers"]);
        headers.extend(self.table(&entry["http_headers"]));
        for (header, variable) in self.table(&entry["env_http_headers"]) {
            headers.insert(header, format!("${{{variable}}}"));
        }
        Declaration {
            command,
            url: ["httpUrl", "serverUrl", "url"]
                .iter()
                .find_map(|key| self.optional(entry, key)),
            cwd: self.optional(entry, "cwd"),
            token_env: self.optional(entry, "bearer_token_env_var"),
            env,
            headers,
            ..Declaration::default()
        }
    }

    pub fn optional(&self, entry: &Value, key: &str) -> Option<String> {
        json::member(entry, key)
            .filter(|value| value.is_string())
            .map(|value| self.text(value))
    }

    fn table(&self, table: &Value) -> BTreeMap<String, String> {
        let set = json::members(table).filter(|(_, value)| !value.is_null());
        set.map(|(key, value)| (key.clone(), self.text(value)))
            .collect()
    }

    fn text(&self, value: &Value) -> String {
        let text = json::as_text(value).replace("${workspaceFolder}/", "");
        match &*VARIABLE {
            Some(pattern) => pattern
                .replace_all(&text, |found: &Captures<'_>| self.respelled(found))
                .into_owned(),
            None => text,
        }
    }

    fn respelled(&self, found: &Captures<'_>) -> String {
        match (found.get(1), found.get(2), found.get(3)) {
            (Some(braced), ..) => self.braced(braced.as_str()),
            (_, Some(name), _) => format!("${{{}}}", name.as_str()),
            (.., Some(name)) if self.has_bare_variables => format!("${{{}}}", name.as_str()),
            _ => found[0].to_owned(),
        }
    }

    fn braced(&self, inner: &str) -> String {
        let variable_for = |id: &str| words(id).join("_").to_uppercase();
        if let Some(id) = inner.strip_prefix("input:") {
            return format!("${{{}}}", variable_for(id));
        }
        if let Some(key) = inner.strip_prefix("user_config.") {
            let default = &self.settings["user_config"][key]["default"];
            let text = json::as_text(default);
            if default.is_null() || default.is_array() || text.contains('}') {
                return format!("${{{}}}", variable_for(key));
            }
            return format!("${{{}:-{text}}}", variable_for(key));
        }
        match inner {
            "workspaceFolder" | "CLAUDE_PROJECT_DIR" => ".".into(),
            "__dirname" | "CLAUDE_PLUGIN_ROOT" => self.folder.to_owned(),
            "userHome" => "${HOME}".into(),
            "/" | "pathSeparator" => "/".into(),
            _ => format!("${{{}}}", inner.strip_prefix("env:").unwrap_or(inner)),
        }
    }
}

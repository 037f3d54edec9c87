//! How each client writes down its servers, and the variables in them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::config::Declaration;
use crate::base::text::words;
use crate::base::{json, paths};

/// Where the clients keep their maps of servers. OpenCode's is last, since VS Code nests its own there.
const MAPS: [&str; 6] = [
    "/mcpServers",
    "/servers",
    "/mcp/servers",
    "/mcp_servers",
    "/context_servers",
    "/mcp",
];

/// `${NAME}`, OpenCode's `{env:NAME}` and `{file:PATH}`, and a bare `$NAME`.
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\$\{(?<braced>[^{}]*)\}|\{env:(?<env>\w+)\}|\{file:(?<file>[^{}]+)\}|\$(?<bare>[A-Za-z_]\w*)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Each server's name and entry. `project` picks among the projects in Claude Code's own file.
pub fn entries<'s>(settings: &'s Value, project: &str) -> Vec<(&'s str, &'s Value)> {
    if let Some(of_bundle) = settings.pointer("/server/mcp_config") {
        return vec![(settings["name"].as_str().unwrap_or("server"), of_bundle)];
    }
    let map = MAPS.iter().find_map(|map| settings.pointer(map));
    let common = map.unwrap_or(&Value::Null);
    let of_project = &settings["projects"][project]["mcpServers"];
    let mut entries = indexmap::IndexMap::new();
    for (name, entry) in json::members(common).chain(json::members(of_project)) {
        if entry.is_object() {
            entries.insert(name.as_str(), entry);
        }
    }
    // A plugin's file, and Copilot CLI's, may leave the outer key out.
    for (name, entry) in json::members(settings) {
        if map.is_none() && (entry["command"].is_string() || entry["url"].is_string()) {
            entries.insert(name.as_str(), entry);
        }
    }
    entries.into_iter().collect()
}

/// The files whose text OpenCode puts into an entry, each with the variable that stands for it here.
pub fn included_files(entry: &Value) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for found in VARIABLE.captures_iter(entry.as_str().unwrap_or_default()) {
        if let Some(path) = found.name("file") {
            files.push((variable_for_file(path.as_str()), path.as_str().to_owned()));
        }
    }
    let inner = json::members(entry)
        .map(|(_, member)| member)
        .chain(json::items(entry));
    files.extend(inner.flat_map(included_files));
    files
}

fn variable_for(id: &str) -> String {
    words(id).join("_").to_uppercase()
}

fn variable_for_file(path: &str) -> String {
    variable_for(&format!("file {}", paths::file_name(path)))
}

/// As VS Code reads an `envFile`: nothing is expanded, and only double quotes know escapes.
pub fn env_file(text: &str) -> BTreeMap<String, String> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*";
        let value = r#"(?:"((?:\\"|[^"])*)"|'([^']*)'|`([^`]*)`|([^#\r\n]*))"#;
        Regex::new(&format!("{name}{value}")).expect("the pattern is valid")
    });
    let mut values = BTreeMap::new();
    for found in ASSIGNMENT.captures_iter(text) {
        let value = match (found.get(2), found.get(3).or(found.get(4))) {
            (Some(escaped), _) => escaped.as_str().replace("\\n", "\n").replace("\\r", "\r"),
            (None, Some(literal)) => literal.as_str().to_owned(),
            (None, None) => found[5].trim_end().to_owned(),
        };
        values.insert(found[1].to_owned(), value);
    }
    values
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
    /// The absolute path of the bundle or the plugin that the file belongs to.
    pub folder: &'s str,
    /// The absolute path of the folder that the client has open.
    pub project: &'s str,
    /// As Node names it, such as `darwin`.
    pub platform: &'s str,
    /// Only Gemini CLI and Copilot CLI fill in a `$NAME` without braces.
    pub has_bare_variables: bool,
}

impl EntryReader<'_> {
    /// It has neither a command nor an address where something else provides the server, as a Zed extension does.
    pub fn declaration(&self, entry: &Value) -> Declaration {
        let entry = &self.on_this_platform(entry);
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

    /// A bundle may start otherwise on each system. Its variables add up.
    fn on_this_platform(&self, entry: &Value) -> Value {
        let mut merged = entry.clone();
        for (key, value) in json::members(&entry["platform_overrides"][self.platform]) {
            match (&mut merged[key], value) {
                (Value::Object(usual), Value::Object(own)) => usual.extend(own.clone()),
                (usual, own) => *usual = own.clone(),
            }
        }
        merged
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
        let text = json::as_text(value);
        VARIABLE
            .replace_all(&text, |found: &Captures<'_>| self.respelled(found))
            .into_owned()
    }

    fn respelled(&self, found: &Captures<'_>) -> String {
        if let Some(inner) = found.name("braced") {
            self.braced(inner.as_str())
        } else if let Some(name) = found.name("env") {
            format!("${{{}}}", name.as_str())
        } else if let Some(path) = found.name("file") {
            format!("${{{}}}", variable_for_file(path.as_str()))
        } else if self.has_bare_variables {
            format!("${{{}}}", &found["bare"])
        } else {
            found[0].to_owned()
        }
    }

    fn braced(&self, inner: &str) -> String {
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
            "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => self.project.to_owned(),
            "workspaceFolderBasename" => paths::file_name(self.project).to_owned(),
            "__dirname" | "CLAUDE_PLUGIN_ROOT" => self.folder.to_owned(),
            "userHome" => "${HOME}".into(),
            "/" | "pathSeparator" => "/".into(),
            _ => format!("${{{}}}", inner.strip_prefix("env:").unwrap_or(inner)),
        }
    }
}

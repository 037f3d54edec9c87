//! Finds the tools that a client's settings, a skill or an agent name, with the server of each.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::current_lines::current_lines;
use crate::base::document::Document;
use crate::base::{json, paths, settings_text};
use crate::model::client_settings;
use crate::model::prefixes::Spelling;

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w*][\w.*/:-]*").expect("the pattern is valid"));

/// The keys of lists that keep tools from the model, in lower case and without marks.
const DENYING_KEYS: [&str; 7] = [
    "deny",
    "disallowedtools",
    "disabledtools",
    "excludetools",
    "alwaysdeny",
    "blockedtools",
    "exclude",
];
/// In a server's own entry, these list its tools without a prefix.
const BARE_LISTS: [&str; 5] = [
    "enabled_tools",
    "disabled_tools",
    "includeTools",
    "excludeTools",
    "disabledTools",
];

pub struct ListedName<'t> {
    pub server: &'t str,
    /// It may be a glob.
    pub tool: &'t str,
    /// Of the tool's name in the file.
    pub offset: usize,
    pub is_denied: bool,
}

/// Only those of the `known` servers.
pub fn listed_names<'t>(file: &'t Document, known: &[&'t str]) -> Vec<ListedName<'t>> {
    let is_settings = [".json", ".jsonc", ".toml"]
        .iter()
        .any(|ending| file.name.ends_with(ending));
    let settings = is_settings.then(|| settings_text::parse(&file.name, &file.text).ok());
    let settings = settings.flatten().unwrap_or_default();
    let entries = client_settings::entries(&settings, "");

    let others: Vec<&str> = entries
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| !known.contains(name))
        .collect();
    let mut found = prefixed_names(file, known, &others);
    for (name, entry) in entries {
        if let Some(server) = known.iter().find(|server| **server == name) {
            found.extend(bare_names(&file.text, server, entry));
        }
    }
    found
}

fn bare_names<'t>(
    text: &'t str,
    server: &'t str,
    entry: &serde_json::Value,
) -> Vec<ListedName<'t>> {
    let after = |start: usize, word: &str| text[start..].find(word).map(|found| start + found);
    let marks = [format!("\"{server}\""), format!(".{server}]")];
    let entry_start = marks
        .iter()
        .filter_map(|mark| text.find(mark))
        .min()
        .unwrap_or(0);
    let mut found = Vec::new();
    for key in BARE_LISTS {
        let mut position = after(entry_start, key).unwrap_or(0);
        for tool in json::items(&entry[key]).filter_map(|tool| tool.as_str()) {
            if let Some(offset) = after(position, tool) {
                position = offset + tool.len();
                found.push(ListedName {
                    server,
                    tool: &text[offset..position],
                    offset,
                    is_denied: is_denying(key),
                });
            }
        }
    }
    found
}

/// `others` are servers that the file has and we do not know. Their names may start like those of known ones.
fn prefixed_names<'t>(
    file: &'t Document,
    known: &[&'t str],
    others: &[&str],
) -> Vec<ListedName<'t>> {
    let mut found = Vec::new();
    // The key of the list that the words belong to.
    let mut key = "";
    for (line_start, line) in current_lines(file) {
        if line.starts_with("---") {
            key = "";
        }
        for run in WORD.find_iter(line) {
            let word = run.as_str().trim_end_matches(['.', ':']);
            let (before, after) = (&line[..run.start()], &line[run.start() + word.len()..]);
            let context = WordContext {
                file: &file.name,
                key,
                before,
                after,
            };
            if let Some((server, tool)) = context.server_and_tool(word, known)
                && context
                    .server_and_tool(word, others)
                    .is_none_or(|(other, _)| other.len() < server.len())
            {
                found.push(ListedName {
                    server,
                    tool,
                    offset: line_start + run.start() + word.len() - tool.len(),
                    is_denied: is_denying(key) || context.is_switched_off(),
                });
            } else if context.is_key() {
                key = word;
            }
        }
    }
    found
}

fn is_denying(key: &str) -> bool {
    DENYING_KEYS.contains(&key.replace(['-', '_'], "").to_lowercase().as_str())
}

/// Where a word stands.
struct WordContext<'t> {
    file: &'t str,
    key: &'t str,
    /// The rest of its line.
    before: &'t str,
    after: &'t str,
}

impl WordContext<'_> {
    fn is_key(&self) -> bool {
        let opens_line = self.before.chars().all(char::is_whitespace);
        self.after.starts_with("\":")
            || (opens_line && self.after.trim_start().starts_with([':', '=']))
    }

    fn is_switched_off(&self) -> bool {
        let value = self
            .after
            .strip_prefix("\":")
            .unwrap_or_default()
            .trim_start();
        value.starts_with("false") || value.starts_with("\"deny\"")
    }

    /// Some spellings are also paths or plain words, and count only in their client's lists.
    fn admits(&self, spelling: Spelling) -> bool {
        match spelling {
            Spelling::ClaudeCode | Spelling::Zed => true,
            Spelling::Gemini => self.file.contains(".gemini/") || self.file.ends_with("GEMINI.md"),
            Spelling::VsCode => self.key == "tools",
            Spelling::Cursor => self.before.ends_with("Mcp(") || self.key == "mcpAllowlist",
            Spelling::OpenCode => {
                let is_switch = self.is_switched_off()
                    || self
                        .after
                        .trim_start_matches(['"', ':', ' '])
                        .starts_with("true");
                paths::file_name(self.file).starts_with("opencode.") && is_switch
            }
        }
    }

    /// Of two servers whose prefix fits, the one with the longer name.
    fn server_and_tool<'s, 'w>(
        &self,
        word: &'w str,
        servers: &[&'s str],
    ) -> Option<(&'s str, &'w str)> {
        let mut readings = Vec::new();
        for spelling in Spelling::ALL
            .into_iter()
            .filter(|spelling| self.admits(*spelling))
        {
            for server in servers {
                readings.extend(spelling.tool_in(word, server).map(|tool| (*server, tool)));
            }
        }
        readings.into_iter().max_by_key(|(server, _)| server.len())
    }
}

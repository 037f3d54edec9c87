use std::collections::BTreeSet;
use std::sync::Arc;

use super::current_lines::current_lines;
use crate::base::document::{Document, Location};
use crate::base::sentence::{named, sentence};
use crate::lint::finding::{Culprit, Finding, Site};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Departed, fate_and_help};
use crate::lint::vocabulary::{Mention, mentions};
use crate::model::config::{Config, Level};
use crate::model::explanation::Explanation;
use crate::model::item::ItemId;

/// How many separators in a word are tried as the end of a client's prefix.
const MAX_PREFIX_PARTS: usize = 8;
/// How much of the line before a word is read, so that a very long line stays cheap.
const LEAD_BYTES: usize = 200;

pub static RULE: Rule = Rule {
    id: "stale-caller",
    name: "stale-caller",
    group: Group::Text,
    level: Level::Warning,
    explanation: Explanation {
        summary: "No allow-list, skill, prompt file or eval case names an item that this change removed or renamed.",
        detail: "Such a file stops working without an error. `references` says which files are read. The prefixes of \
            Claude Code, VS Code, Cursor and Gemini CLI are known. A name that is also a plain word counts only where \
            it is prefixed, quoted or called a tool.",
        bad: r#""allow": ["mcp__coffee__get_menu"], after get_menu became list_drinks"#,
        good: r#""allow": ["mcp__coffee__list_drinks"]"#,
    },
    check: Check::Elsewhere,
};

/// One finding for each departed item on each line.
pub fn stale_callers(file: &Arc<Document>, departed: &Departed, config: &Config) -> Vec<Finding> {
    let is_yaml = file.name.ends_with(".yaml") || file.name.ends_with(".yml");
    let mut findings = Vec::new();
    let snapshots = departed.items.values().map(|gone| &gone.snapshot);
    let servers = BTreeSet::from_iter(snapshots.map(|snapshot| config.name_in_clients(snapshot)));
    for (line_start, line) in current_lines(file) {
        let mut seen = foldhash::HashSet::default();
        for (offset, name) in candidates(line, departed, &servers, config, is_yaml) {
            let Some(gone) = departed.items.get(name) else {
                continue;
            };
            if !seen.insert(name) {
                continue;
            }
            let (fate, help) = fate_and_help(gone.successor.as_deref(), "file");
            let message = sentence![
                "The file names the ",
                gone.kind.noun(),
                " ",
                named(name),
                ", which this change ",
                fate
            ];
            let start = line_start + offset;
            let culprit = Culprit {
                snapshot: &gone.snapshot,
                item: Some(&ItemId::new(gone.kind, name)),
                site: Site::Caller(Location {
                    document: file.clone(),
                    span: start..start + name.len(),
                }),
            };
            findings.extend(Finding::admit(
                &RULE,
                Problem::new("", message, help),
                culprit,
                config,
            ));
        }
    }
    findings
}

/// The names and URIs on a line that may be those of departed items, each with its offset.
fn candidates<'t>(
    line: &'t str,
    departed: &Departed,
    servers: &BTreeSet<Option<&str>>,
    config: &Config,
    is_yaml: bool,
) -> Vec<(usize, &'t str)> {
    let mut found = Vec::new();
    for mention in mentions(line).filter(|mention| !mention.is_history()) {
        for server in servers {
            let has_left_it = |name: &&str| {
                let gone = departed.items.get(*name);
                gone.is_some_and(|gone| config.name_in_clients(&gone.snapshot) == *server)
            };
            let mut names = without_prefix(mention.name, *server);
            if is_whole_name(&mention, *server, is_yaml) {
                names.push(mention.name);
            }
            if let Some(name) = names.into_iter().find(has_left_it) {
                let end = mention.before.len() + mention.name.len();
                found.push((end - name.len(), name));
            }
        }
    }
    found.extend(addresses(line));
    found
}

/// Where the name that clients give the server is unknown, any prefix may be its own.
fn names_server(prefix: &str, server: Option<&str>) -> bool {
    server.is_none_or(|server| prefix.contains(server))
}

/// The names that a word may stand for, if it starts with a client's prefix such as `mcp__shop__`.
fn without_prefix<'t>(word: &'t str, server: Option<&str>) -> Vec<&'t str> {
    let (opening, separator) = [("mcp__", "__"), ("mcp_", "_"), ("mcp.", ".")]
        .into_iter()
        .find(|(opening, _)| word.starts_with(opening))
        .unwrap_or(("", "__"));
    let mut names = Vec::new();
    let separators = word[opening.len()..].match_indices(separator);
    for (at, _) in separators.take(MAX_PREFIX_PARTS) {
        let (prefix, name) = word.split_at(opening.len() + at + separator.len());
        // `mcp_shop_web_search` is the tool `web_search` at least as likely as `search`.
        let is_last_word =
            separator == "_" && !name.contains('_') && word.matches('_').count() != 2;
        if names_server(prefix, server) && !is_last_word {
            names.push(name);
        }
    }
    names
}

/// Whether the text around a word marks it as a name as it stands.
fn is_whole_name(mention: &Mention<'_>, server: Option<&str>, is_yaml: bool) -> bool {
    let Mention { before, after, .. } = *mention;
    let lead = &before[before.ceil_char_boundary(before.len().saturating_sub(LEAD_BYTES))..];
    if let Some((lead, scope)) = split_scope(lead) {
        let is_path = lead.ends_with('/');
        return names_server(scope, server)
            && !is_path
            && (mention.is_compound() || is_list_entry(lead, after));
    }
    if mention.is_compound() {
        return true;
    }
    // A key of a settings file is no tool.
    if after.starts_with("\":") {
        return false;
    }
    let may_list_tools = lead.contains("tool") || (is_yaml && lead.trim() == "-");
    mention.is_code() || (may_list_tools && is_list_entry(lead, after))
}

/// Splits `shop` from a text that ends with `shop/` or `shop:`.
fn split_scope(lead: &str) -> Option<(&str, &str)> {
    let lead = lead.strip_suffix(['/', ':'])?;
    let rest = lead.trim_end_matches(|it: char| it.is_alphanumeric() || "_-.".contains(it));
    (rest.len() < lead.len()).then(|| lead.split_at(rest.len()))
}

fn is_list_entry(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end(), after.trim_end());
    before.ends_with([':', '[', ',', '-', '"', '\'', '`'])
        && (after.is_empty() || after.starts_with([',', ']', '"', '\'', '`']))
}

/// Each URI, with its offset.
fn addresses(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line
        .split(|it: char| it.is_whitespace() || "\"'`<>()[]".contains(it))
        .filter(|word| word.contains(":/"));
    words.map(|word| {
        (
            word.as_ptr() as usize - line.as_ptr() as usize,
            word.trim_end_matches(['.', ',', ';']),
        )
    })
}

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
            if let Some(name) = spellings(&mention, *server, is_yaml)
                .into_iter()
                .find(has_left_it)
            {
                let end = mention.before.len() + mention.name.len();
                found.push((end - name.len(), name));
            }
        }
    }
    found.extend(addresses(line));
    found
}

/// The names that a word may stand for, with a client's prefix or without.
fn spellings<'t>(mention: &Mention<'t>, server: Option<&str>, is_yaml: bool) -> Vec<&'t str> {
    let Mention {
        name: word,
        before,
        after,
    } = *mention;
    let is_ours = |prefix: &str| server.is_none_or(|server| prefix.contains(server));
    let separator = [("mcp__", "__"), ("mcp_", "_"), ("mcp.", ".")]
        .into_iter()
        .find(|(opening, _)| word.starts_with(opening));
    let (skipped, separator) =
        separator.map_or((0, "__"), |(opening, separator)| (opening.len(), separator));
    let ends = word[skipped..]
        .match_indices(separator)
        .take(8)
        .map(|(at, _)| skipped + at + separator.len());
    let mut names: Vec<&str> = ends
        .filter(|end| is_ours(&word[..*end]))
        .map(|end| &word[end..])
        .collect();
    // `mcp_shop_web_search` is the tool `web_search` at least as likely as `search`.
    names.retain(|name| separator != "_" || name.contains('_') || word.matches('_').count() == 2);

    let lead = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
    let is_listed = |lead: &str| {
        lead.trim_end()
            .ends_with([':', '[', ',', '-', '"', '\'', '`'])
            && after
                .trim_end()
                .chars()
                .next()
                .is_none_or(|it| ",]\"'`".contains(it))
    };
    let scope = lead.strip_suffix(['/', ':']).map(|lead| {
        lead.split_at(
            lead.trim_end_matches(|it: char| it.is_alphanumeric() || "_-.".contains(it))
                .len(),
        )
    });
    let is_name = match scope.filter(|(_, server)| !server.is_empty()) {
        Some((lead, server)) => {
            is_ours(server) && !lead.ends_with('/') && (mention.is_compound() || is_listed(lead))
        }
        None if mention.is_compound() => true,
        // A key of a settings file is no tool.
        None if after.starts_with("\":") => false,
        None => {
            mention.is_code()
                || (is_listed(lead) && (lead.contains("tool") || (is_yaml && lead.trim() == "-")))
        }
    };
    names.extend(is_name.then_some(word));
    names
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

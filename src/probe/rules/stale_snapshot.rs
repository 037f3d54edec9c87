use foldhash::HashSet;
use serde_json::Value;

use super::call::literal;
use crate::base::json;
use crate::base::sentence::{command, joined, sentence};
use crate::base::text::counted;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::{Item, ItemId, Kind};
use crate::probe::revision::Revision;

pub static RULE: Rule = Rule::live(
    "stale-snapshot",
    Level::Error,
    Explanation {
        summary: "The snapshot says what the running server lists.",
        detail: "The gate compares snapshots, so it cannot see a change that never reached one. The finding shows the changes.",
        bad: r#"rename an argument, and commit only the code"#,
        good: r#"run mcp-evolution snapshot, and commit both"#,
    },
);

const MAX_CHANGES: usize = 20;

/// How a server differs from its snapshot.
pub struct Staleness {
    /// In words, one a line. Empty if the snapshot is fresh.
    pub changes: Vec<String>,
    pub has_break: bool,
    /// For a vendor's server, the changes that would count if it were one's own.
    pub if_own: Vec<String>,
    /// For a vendor's server, the items that would make the snapshot stale if they were in use.
    pub if_used: Vec<ItemId>,
    /// The command that captures it again.
    pub refresh: String,
}

pub fn check(changes: &[String], refresh: &str) -> Option<Problem> {
    if changes.is_empty() {
        return None;
    }
    let mut details: Vec<String> = changes.iter().take(MAX_CHANGES).cloned().collect();
    if changes.len() > MAX_CHANGES {
        details.push(format!("and {} more", changes.len() - MAX_CHANGES));
    }
    let message = format!(
        "The server differs from its snapshot by {}",
        counted(changes.len(), "change")
    );
    let help = sentence![
        "Clients get what the server lists, and the gate sees only the snapshot. Run ",
        command(refresh),
        ", and commit the result"
    ];
    Some(Problem::new("", message, help).with_details(details))
}

pub fn of_item(item: &ItemId) -> Problem {
    let message = sentence![literal(&item.name), " differs from the snapshot"];
    Problem::new("", message, "Capture the server again")
}

/// Only names are compared, since each era has keys of its own. It is a warning, because no capture
/// could make it go away.
pub fn check_other_era<'i>(
    revision: Revision,
    listed: impl Iterator<Item = &'i Item>,
    other_lists: &Value,
) -> Option<Problem> {
    let offered: HashSet<&str> = json::items(&other_lists["tools"])
        .filter_map(|tool| tool["name"].as_str())
        .collect();
    let mut missing = Vec::new();
    for tool in listed.filter(|item| item.id.kind == Kind::Tool) {
        // Tasks are no part of the stateless revision.
        let needs_task = tool.definition.0["execution"]["taskSupport"] == "required";
        if !needs_task && !offered.contains(&*tool.id.name) {
            missing.push(literal(&tool.id.name));
        }
    }
    if missing.is_empty() {
        return None;
    }
    let message = sentence![
        "Under revision ",
        revision.date(),
        ", the server does not list ",
        joined(missing, 9)
    ];
    let help = "Clients of that revision, such as Claude Code, get less than the snapshot shows. \
        Register each tool without waiting for a handshake";
    Some(Problem::new("", message, help).at_level(Level::Warning))
}

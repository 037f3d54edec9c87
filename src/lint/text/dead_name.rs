use std::collections::BTreeMap;
use std::sync::Arc;

use super::listed_names::{ListedName, listed_names};
use crate::base::document::{Document, Location};
use crate::base::sentence::{named, sentence};
use crate::base::text::nearest;
use crate::lint::finding::{Culprit, Finding, Site};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::model::config::{Config, Level};
use crate::model::explanation::Explanation;
use crate::model::glob::Glob;
use crate::model::item::{ItemId, Kind};
use crate::model::server::Server;

pub static RULE: Rule = Rule {
    id: "dead-name",
    name: "dead-name",
    group: Group::Text,
    level: Level::Warning,
    explanation: Explanation {
        summary: "A name that has a known server's prefix matches one of its tools.",
        detail: "Clients drop a dead name from an allow-list, a skill or an agent without a word, and a dead deny \
            rule denies nothing. A server is known by the `name` of its entry, or by `server-name`. `references` \
            says which files are read.",
        bad: r#""deny": ["mcp__coffee__delete_order"], where the tool is cancel_order"#,
        good: r#""deny": ["mcp__coffee__cancel_order"]"#,
    },
    check: Check::Elsewhere,
};

/// The servers by their names in clients. Variants of one server share a name.
pub type KnownServers<'s> = BTreeMap<&'s str, Vec<&'s Server>>;

pub struct DeadName {
    pub finding: Finding,
    pub is_denied: bool,
}

pub fn dead_names(
    file: &Arc<Document>,
    known: &KnownServers<'_>,
    config: &Config,
) -> Vec<DeadName> {
    let mut found = Vec::new();
    for listed in listed_names(file, &Vec::from_iter(known.keys().copied())) {
        let variants = &known[listed.server];
        if is_alive(listed.tool, variants) {
            continue;
        }
        let culprit = Culprit {
            snapshot: &variants[0].name,
            item: Some(&ItemId::new(Kind::Tool, listed.tool)),
            site: Site::Caller(Location {
                document: file.clone(),
                span: listed.offset..listed.offset + listed.tool.len(),
            }),
        };
        if let Some(finding) = Finding::admit(&RULE, problem(&listed, variants), culprit, config) {
            found.push(DeadName {
                finding,
                is_denied: listed.is_denied,
            });
        }
    }
    found
}

/// A prompt has the same prefix, as a slash command.
fn is_alive(tool: &str, variants: &[&Server]) -> bool {
    // Gemini CLI cuts long names around three dots.
    let pattern = tool.replace("...", "*");
    // In Markdown, the stars of bold text may cling to a name.
    let Ok(glob) = Glob::for_names(&pattern.replace("**", "*")) else {
        return true;
    };
    let mut items = variants.iter().flat_map(|server| server.listed());
    tool == "*"
        || items.any(|item| glob.matches(&item.id.name) || item.id.name.replace('.', "_") == tool)
}

fn problem(listed: &ListedName<'_>, variants: &[&Server]) -> Problem {
    let tools = variants
        .iter()
        .flat_map(|server| server.tools())
        .map(|tool| &*tool.id.name);
    let suggestion = nearest(listed.tool, tools);
    let mut message = sentence![
        "The server ",
        named(listed.server),
        " has no tool ",
        named(listed.tool)
    ];
    if listed.is_denied {
        message.push(", so this deny rule now allows the tool that it meant");
    }
    if let Some(suggestion) = suggestion {
        message.push(sentence![". The nearest name is ", named(suggestion)]);
    }
    Problem::new(
        "",
        message,
        "Write the tool's present name, or remove the line",
    )
}

//! The findings that need all servers at once, as one client has them.

use foldhash::HashSet;

use crate::gate::facts::inputs::{CallerFiles, Inputs};
use crate::gate::facts::pair::Pair;
use crate::lint::{self, Age, DeadName, Finding, KnownServers};
use crate::model::config::{Config, LintMode};
use crate::model::server::Server;

pub fn for_lint<'s>(
    servers: impl Iterator<Item = &'s Server>,
    files: Option<&dyn CallerFiles>,
    config: &'s Config,
) -> Vec<Finding> {
    let known = by_name(servers, config);
    let mut findings = too_many_tools(&known, config);
    findings.extend(
        dead_names(&known, files, config)
            .into_iter()
            .map(|dead| dead.finding),
    );
    findings
}

/// `findings` already has the names that this change takes away.
pub fn add_for_check(findings: &mut Vec<Finding>, inputs: &Inputs, config: &Config) {
    if config.lint_mode() == LintMode::Off {
        return;
    }
    let at_head = by_name(inputs.heads(), config);
    let at_base = by_name(inputs.pairs.iter().filter_map(Pair::base_server), config);
    let mut crowded = too_many_tools(&at_head, config);
    let is_new = !at_base.is_empty() && crowded.len() > too_many_tools(&at_base, config).len();
    for finding in &mut crowded {
        finding.age = if is_new { Age::New } else { Age::Old };
    }
    findings.extend(crowded);

    // A name that this change took away is reported already, with its successor. A deny rule also fails open.
    let spot = |finding: &Finding| (finding.place().to_string(), finding.item_name().to_owned());
    let stale: HashSet<_> = findings
        .iter()
        .filter(|finding| finding.is_in_caller())
        .map(spot)
        .collect();
    let mut dead = dead_names(&at_head, inputs.caller_files.as_deref(), config);
    dead.retain(|dead| dead.is_denied || !stale.contains(&spot(&dead.finding)));
    findings.extend(dead.into_iter().map(|dead| dead.finding));
}

fn by_name<'s>(servers: impl Iterator<Item = &'s Server>, config: &'s Config) -> KnownServers<'s> {
    let mut known = KnownServers::new();
    for server in servers {
        if let Some(name) = config.name_in_clients(&server.name) {
            known.entry(name).or_default().push(server);
        }
    }
    known
}

/// A client loads one variant of each server, so the largest counts.
fn too_many_tools(known: &KnownServers<'_>, config: &Config) -> Vec<Finding> {
    let size = |server: &&Server| server.tools().count();
    let loaded: Vec<&Server> = known
        .values()
        .filter_map(|variants| variants.iter().copied().max_by_key(size))
        .collect();
    let counts: Vec<usize> = loaded.iter().map(size).collect();
    match loaded.into_iter().max_by_key(size) {
        Some(largest) => lint::too_many_tools_together(&counts, largest, config),
        None => Vec::new(),
    }
}

fn dead_names(
    known: &KnownServers<'_>,
    files: Option<&dyn CallerFiles>,
    config: &Config,
) -> Vec<DeadName> {
    if known.is_empty() || !config.has_rule_on(lint::DEAD_NAME.id) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for file in files.into_iter().flat_map(CallerFiles::read) {
        found.extend(lint::dead_names(&file, known, config));
    }
    found
}

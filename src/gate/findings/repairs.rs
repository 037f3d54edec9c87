//! Notes on a break which lint finding it repairs. It stays a break.

use foldhash::{HashMap, HashSet};

use crate::base::error::Result;
use crate::diff::Change;
use crate::gate::standing::compare::ComparedPair;
use crate::lint::{self, ChosenRules, Context, Finding};
use crate::model::config::{Config, LintMode};
use crate::model::item::Kind;
use crate::schema::Flow;

/// Past this many broken tools, the note is not worth linting the base for.
const MAX_TOOLS: usize = 200;
const MAX_FINDINGS_OF_TOOL: usize = 200;

/// `at_head` are the findings of the pair's head.
pub fn mark(compared: &mut ComparedPair<'_>, at_head: &[Finding], config: &Config) -> Result<()> {
    let ComparedPair { pair, entries, .. } = compared;
    let Some(base) = pair.base_server() else {
        return Ok(());
    };
    if config.lint_mode() == LintMode::Off {
        return Ok(());
    }
    let rules: HashSet<&str> = lint::rules()
        .filter(|rule| rule.group.breaks_clients())
        .map(|rule| rule.id)
        .collect();
    let mut chosen = ChosenRules::default();
    for entry in entries.iter().filter(|entry| is_narrowing(&entry.change)) {
        if chosen.for_tool.len() < MAX_TOOLS {
            chosen
                .for_tool
                .entry(&entry.change.item.name)
                .or_insert_with(|| rules.clone());
        }
    }
    if chosen.for_tool.is_empty() {
        return Ok(());
    }
    let context = Context {
        tokens: 0,
        departed: None,
    };
    let at_base = lint::chosen_findings(base, config, context, &chosen)?;
    let remaining: HashSet<_> = at_head.iter().map(identity).collect();
    let mut repaired = HashMap::<&str, Vec<&Finding>>::default();
    for finding in at_base
        .iter()
        .filter(|finding| !remaining.contains(&identity(finding)))
    {
        repaired
            .entry(finding.item_name())
            .or_default()
            .push(finding);
    }
    for entry in entries
        .iter_mut()
        .filter(|entry| is_narrowing(&entry.change))
    {
        let findings = repaired.get(&*entry.change.item.name).into_iter().flatten();
        let own = findings
            .take(MAX_FINDINGS_OF_TOOL)
            .find(|finding| is_at(&entry.change, &finding.pointer));
        entry.change.repairs = own.map(|finding| finding.rule.id);
    }
    Ok(())
}

fn identity(finding: &Finding) -> (&str, &str, &str) {
    (finding.rule.id, finding.item_name(), &finding.pointer)
}

/// What is gone or renamed loses its findings without repairing them.
fn is_narrowing(change: &Change) -> bool {
    let keeps_names = change
        .at_head
        .as_ref()
        .is_some_and(|at_head| at_head.item == change.item)
        && change
            .difference()
            .is_some_and(|difference| difference.route == difference.new_route);
    change.is_breaking()
        && change.item.kind == Kind::Tool
        && change.flow() == Some(Flow::Input)
        && keeps_names
        && !change.is_departure()
}

/// Whether a change is to the schema at `pointer`, and not to one of its fields.
fn is_at(change: &Change, pointer: &str) -> bool {
    let rest = change
        .at_head
        .as_ref()
        .and_then(|at_head| at_head.pointer.strip_prefix(pointer));
    rest.is_some_and(|rest| {
        (rest.is_empty() || rest.starts_with('/')) && !rest.contains("/properties/")
    })
}

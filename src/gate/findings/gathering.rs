//! The lint findings of a check, each with its age.

use foldhash::HashSet;

use super::novelty;
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::diff::Edit;
use crate::gate::facts::entry::Entry;
use crate::gate::facts::inputs::Inputs;
use crate::gate::facts::pair::{Baseline, Pair};
use crate::gate::facts::verdict::is_budget;
use crate::gate::standing::compare::{ComparedPair, item_counts};
use crate::lint::{self, Age, ChosenRules, Context, Departed, DepartedItem, Finding};
use crate::model::config::{Config, Level, LintMode};
use crate::model::item::ItemId;
use crate::model::server::Server;
use crate::schema::Flow;

/// `tokens` is what the head's tools cost.
pub fn of_pair(
    compared: &ComparedPair<'_>,
    tokens: usize,
    inputs: &Inputs,
    config: &Config,
) -> Result<Vec<Finding>> {
    let ComparedPair { pair, entries, .. } = compared;
    let departed = departed(entries.iter());
    let context = Context {
        tokens,
        departed: Some(&departed),
    };
    if config.lint_mode() == LintMode::Off {
        return budget_alone(&pair.head, config, context);
    }
    let mut findings = lint::findings(&pair.head, config, context)?;
    // The model reads the texts of every tool, and not only of those in use.
    findings.retain(|finding| {
        is_budget(finding)
            || finding.rule.id == lint::HIDDEN_INSTRUCTIONS.id
            || item_counts(finding.item_name(), pair, config)
    });

    match pair.base_server().or(pair.taken_over.first()) {
        Some(base) => novelty::set_ages(
            &mut findings,
            BeforeAfter::new(base, &pair.head),
            entries,
            config,
        )?,
        None => set_all(&mut findings, Age::New),
    }
    // A repository's first snapshots pass as they are. A further server must load in clients.
    let is_new_server = matches!(pair.base, Baseline::Absent);
    let has_older_server = inputs.has_baseline();
    let has_no_base = is_new_server || (pair.base_server().is_none() && pair.taken_over.is_empty());
    let first_captured: HashSet<&str> = entries
        .iter()
        .filter(|entry| matches!(entry.change.edit, Edit::FirstSchema))
        .filter_map(|entry| Some(&*entry.change.at_head.as_ref()?.item.name))
        .collect();
    for finding in &mut findings {
        // The server had these faults all along, and its snapshot did not show them.
        if first_captured.contains(finding.item_name()) {
            finding.age = Age::Old;
        }
        let is_fatal = finding.level == Level::Error && finding.rule.group.breaks_clients();
        if is_budget(finding) {
            // A budget is a ceiling on the head, however large the base was.
            finding.age = Age::New;
        } else if has_no_base && !(is_new_server && has_older_server && is_fatal) {
            finding.age = Age::Old;
        }
    }
    Ok(findings)
}

#[derive(PartialEq, Eq, Hash)]
struct Spot {
    rule: &'static str,
    file: String,
    item: Option<ItemId>,
    pointer: String,
}

fn spot(finding: &Finding) -> Spot {
    Spot {
        rule: finding.rule.id,
        file: finding.file().to_owned(),
        item: finding.item.clone(),
        pointer: finding.pointer.clone(),
    }
}

/// Adds the findings of a snapshot in the workspace that the committed one does not have.
pub fn add_unreported(findings: &mut Vec<Finding>, mut refreshed: Vec<Finding>) {
    let reported: HashSet<Spot> = findings.iter().map(spot).collect();
    refreshed.retain(|finding| !reported.contains(&spot(finding)));
    findings.extend(refreshed);
}

/// `stricter` were found under the settings of the base. An error that the change brings counts,
/// whatever settings it brings along.
pub fn add_new_errors(findings: &mut Vec<Finding>, mut stricter: Vec<Finding>) {
    let is_new_error = |finding: &Finding| finding.level == Level::Error && finding.age == Age::New;
    let failing: HashSet<Spot> = findings
        .iter()
        .filter(|finding| is_new_error(finding))
        .map(spot)
        .collect();
    stricter.retain(|finding| is_new_error(finding) && !failing.contains(&spot(finding)));
    let replaced: HashSet<Spot> = stricter.iter().map(spot).collect();
    findings.retain(|finding| !replaced.contains(&spot(finding)));
    for mut finding in stricter {
        finding
            .help
            .push(". A setting lets this pass only once it is on the base branch");
        findings.push(finding);
    }
}

/// Setting a budget asks for that one rule, even where lint is off.
fn budget_alone(head: &Server, config: &Config, context: Context<'_>) -> Result<Vec<Finding>> {
    if config.token_budget.is_none() {
        return Ok(Vec::new());
    }
    let mut chosen = ChosenRules::default();
    chosen.for_server.insert(lint::TOKEN_BUDGET.id);
    let mut findings = lint::chosen_findings(head, config, context, &chosen)?;
    set_all(&mut findings, Age::New);
    Ok(findings)
}

fn set_all(findings: &mut [Finding], age: Age) {
    for finding in findings {
        finding.age = age;
    }
}

/// The lines of other files that name an item which this change takes away.
pub fn stale_callers(
    compared: &[ComparedPair<'_>],
    inputs: &Inputs,
    config: &Config,
) -> Vec<Finding> {
    let entries = compared.iter().flat_map(|each| &each.entries);
    // Naming the files asks for this one rule, even where lint is off.
    let is_asked_for = config.lint_mode() != LintMode::Off || config.references.is_some();
    let Some(caller_files) = &inputs.caller_files else {
        return Vec::new();
    };
    let mut departed = departed(entries.clone());
    // Allow-lists filter on the listed names, so no alias helps them.
    for Entry {
        change, snapshot, ..
    } in entries
    {
        if let Edit::Aliased { alias, .. } = &change.edit
            && alias.to.is_some()
        {
            let item = DepartedItem {
                kind: change.item.kind,
                snapshot: snapshot.clone(),
                successor: alias.to.clone(),
            };
            departed.items.insert(alias.tool.clone(), item);
        }
    }
    // Another server may still have an item of that name.
    for item in inputs.heads().flat_map(Server::listed) {
        departed.items.remove(&*item.id.name);
    }
    if departed.items.is_empty() || !is_asked_for || !config.has_rule_on(lint::STALE_CALLER.id) {
        return Vec::new();
    }

    let items = inputs
        .pairs
        .iter()
        .flat_map(Pair::servers)
        .flat_map(Server::listed);
    let snapshot_files: HashSet<&str> = items
        .map(|item| item.origin.document.name.as_str())
        .collect();
    let mut findings = Vec::new();
    for file in caller_files.read() {
        if !snapshot_files.contains(file.name.as_str()) {
            findings.extend(lint::stale_callers(&file, &departed, config));
        }
    }
    set_all(&mut findings, Age::New);
    findings
}

fn departed<'e>(entries: impl Iterator<Item = &'e Entry>) -> Departed {
    let mut departed = Departed::default();
    for Entry {
        change, snapshot, ..
    } in entries.filter(|entry| entry.change.is_departure())
    {
        let successor = match &change.edit {
            Edit::Removed { successor } => successor.clone(),
            _ => change.renamed_to().map(str::to_owned),
        };
        match (change.flow(), change.field_name(), &change.at_head) {
            (None, ..) => {
                let item = DepartedItem {
                    kind: change.item.kind,
                    snapshot: snapshot.clone(),
                    successor,
                };
                departed.items.insert(change.item.name.to_string(), item);
            }
            (Some(Flow::Input), Some(field), Some(at_head)) => {
                let arguments = departed.arguments.entry(at_head.item.name.to_string());
                arguments.or_default().insert(field.to_owned(), successor);
            }
            _ => {}
        }
    }
    departed
}

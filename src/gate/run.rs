//! From inputs to a verdict.

use std::cmp::Reverse;
use std::sync::Arc;

use super::facts::entry::{Entry, owed_bump};
use super::facts::inputs::{CallerFiles, Inputs, Release};
use super::facts::pair::Baseline;
use super::facts::verdict::{Command, SnapshotStatus, SnapshotSummary, Verdict, is_budget};
use super::facts::version::VersionStep;
use super::facts::warning::Warning;
use super::findings::{ensemble, gathering, retirement, tolerated};
use super::policy::sides;
use super::standing::compare::{self, ComparedPair, compare};
use super::standing::{excuses, steps};
use crate::base::error::Result;
use crate::diff::{Bump, ChangeType, Edit};
use crate::lint::{self, Context, Finding};
use crate::model::config::{Config, LintMode};
use crate::model::server::Server;

/// The changes alone. Any break fails.
pub fn diff(inputs: &Inputs) -> Result<Verdict> {
    let mut verdict = Verdict {
        command: Command::Diff,
        ..Verdict::default()
    };
    let compared = compare(inputs, &mut verdict)?;
    let mut entries = flattened(compared);
    // One of the two is often a fresh capture, which has no recorded shapes.
    entries.retain(|entry| !entry.change.is_dropped_check());
    verdict.entries = sorted_entries(entries);
    Ok(verdict)
}

/// The findings alone. Any error fails.
pub fn lint(
    servers: Vec<Arc<Server>>,
    caller_files: Option<&dyn CallerFiles>,
    config: &Config,
) -> Result<Verdict> {
    let mut verdict = Verdict {
        command: Command::Lint,
        ..Verdict::default()
    };
    let mut findings = ensemble::for_lint(servers.iter().map(Arc::as_ref), caller_files, config);
    for server in servers {
        let summary = SnapshotSummary::of(server)?;
        let context = Context {
            tokens: summary.cost.total(),
            departed: None,
        };
        findings.extend(lint::findings(&summary.head, config, context)?);
        verdict.snapshots.push(summary);
    }
    verdict.findings = sorted_findings(findings);
    Ok(verdict)
}

/// Only what a rehearsal found, under the settings and the acknowledgments of `check`.
pub fn rehearse(inputs: &Inputs) -> Result<Verdict> {
    let mut verdict = Verdict {
        command: Command::Rehearse,
        comparison: inputs.comparison.clone(),
        lets_breaks_pass: inputs.config.fail_on_breaking == Some(false),
        ..Verdict::default()
    };
    compare::reject_rehearsals_without_snapshot(inputs)?;
    // These would be about the changes that only `check` sees.
    let mut warnings = Vec::new();
    let mut entries = Vec::new();
    for pair in &inputs.pairs {
        let mut changes = compare::rehearsed_changes(pair, inputs);
        changes.retain(|change| compare::change_counts(change, pair, &inputs.config));
        let own = changes.into_iter().map(|change| Entry::new(change, pair));
        let mut compared = ComparedPair {
            pair,
            entries: own.collect(),
            is_refreshed: false,
        };
        excuses::apply_config(&mut compared, inputs, &mut warnings)?;
        entries.extend(compared.entries);
    }
    excuses::apply_acknowledgments(entries.iter_mut(), inputs, &mut warnings)?;
    verdict.entries = sorted_entries(entries);
    inputs.probed.clone().add_to(&mut verdict);
    Ok(verdict)
}

/// The whole gate.
pub fn check(inputs: &Inputs) -> Result<Verdict> {
    let config = &inputs.config;
    let mut verdict = Verdict {
        comparison: inputs.comparison.clone(),
        lets_breaks_pass: config.fail_on_breaking == Some(false),
        fails_on_old_findings: config.lint_mode() == LintMode::All,
        ..Verdict::default()
    };
    let compared = judged_changes(inputs, &mut verdict)?;
    // Before the first baseline, there is no break that an edit could excuse.
    let waits_for_base = inputs
        .of_each_side
        .as_ref()
        .is_some_and(|sides| sides::has_other_excuses(sides.as_ref()));
    if waits_for_base && inputs.has_baseline() {
        verdict.warnings.push(Warning::ConfigurationEdited);
    }

    let mut findings = lint_findings(&compared, inputs, &mut verdict)?;
    for each in &compared {
        findings.extend(tolerated::findings(each, inputs));
    }
    let entries = flattened(compared);
    let retirements = retirement::retirements(&entries, inputs)?;
    verdict.warnings.extend(
        retirements
            .into_iter()
            .map(Box::new)
            .map(Warning::Retirement),
    );
    if !entries.is_empty() {
        // A rehearsal or a listing has shown a change after all.
        verdict
            .warnings
            .retain(|warning| !matches!(warning, Warning::SameSnapshots));
    }
    verdict.entries = sorted_entries(entries);
    verdict.findings = sorted_findings(findings);

    inputs.probed.clone().add_to(&mut verdict);
    let unconfirmed = Vec::from_iter(
        verdict
            .entries()
            .filter_map(|entry| unconfirmed_alias(entry, &verdict)),
    );
    verdict.warnings.extend(unconfirmed);

    for release in &inputs.releases {
        verdict
            .versions
            .push(version_step(release, &verdict.snapshots));
    }
    Ok(verdict)
}

/// Also gives `verdict` the summary of each snapshot.
fn lint_findings(
    compared: &[ComparedPair<'_>],
    inputs: &Inputs,
    verdict: &mut Verdict,
) -> Result<Vec<Finding>> {
    let config = &inputs.config;
    let at_base = inputs.of_each_side.as_ref().map(|sides| Config {
        roles: config.roles.clone(),
        ..sides.before.clone()
    });
    let mut findings = Vec::new();
    for each in compared {
        let summary = summarize(each, config)?;
        let tokens = summary.cost.total();
        let mut own = gathering::of_pair(each, tokens, inputs, config)?;
        // A new server comes with its settings.
        if let (Some(at_base), Some(base_tokens)) = (&at_base, summary.base_tokens) {
            let mut stricter = gathering::of_pair(each, tokens, inputs, at_base)?;
            stricter.retain(|finding| !is_budget(finding) || tokens > base_tokens);
            gathering::add_new_errors(&mut own, stricter);
        }
        if each.is_refreshed {
            gathering::add_unreported(&mut findings, own);
            raise_bump(&mut verdict.snapshots, &summary);
        } else {
            findings.extend(own);
            verdict.snapshots.push(summary);
        }
    }
    let across_servers = |config| {
        let mut found = gathering::stale_callers(compared, inputs, config);
        ensemble::add_for_check(&mut found, inputs, config);
        found
    };
    findings.extend(across_servers(config));
    if let Some(at_base) = &at_base {
        gathering::add_new_errors(&mut findings, across_servers(at_base));
    }
    Ok(findings)
}

/// A new row is only a claim, until a call has shown that the server's hook reads it.
fn unconfirmed_alias(entry: &Entry, verdict: &Verdict) -> Option<Warning> {
    let Edit::Aliased { alias, .. } = &entry.change.edit else {
        return None;
    };
    let is_new = entry.change.change_type() != Some(ChangeType::Patch);
    (is_new && !verdict.has_confirmed(alias)).then(|| Warning::AliasUnconfirmed {
        tool: alias.tool.clone(),
        place: alias.place.clone(),
    })
}

/// The changes that `check` would want an acknowledgment for.
pub fn open_entries(inputs: &Inputs) -> Result<Vec<Arc<Entry>>> {
    let mut entries = flattened(judged_changes(inputs, &mut Verdict::default())?);
    entries.retain(Entry::is_open);
    Ok(sorted_entries(entries))
}

/// The changes of each pair, with their standing settled.
fn judged_changes<'i>(inputs: &'i Inputs, verdict: &mut Verdict) -> Result<Vec<ComparedPair<'i>>> {
    let mut compared = compare(inputs, verdict)?;
    for each in &mut compared {
        tolerated::add_entries(each, inputs);
        excuses::apply_config(each, inputs, &mut verdict.warnings)?;
    }
    let entries = compared.iter_mut().flat_map(|each| &mut each.entries);
    excuses::apply_acknowledgments(entries, inputs, &mut verdict.warnings)?;
    steps::cover_by_steps(&mut compared, inputs, &mut verdict.warnings)?;
    Ok(compared)
}

fn flattened(compared: Vec<ComparedPair<'_>>) -> Vec<Entry> {
    compared.into_iter().flat_map(|each| each.entries).collect()
}

/// Breaks first, and among them those that fail the most recorded calls.
fn sorted_entries(entries: Vec<Entry>) -> Vec<Arc<Entry>> {
    let mut entries: Vec<Arc<Entry>> = entries.into_iter().map(Arc::new).collect();
    entries.sort_by_key(|entry| {
        let failed_calls = entry.affected.as_ref().map_or(0, |affected| affected.count);
        Reverse((entry.change.change_type(), failed_calls))
    });
    entries
}

fn sorted_findings(mut findings: Vec<Finding>) -> Vec<Arc<Finding>> {
    lint::sort(&mut findings);
    findings.into_iter().map(Arc::new).collect()
}

fn summarize(compared: &ComparedPair<'_>, config: &Config) -> Result<SnapshotSummary> {
    let ComparedPair { pair, entries, .. } = compared;
    let mut summary = SnapshotSummary::of(pair.head.clone())?;
    summary.status = match &pair.base {
        Baseline::Absent => SnapshotStatus::FirstBaseline,
        Baseline::Unreadable(_) => SnapshotStatus::BaselineUnreadable,
        Baseline::InPlace(_) => SnapshotStatus::Compared,
        Baseline::Moved(base) => SnapshotStatus::MovedFrom(base.name.clone()),
        Baseline::Deleted(_) => SnapshotStatus::Removed,
    };
    summary.bump = owed_bump(entries.iter());
    if let Some(base) = pair.base_server() {
        summary.base_tokens = Some(summary.cost.reusing(&pair.head, base)?.total());
    }
    let budget = lint::TOKEN_BUDGET.id;
    if config.has_rule_on(budget) && !config.is_exempt(budget, &pair.head.name, "") {
        summary.token_budget = config.token_budget;
    }
    Ok(summary)
}

fn raise_bump(committed: &mut [SnapshotSummary], refreshed: &SnapshotSummary) {
    for summary in committed
        .iter_mut()
        .filter(|summary| summary.head.name == refreshed.head.name)
    {
        summary.bump = summary.bump.max(refreshed.bump);
    }
}

fn version_step(release: &Release, snapshots: &[SnapshotSummary]) -> VersionStep {
    let is_covered = |summary: &&SnapshotSummary| {
        release
            .snapshot
            .as_ref()
            .is_none_or(|name| *name == summary.head.name)
    };
    let needed = snapshots
        .iter()
        .filter(is_covered)
        .map(|summary| summary.bump)
        .max();
    release.versions.before.step_to(
        &release.versions.after,
        needed.unwrap_or(Bump::None),
        &release.file,
    )
}

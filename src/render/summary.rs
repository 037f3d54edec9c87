//! The sentences about a verdict as a whole.

use super::contents::Contents;
use super::groups::EntryGroup;
use crate::base::sentence::{Sentence, named, sentence};
use crate::base::text::{counted, listing};
use crate::diff::ChangeType;
use crate::gate::{
    Affected, Command, Excuse, Failure, SnapshotStatus, SnapshotSummary, Verdict, VersionStep,
};
use crate::model::item::Kind;
use crate::rehearsal::BaseState;

pub fn failure(verdict: &Verdict, failure: Failure, count: usize) -> String {
    let are_old_errors_counted = verdict.fails_on_old_findings || verdict.command == Command::Lint;
    match failure {
        Failure::Break if verdict.command == Command::Diff => counted(count, "breaking change"),
        Failure::Break => counted(count, "unacknowledged breaking change"),
        Failure::GatedChange => counted(count, "change") + " that the configuration makes an error",
        Failure::LiveError => counted(count, "error") + " of the running server",
        Failure::UnfinishedProbe => counted(count, "run") + " of the server without a verdict",
        Failure::LintError if are_old_errors_counted => counted(count, "lint error"),
        Failure::LintError => counted(count, "new lint error"),
        Failure::TokenBudget => counted(count, "exceeded token budget"),
        Failure::Version => counted(count, "version") + " too low",
        Failure::ModelRegression => counted(count, "model regression"),
        Failure::UnscoredEvaluation => counted(count, "unscored evaluation"),
    }
}

/// Why it passes or fails, as a phrase. It counts groups, as a reader sees them listed.
pub fn reason(contents: &Contents<'_>) -> String {
    if !contents.passed {
        return why_it_fails(contents);
    }
    match contents.sections().count(None) {
        0 => why_it_passes(contents),
        cautions => format!(
            "{}, with {}",
            why_it_passes(contents),
            counted(cautions, "caution")
        ),
    }
}

fn why_it_fails(contents: &Contents<'_>) -> String {
    let open = &contents.sections().open;
    let mut phrases = Vec::new();
    for (kind, count) in &contents.failures {
        let listed = match kind {
            Failure::Break => open.breaks.len(),
            Failure::GatedChange => open.others.len(),
            _ => *count,
        };
        phrases.push(failure(contents.verdict, *kind, listed));
    }
    listing(phrases, usize::MAX)
}

fn why_it_passes(contents: &Contents<'_>) -> String {
    let verdict = contents.verdict;
    let sections = contents.sections();
    if verdict.command == Command::Lint {
        return "no lint errors".into();
    }
    if verdict.command == Command::Probe {
        return "no errors of the running server".into();
    }
    let breaks = sections.count(Some(ChangeType::Breaking));
    if breaks > 0 {
        return format!(
            "{}, {}",
            counted(breaks, "breaking change"),
            why_breaks_pass(contents)
        );
    }
    if verdict.command == Command::Rehearse {
        let is_compared = verdict
            .rehearsed
            .iter()
            .any(|server| server.base == BaseState::Compared && !server.reached.is_empty());
        return if is_compared {
            "no break in the tools that were reached"
        } else {
            "nothing was compared"
        }
        .into();
    }
    let changes = sections.all().count() - sections.count(None);
    let is_first_baseline =
        |summary: &SnapshotSummary| summary.status == SnapshotStatus::FirstBaseline;
    if changes > 0 {
        format!("{}, none breaking", counted(changes, "change"))
    } else if verdict.snapshots.iter().any(is_first_baseline) {
        "first baseline, nothing to compare it with".into()
    } else if verdict.entries.is_empty() {
        "no tool changes".into()
    } else {
        "nothing breaking".into()
    }
}

fn why_breaks_pass(contents: &Contents<'_>) -> &'static str {
    let sections = contents.sections();
    let allowed = &sections.allowed.breaks;
    let is_unstable =
        |group: &EntryGroup<'_>| group.first().standing.excuse() == Some(Excuse::Unstable);
    if !sections.open.breaks.is_empty() {
        "allowed because fail-on-breaking is off"
    } else if allowed.is_empty() {
        "acknowledged"
    } else if allowed.iter().all(is_unstable) {
        "acknowledged or in unstable tools"
    } else {
        "acknowledged or allowed by the policy"
    }
}

pub fn calls(affected: &Affected) -> String {
    format!(
        "{} of {}",
        affected.count,
        counted(affected.of, "recorded call")
    )
}

/// How many recorded calls something hits, and where the first is.
pub fn hits(affected: &Affected) -> String {
    match &affected.first {
        _ if affected.of == 0 => "no recorded calls".into(),
        Some(first) => format!("{}, the first at {first}", calls(affected)),
        None => calls(affected),
    }
}

pub fn version_fault(step: &VersionStep) -> Sentence {
    let VersionStep {
        base,
        head,
        least,
        needed,
        ..
    } = step;
    let movement = if base == head {
        sentence!["is still ", named(head)]
    } else {
        sentence!["went from ", named(base), " to ", named(head)]
    };
    let cause = if least == base {
        "A version may not fall".into()
    } else {
        format!("The changes need a {} step", needed.name())
    };
    sentence![
        "The version ",
        movement,
        ". ",
        cause,
        ": raise it to ",
        named(least),
        " or more"
    ]
}

/// A snapshot's size, its cost, and anything unusual.
pub fn snapshot_note(snapshot: &SnapshotSummary) -> Sentence {
    let mut note = match &snapshot.status {
        SnapshotStatus::FirstBaseline => "first baseline, ".into(),
        SnapshotStatus::Removed => "deleted, ".into(),
        SnapshotStatus::MovedFrom(origin) => sentence!["moved from ", named(origin), ", "],
        SnapshotStatus::Compared | SnapshotStatus::BaselineUnreadable => Sentence::default(),
    };
    note.push(counted(snapshot.head.tools().count(), "tool"));
    for kind in [Kind::Prompt, Kind::Resource, Kind::ResourceTemplate] {
        let count = snapshot.head.items(kind).len();
        if count > 0 {
            note.push(format!(", {}", counted(count, kind.noun())));
        }
    }
    let tokens = snapshot.cost.total();
    note.push(format!(", {}", counted(tokens, "token")));
    if let Some(base) = snapshot.base_tokens
        && base != tokens
    {
        note.push(format!(" ({:+})", tokens as i64 - base as i64));
    }
    if let Some(budget) = snapshot.token_budget {
        let relation = if tokens > budget { "over" } else { "within" };
        note.push(format!(", {relation} the budget of {budget}"));
    }
    note
}

/// What the report leaves out.
pub fn omissions(verdict: &Verdict) -> Vec<String> {
    let mut omissions = Vec::new();
    let folded = verdict
        .findings()
        .filter(|finding| !verdict.is_current(finding));
    let older = folded.count() + verdict.omitted_findings.unwrap_or(0);
    if older > 0 {
        omissions.push(counted(older, "lint finding") + " that this change did not introduce");
    }
    if verdict.ignored > 0 {
        omissions.push(counted(verdict.ignored, "change") + " to items that do not count");
    }
    omissions
}

/// `ack` knows what a rehearsal found only from its report.
pub fn ack_command(contents: &Contents<'_>) -> &'static str {
    let mut open = contents
        .sections()
        .open
        .entries()
        .map(|entry| &entry.change);
    if open.any(|change| change.behaviour().is_some()) {
        "mcp-evolution rehearse --report mcp-rehearsal.json; \
         mcp-evolution ack --reason \"WHY\" --probe-report mcp-rehearsal.json"
    } else {
        "mcp-evolution ack --reason \"WHY\""
    }
}

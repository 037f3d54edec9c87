//! The verdict, with everything that led to it.

use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;

use super::entry::{Affected, Entry, Standing, owed_bump};
use super::version::VersionStep;
use super::warning::Warning;
use crate::base::error::Result;
use crate::diff::Bump;
use crate::lint::{Age, Cost, Finding, TOKEN_BUDGET};
use crate::model::alias::Alias;
use crate::model::config::Level;
use crate::model::server::Server;
use crate::probe::{Coverage, SnapshotState};
use crate::rehearsal::Rehearsal;

/// Whether it passes follows from its parts, by [`Verdict::failures`].
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub command: Command,
    pub comparison: Comparison,
    /// Breaks first, and cautions last.
    pub entries: Vec<Arc<Entry>>,
    /// At the head, old and new.
    pub findings: Vec<Arc<Finding>>,
    /// How many old findings were taken out of `findings`, if the user asked for that.
    pub omitted_findings: Option<usize>,
    pub snapshots: Vec<SnapshotSummary>,
    pub versions: Vec<VersionStep>,
    pub evaluation: EvaluationOutcome,
    /// What `probe` checked. Its findings are among the others.
    pub probed: Vec<Coverage>,
    /// What `rehearse` reached. Its differences are among the entries.
    pub rehearsed: Vec<Rehearsal>,
    pub unfinished: Vec<UnfinishedRun>,
    /// The snapshots that may be stale, where the report has to say so.
    pub maybe_stale: Vec<String>,
    /// The recorded calls that any break hits, among all calls of known tools.
    pub calls: Option<Affected>,
    /// How many changes concern only items that `tools` leaves out.
    pub ignored: usize,
    pub warnings: Vec<Warning>,
    /// Whether every server is someone else's, so that there is no version to raise.
    pub has_only_vendors: bool,
    pub lets_breaks_pass: bool,
    pub fails_on_old_findings: bool,
}

/// The command whose verdict it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Command {
    #[default]
    Check,
    Diff,
    Lint,
    Probe,
    Rehearse,
}

impl Command {
    /// Whether acknowledgments and settings decide what fails.
    pub fn is_gate(self) -> bool {
        matches!(self, Self::Check | Self::Rehearse)
    }
}

/// A run of the server that has no verdict.
#[derive(Clone, Debug)]
pub struct UnfinishedRun {
    pub command: &'static str,
    pub cause: String,
}

/// What was compared.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub base: String,
    pub head: String,
    pub acknowledgment_file: String,
    pub acknowledgments_edited: bool,
    pub configuration_edited: bool,
    /// Where new lines go, if the repository keeps them in a folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledgment_folder: Option<String>,
    /// Whether there may be several servers, so that a line must name its snapshot.
    #[serde(skip)]
    pub lines_name_snapshot: bool,
}

/// What running the evaluation cases on both sides came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvaluationOutcome {
    pub regressed_models: usize,
    pub is_unscored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Break,
    /// A caution or a compatible change that `[changes]` makes an error.
    GatedChange,
    LiveError,
    UnfinishedProbe,
    LintError,
    TokenBudget,
    Version,
    ModelRegression,
    UnscoredEvaluation,
}

#[derive(Clone, Debug)]
pub struct SnapshotSummary {
    pub head: Arc<Server>,
    pub status: SnapshotStatus,
    pub bump: Bump,
    pub cost: Cost,
    pub base_tokens: Option<usize>,
    pub token_budget: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SnapshotStatus {
    Compared,
    MovedFrom(String),
    FirstBaseline,
    Removed,
    BaselineUnreadable,
}

impl SnapshotSummary {
    /// Each tool's name, with its tokens.
    pub fn tool_costs(&self) -> impl Iterator<Item = (&str, usize)> {
        self.head
            .tools()
            .map(|tool| &*tool.id.name)
            .zip(self.cost.0.iter().copied())
    }

    /// Of a server by itself.
    pub(in crate::gate) fn of(head: Arc<Server>) -> Result<Self> {
        Ok(Self {
            cost: Cost::of(&head)?,
            head,
            status: SnapshotStatus::Compared,
            bump: Bump::None,
            base_tokens: None,
            token_budget: None,
        })
    }
}

impl Verdict {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().map(Arc::as_ref)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().map(Arc::as_ref)
    }

    pub fn breaking_count(&self) -> usize {
        self.entries()
            .filter(|entry| entry.change.is_breaking())
            .count()
    }

    pub fn open_count(&self) -> usize {
        self.entries().filter(|entry| entry.is_open()).count()
    }

    pub fn bump(&self) -> Bump {
        owed_bump(self.entries())
    }

    pub fn has_confirmed(&self, alias: &Alias) -> bool {
        let of_rehearsals = self.rehearsed.iter().flat_map(|server| &server.aliases);
        let mut checks = self
            .probed
            .iter()
            .flat_map(|server| &server.aliases)
            .chain(of_rehearsals);
        checks.any(|check| {
            check.is_confirmed && check.tool == alias.tool && check.line == alias.place.line
        })
    }

    /// The snapshots of the head that no report of `probe` has compared with their servers.
    pub fn snapshots_of_unknown_freshness(&self) -> Vec<String> {
        let compared = self
            .probed
            .iter()
            .filter(|server| server.snapshot_state != SnapshotState::NotCompared);
        let compared: HashSet<&str> = compared.map(|server| server.snapshot.as_str()).collect();
        let mut names = Vec::new();
        for SnapshotSummary { head, status, .. } in &self.snapshots {
            if *status != SnapshotStatus::Removed && !compared.contains(head.name.as_str()) {
                names.push(head.name.clone());
            }
        }
        names
    }

    pub fn count_findings(&self, level: Level) -> usize {
        let findings = self.findings();
        findings.filter(|finding| finding.level == level).count()
    }

    pub fn failed_versions(&self) -> impl Iterator<Item = &VersionStep> {
        self.versions.iter().filter(|step| !step.ok)
    }

    /// How serious an entry is, for every format that has levels. `None` for a plain change.
    pub fn level_of(&self, entry: &Entry) -> Option<Level> {
        match entry.standing {
            Standing::Open if self.lets_breaks_pass => Some(Level::Warning),
            Standing::Open => Some(Level::Error),
            Standing::Caution => Some(Level::Warning),
            Standing::Acknowledged { .. } | Standing::Allowed(_) => Some(Level::Info),
            Standing::Plain => None,
        }
    }

    /// Whether a finding is shown in full, and fails the gate if it is an error.
    pub fn is_current(&self, finding: &Finding) -> bool {
        finding.age != Age::Old || (self.fails_on_old_findings && finding.level == Level::Error)
    }

    /// Keeps only the current findings, so the verdict stays the same.
    pub fn omit_old_findings(&mut self) {
        let mut findings = std::mem::take(&mut self.findings);
        let all = findings.len();
        findings.retain(|finding| self.is_current(finding));
        self.omitted_findings = Some(all - findings.len());
        self.findings = findings;
    }

    /// Each way in which it fails, with how often.
    pub fn failures(&self) -> Vec<(Failure, usize)> {
        let failing = self
            .entries()
            .filter(|entry| self.level_of(entry) == Some(Level::Error));
        let breaks = failing
            .clone()
            .filter(|entry| entry.change.is_breaking())
            .count();
        let errors = self
            .findings()
            .filter(|finding| finding.level == Level::Error && self.is_current(finding));
        let budgets = errors.clone().filter(|finding| is_budget(finding)).count();
        let live = errors.clone().filter(|finding| finding.is_live()).count();
        let mut failures = vec![
            (Failure::Break, breaks),
            (Failure::GatedChange, failing.count() - breaks),
            (Failure::LiveError, live),
            (Failure::UnfinishedProbe, self.unfinished.len()),
            (Failure::LintError, errors.count() - budgets - live),
            (Failure::TokenBudget, budgets),
            (Failure::Version, self.failed_versions().count()),
            (Failure::ModelRegression, self.evaluation.regressed_models),
            (
                Failure::UnscoredEvaluation,
                usize::from(self.evaluation.is_unscored),
            ),
        ];
        failures.retain(|(_, count)| *count > 0);
        failures
    }

    /// Whether it deserves a comment: the change touches a server, the configuration or an
    /// acknowledgment, or it brings an error.
    pub fn is_notable(&self) -> bool {
        let is_new_or_gone = |summary: &SnapshotSummary| {
            !matches!(
                summary.status,
                SnapshotStatus::Compared | SnapshotStatus::MovedFrom(_)
            )
        };
        !self.entries.is_empty()
            || !self.failures().is_empty()
            || self
                .warnings
                .iter()
                .any(|warning| matches!(warning, Warning::ServerWithoutEntry { .. }))
            || self
                .rehearsed
                .iter()
                .any(|server| !server.base.log().is_empty())
            || self.comparison.acknowledgments_edited
            || self.comparison.configuration_edited
            || self.snapshots.iter().any(is_new_or_gone)
    }
}

pub fn is_budget(finding: &Finding) -> bool {
    finding.rule.id == TOKEN_BUDGET.id
}

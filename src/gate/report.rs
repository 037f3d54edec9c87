//! The verdict, with everything that led to it.

use serde::Serialize;

use crate::base::text::{counted, listing};
use crate::diff::{Bump, Change};
use crate::lint::Finding;
use crate::model::config::Level;

/// The outcome of a check.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// Whether the gate passes.
    pub ok: bool,
    /// The version bump that the changes call for.
    pub bump: Bump,
    /// All breaks, acknowledged or not.
    pub breaking_count: usize,
    /// The breaks that neither an acknowledgment nor an unstable tool excuses.
    pub unacknowledged_count: usize,
    /// Breaks first.
    pub changes: Vec<Change>,
    /// The lint findings at the head, old and new.
    pub findings: Vec<Finding>,
    /// The lines that would acknowledge the remaining breaks.
    pub acknowledgment_lines: Vec<String>,
    /// What deserves a look without affecting the verdict.
    pub warnings: Vec<String>,
    pub(crate) snapshots: Vec<SnapshotSummary>,
    #[serde(flatten)]
    pub(crate) circumstances: Circumstances,
    /// What fails the gate, as phrases.
    pub(crate) failures: Vec<String>,
    #[serde(skip)]
    pub(crate) fails_on_breaking: bool,
    #[serde(skip)]
    pub(crate) fails_on_old_findings: bool,
    #[serde(skip)]
    pub(crate) is_lint_only: bool,
}

/// What was compared.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Circumstances {
    pub base: String,
    pub head: String,
    pub acknowledgment_file: String,
    pub acknowledgments_edited: bool,
    pub configuration_edited: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotSummary {
    pub name: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    pub tools: usize,
    pub tokens: Tokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Compared,
    FirstBaseline,
    Removed,
    BaselineUnreadable,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tokens {
    pub tokenizer: &'static str,
    pub base: Option<usize>,
    pub head: usize,
    pub budget: Option<usize>,
}

impl Report {
    /// A report that has no verdict yet.
    pub(crate) fn new(changes: Vec<Change>, findings: Vec<Finding>) -> Self {
        Self {
            ok: true,
            bump: Bump::of(&changes),
            breaking_count: changes.iter().filter(|change| change.is_breaking()).count(),
            unacknowledged_count: changes.iter().filter(|change| change.is_open()).count(),
            changes,
            findings,
            acknowledgment_lines: Vec::new(),
            warnings: Vec::new(),
            snapshots: Vec::new(),
            circumstances: Circumstances::default(),
            failures: Vec::new(),
            fails_on_breaking: true,
            fails_on_old_findings: true,
            is_lint_only: false,
        }
    }

    pub(crate) fn fail(&mut self, count: usize, noun: &str) {
        if count > 0 {
            self.ok = false;
            self.failures.push(counted(count, noun));
        }
    }

    /// Whether a finding is shown in full, and fails the gate if it is an error.
    pub(crate) fn is_current(&self, finding: &Finding) -> bool {
        finding.is_new != Some(false) || (self.fails_on_old_findings && finding.level == Level::Error)
    }

    /// Whether the change touches a tool, the configuration or an acknowledgment.
    pub(crate) fn is_notable(&self) -> bool {
        let Circumstances { acknowledgments_edited, configuration_edited, .. } = self.circumstances;
        let is_new = |it: &SnapshotSummary| it.status != Status::Compared;
        let introduces_error = |it: &Finding| it.is_new == Some(true) && it.level == Level::Error;
        !self.changes.is_empty()
            || acknowledgments_edited
            || configuration_edited
            || self.snapshots.iter().any(is_new)
            || self.findings.iter().any(introduces_error)
    }

    /// The verdict's reason, as a phrase.
    pub(crate) fn summary(&self) -> String {
        let breaks = counted(self.breaking_count, "breaking change");
        let is_first = |it: &SnapshotSummary| it.status == Status::FirstBaseline;
        match self.unacknowledged_count {
            _ if !self.ok => listing(&self.failures, 9),
            _ if self.is_lint_only => "no lint errors".to_owned(),
            1.. => format!("{breaks}, allowed because fail-on-breaking is off"),
            _ if self.changes.iter().any(|change| change.detail.unstable) => {
                format!("{breaks}, acknowledged or in unstable tools")
            }
            _ if self.breaking_count > 0 => format!("{breaks}, acknowledged"),
            _ if !self.changes.is_empty() => format!("{}, none breaking", counted(self.changes.len(), "change")),
            _ if self.snapshots.iter().any(is_first) => "first baseline, nothing to compare it with".to_owned(),
            _ => "no tool changes".to_owned(),
        }
    }
}

//! The verdict, with everything that led to it.

use std::sync::Arc;

use serde::Serialize;

use super::calls::Affected;
use super::entry::Entry;
use super::inputs::Circumstances;
use super::version::VersionStep;
use crate::diff::Bump;
use crate::lint::{Cost, Finding};
use crate::model::config::Level;
use crate::model::server::Server;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub scope: Scope,
    /// Breaks first, and cautions last.
    pub entries: Vec<Arc<Entry>>,
    /// At the head, old and new.
    pub findings: Vec<Arc<Finding>>,
    pub snapshots: Vec<Summary>,
    pub versions: Vec<VersionStep>,
    /// The recorded calls that any break hits, among all calls of known tools.
    pub calls: Option<Affected>,
    /// The files that [`Affected::first`] numbers.
    pub call_files: Vec<String>,
    /// How many changes concern only items that `tools` leaves out.
    pub ignored: usize,
    pub circumstances: Circumstances,
    pub warnings: Vec<String>,
    pub failures: Vec<(Failure, usize)>,
    pub lets_breaks_pass: bool,
    pub fails_on_old_findings: bool,
}

/// The command whose verdict it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Check,
    Diff,
    Lint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Break,
    /// A caution or a compatible change that `[changes]` makes an error.
    GatedChange,
    LintError,
    TokenBudget,
    Version,
    ModelRegression,
    UnscoredEvaluation,
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub head: Arc<Server>,
    pub status: Status,
    pub moved_from: Option<String>,
    pub bump: Bump,
    pub cost: Cost,
    pub base_tokens: Option<usize>,
    pub token_budget: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Compared,
    FirstBaseline,
    Removed,
    BaselineUnreadable,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    pub fn fail(&mut self, failure: Failure, count: usize) {
        self.failures
            .extend((count > 0).then_some((failure, count)));
    }

    pub fn bump(&self) -> Bump {
        Bump::of(self.each().map(|entry| &entry.change))
    }

    pub fn each(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().map(|entry| &**entry)
    }

    pub fn count(&self, belongs: impl Fn(&Entry) -> bool) -> usize {
        self.each().filter(|entry| belongs(entry)).count()
    }

    /// Whether a finding is shown in full, and fails the gate if it is an error.
    pub fn is_current(&self, finding: &Finding) -> bool {
        finding.is_new != Some(false)
            || (self.fails_on_old_findings && finding.level == Level::Error)
    }

    /// Whether the change touches a server, the configuration or an acknowledgment.
    pub fn is_notable(&self) -> bool {
        let Circumstances {
            acknowledgments_edited,
            configuration_edited,
            ..
        } = self.circumstances;
        !self.entries.is_empty()
            || acknowledgments_edited
            || configuration_edited
            || self
                .snapshots
                .iter()
                .any(|it| it.status != Status::Compared)
            || self
                .findings
                .iter()
                .any(|it| it.is_new == Some(true) && it.level == Level::Error)
            || self.versions.iter().any(|it| !it.ok)
    }
}

//! What the library's functions return. JSON is these types, serialized.

use serde::Serialize;
use serde_json::{Value, json};

use super::contents::{Contents, WordedWarning};
use super::edited::EditedVerdict;
use super::formats::{self, Options};
use super::output::{self, Format, WithOk};
use super::views::{self, Caution, Change, Finding};
use super::{probing, summary};
use crate::base::error::Result;
use crate::base::tokens::TOKENIZER;
use crate::diff::Bump;
use crate::eval::Review;
use crate::gate::{
    Affected, Command, Comparison, SnapshotStatus, SnapshotSummary, Verdict, VersionStep,
};
use crate::model::config::Level;

/// The report of a command.
pub fn render(contents: &Contents<'_>, format: Format, options: Options<'_>) -> Result<String> {
    #[derive(Serialize)]
    struct WithEvaluation<'e> {
        #[serde(flatten)]
        report: Report,
        #[serde(skip_serializing_if = "Option::is_none")]
        evaluation: Option<&'e Review>,
    }
    formats::write(contents, format, options, || {
        match contents.verdict.command {
            Command::Check => output::json(&WithEvaluation {
                report: Report::of(contents),
                evaluation: contents.evaluation,
            }),
            Command::Diff => Diff::of(contents).json(),
            Command::Lint => Lint::of(contents).json(),
            Command::Probe => probing::json(contents),
        }
    })
}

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
    /// The changes that need an acknowledgment and have none.
    pub unacknowledged_count: usize,
    /// Breaks first.
    pub changes: Vec<Change>,
    /// The edits that break nothing by the rules, and still deserve a look.
    pub cautions: Vec<Caution>,
    /// The lint findings at the head, old and new.
    pub findings: Vec<Finding>,
    /// The lines that would acknowledge the remaining breaks.
    pub acknowledgment_lines: Vec<String>,
    /// What deserves a look without affecting the verdict.
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_finding_count: Option<usize>,
    snapshots: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    versions: Vec<VersionStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    affected_calls: Option<Affected>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probe: Option<Value>,
    #[serde(flatten)]
    comparison: Comparison,
    failures: Vec<String>,
    #[serde(skip)]
    verdict: Verdict,
}

impl Report {
    pub(crate) fn of(contents: &Contents<'_>) -> Self {
        let verdict = contents.verdict;
        let (changes, cautions) = views::changes_and_cautions(verdict);
        let failures = contents.failures.iter();
        Self {
            ok: contents.passed,
            bump: contents.bump,
            breaking_count: verdict.breaking_count(),
            unacknowledged_count: verdict.open_count(),
            changes,
            cautions,
            findings: verdict.findings.iter().map(Finding::of).collect(),
            acknowledgment_lines: contents.acknowledgment_lines().to_vec(),
            warnings: warning_texts(contents),
            omitted_finding_count: verdict.omitted_findings,
            snapshots: verdict.snapshots.iter().map(snapshot_json).collect(),
            versions: verdict.versions.clone(),
            affected_calls: verdict.calls.clone(),
            probe: probe_json(verdict),
            comparison: verdict.comparison.clone(),
            failures: failures
                .map(|(failure, count)| summary::failure(verdict, *failure, *count))
                .collect(),
            verdict: verdict.clone(),
        }
    }

    /// What the public fields hold, in a format. It passes exactly if `ok` is set.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        let edited =
            EditedVerdict::new(&self.verdict, &self.changes, &self.cautions, &self.findings);
        let mut contents = edited.contents();
        contents.passed = self.ok;
        if self.ok {
            contents.failures.clear();
        } else if contents.failures.is_empty() {
            contents.failures = self.verdict.failures();
        }
        contents.bump = self.bump;
        contents.acknowledgment_lines = self.acknowledgment_lines.clone().into();
        contents.warnings = edited_warnings(&self.warnings, &contents.warnings);
        formats::write(&contents, format, Options::default(), || output::json(self))
    }
}

fn probe_json(verdict: &Verdict) -> Option<Value> {
    if verdict.probed.is_empty() && verdict.probe_errors.is_empty() {
        return None;
    }
    let reached = probing::reached(&verdict.probed);
    Some(json!({"reached": reached, "servers": verdict.probed, "errors": verdict.probe_errors}))
}

fn warning_texts(contents: &Contents<'_>) -> Vec<String> {
    contents
        .warnings
        .iter()
        .map(|warning| warning.sentence.to_string())
        .collect()
}

/// A warning that is still one of ours keeps its place and its spans.
fn edited_warnings(texts: &[String], ours: &[WordedWarning]) -> Vec<WordedWarning> {
    let by_text: foldhash::HashMap<String, &WordedWarning> = ours
        .iter()
        .map(|warning| (warning.sentence.to_string(), warning))
        .collect();
    let worded = |text: &String| match by_text.get(text) {
        Some(warning) => (*warning).clone(),
        None => WordedWarning {
            sentence: text.into(),
            place: None,
        },
    };
    texts.iter().map(worded).collect()
}

fn snapshot_json(snapshot: &SnapshotSummary) -> Value {
    let status = match snapshot.status {
        SnapshotStatus::Compared | SnapshotStatus::MovedFrom(_) => "compared",
        SnapshotStatus::FirstBaseline => "first-baseline",
        SnapshotStatus::Removed => "removed",
        SnapshotStatus::BaselineUnreadable => "baseline-unreadable",
    };
    let mut value = json!({
        "name": snapshot.head.name,
        "status": status,
        "bump": snapshot.bump,
        "tools": snapshot.head.tools().count(),
        "tokens": {
            "tokenizer": TOKENIZER,
            "base": snapshot.base_tokens,
            "head": snapshot.cost.total(),
            "budget": snapshot.token_budget,
        },
    });
    if let SnapshotStatus::MovedFrom(origin) = &snapshot.status {
        value["movedFrom"] = origin.as_str().into();
    }
    value
}

/// The changes between two snapshots.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The version bump that they call for.
    pub bump: Bump,
    /// Breaks first, then by item.
    pub changes: Vec<Change>,
    /// The edits that break nothing by the rules, and still deserve a look.
    pub cautions: Vec<Caution>,
    warnings: Vec<String>,
    #[serde(skip)]
    verdict: Verdict,
}

impl Diff {
    pub(crate) fn of(contents: &Contents<'_>) -> Self {
        let (changes, cautions) = views::changes_and_cautions(contents.verdict);
        Self {
            bump: contents.bump,
            changes,
            cautions,
            warnings: warning_texts(contents),
            verdict: contents.verdict.clone(),
        }
    }

    /// What the public fields hold, in a format. It fails exactly if a change is breaking.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        let edited = EditedVerdict::new(&self.verdict, &self.changes, &self.cautions, &[]);
        let mut contents = edited.contents();
        contents.bump = self.bump;
        formats::write(&contents, format, Options::default(), || self.json())
    }

    /// Here `ok` says only that the comparison ran.
    fn json(&self) -> Result<String> {
        output::json(&WithOk {
            ok: true,
            rest: self,
        })
    }
}

/// The findings for one or more snapshots.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lint {
    /// Errors first, then by rule and file.
    pub findings: Vec<Finding>,
    tokens: Value,
    #[serde(skip)]
    verdict: Verdict,
}

impl Default for Lint {
    fn default() -> Self {
        Self::of(&Contents::of(&Verdict {
            command: Command::Lint,
            ..Verdict::default()
        }))
    }
}

impl Lint {
    pub(crate) fn of(contents: &Contents<'_>) -> Self {
        let verdict = contents.verdict;
        let mut tools = Vec::new();
        let mut total = 0;
        for snapshot in &verdict.snapshots {
            for (tool, tokens) in snapshot.tool_costs() {
                tools.push(
                    json!({"snapshot": snapshot.head.name, "toolName": tool, "tokens": tokens}),
                );
                total += tokens;
            }
        }
        Self {
            findings: verdict.findings.iter().map(Finding::of).collect(),
            tokens: json!({"tokenizer": TOKENIZER, "total": total, "tools": tools}),
            verdict: verdict.clone(),
        }
    }

    /// Whether no finding is an error.
    pub fn passed(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| finding.level != Level::Error)
    }

    /// What `findings` holds, in a format. It passes exactly if [`Lint::passed`] says so.
    ///
    /// # Errors
    /// For [`Format::Changelog`], which needs changes.
    pub fn render(&self, format: Format) -> Result<String> {
        // A finding that was taken from a check counts here, however old it was there.
        let verdict = Verdict {
            fails_on_old_findings: true,
            ..self.verdict.clone()
        };
        let edited = EditedVerdict::new(&verdict, &[], &[], &self.findings);
        formats::write(&edited.contents(), format, Options::default(), || {
            self.json()
        })
    }

    fn json(&self) -> Result<String> {
        output::json(&WithOk {
            ok: self.passed(),
            rest: self,
        })
    }
}

//! Writes a report in the chosen format. JSON is what the library's functions return, serialized.

use serde::Serialize;
use serde_json::{Value, json};

use super::comment::{MAX_COMMENT_BYTES, comment};
use super::contents::Contents;
use super::output::{self, Format, WithOk};
use super::style::Style;
use super::views::{self, Caution, Change, Finding};
use super::{changelog, probing, rehearsal, sarif, summary, text, wording};
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::base::tokens::TOKENIZER;
use crate::diff::Bump;
use crate::eval::Review;
use crate::gate::{
    Affected, Command, Comparison, SnapshotStatus, SnapshotSummary, Verdict, VersionStep,
};
use crate::model::config::Level;
use crate::rehearsal::Rehearsal;

#[derive(Clone, Copy, Default)]
pub struct Options<'o> {
    pub style: Style,
    /// Of the changelog.
    pub heading: Option<&'o str>,
}

/// The report of a command.
pub fn render(contents: &Contents<'_>, format: Format, options: Options<'_>) -> Result<String> {
    match (format, contents.verdict.command) {
        (Format::Json, _) => as_json(contents),
        (Format::Text, Command::Check | Command::Rehearse) => {
            Ok(text::check(contents, options.style))
        }
        (Format::Text, Command::Diff) => Ok(text::diff(contents, options.style)),
        (Format::Text, Command::Lint) => Ok(text::lint(contents, options.style)),
        (Format::Text, Command::Probe) => Ok(probing::text(contents, options.style)),
        (Format::GithubMarkdown, _) => comment(contents, MAX_COMMENT_BYTES),
        (Format::Sarif, _) => sarif::sarif(contents),
        (Format::Changelog, Command::Lint) => Err(Error::Usage(
            "lint has no changelog format. Use it with check or diff.".into(),
        )),
        (Format::Changelog, _) => changelog::changelog(contents, options.heading),
    }
}

fn as_json(contents: &Contents<'_>) -> Result<String> {
    #[derive(Serialize)]
    struct WithEvaluation<'e> {
        #[serde(flatten)]
        report: Report,
        #[serde(skip_serializing_if = "Option::is_none")]
        evaluation: Option<&'e Review>,
    }
    match contents.verdict.command {
        Command::Check => output::json(&WithEvaluation {
            report: Report::of(contents),
            evaluation: contents.evaluation,
        }),
        // Here `ok` says only that the comparison ran.
        Command::Diff => output::json(&WithOk {
            ok: true,
            rest: Diff::of(contents),
        }),
        Command::Lint => output::json(&WithOk {
            ok: contents.passed,
            rest: Lint::of(contents),
        }),
        Command::Probe => probing::json(contents),
        Command::Rehearse => rehearsal::json(contents.verdict, Report::of(contents)),
    }
}

/// What a format has no place for, so that a command can say it on standard error.
pub fn left_out(contents: &Contents<'_>, format: Format) -> Vec<String> {
    if !matches!(format, Format::Sarif | Format::Changelog) {
        return Vec::new();
    }
    let mut notes = warning_texts(contents.verdict);
    for run in &contents.verdict.unfinished {
        notes.push(printable(&probing::unfinished(run)));
    }
    for step in contents.verdict.failed_versions() {
        notes.push(format!("{}: {}.", step.file, summary::version_fault(step)));
    }
    notes
}

fn warning_texts(verdict: &Verdict) -> Vec<String> {
    let sentences = verdict.warnings.iter().map(wording::warning);
    sentences.map(|sentence| sentence.to_string()).collect()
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rehearsals: Vec<Rehearsal>,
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
            warnings: warning_texts(contents.verdict),
            omitted_finding_count: verdict.omitted_findings,
            snapshots: verdict.snapshots.iter().map(snapshot_json).collect(),
            versions: verdict.versions.clone(),
            affected_calls: verdict.calls.clone(),
            probe: probe_json(verdict),
            rehearsals: verdict.rehearsed.clone(),
            comparison: verdict.comparison.clone(),
            failures: failures
                .map(|(failure, count)| summary::failure(verdict, *failure, *count))
                .collect(),
            verdict: verdict.clone(),
        }
    }

    /// The report in a format. Edits to the public fields do not show in it.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        render(&Contents::of(&self.verdict), format, Options::default())
    }
}

fn probe_json(verdict: &Verdict) -> Option<Value> {
    if verdict.probed.is_empty() && verdict.unfinished.is_empty() {
        return None;
    }
    let reached = probing::reached(&verdict.probed);
    let errors = Vec::from_iter(verdict.unfinished.iter().map(|run| &run.cause));
    Some(json!({"reached": reached, "servers": verdict.probed, "errors": errors}))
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
            warnings: warning_texts(contents.verdict),
            verdict: contents.verdict.clone(),
        }
    }

    /// The report in a format. Edits to the public fields do not show in it.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        render(&Contents::of(&self.verdict), format, Options::default())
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
            .all(|finding| finding.source.level != Level::Error)
    }

    /// The report in a format, without the findings that were removed from `findings`.
    ///
    /// # Errors
    /// For [`Format::Changelog`], which needs changes.
    pub fn render(&self, format: Format) -> Result<String> {
        let sources = self.findings.iter().map(|finding| finding.source.clone());
        let verdict = Verdict {
            findings: sources.collect(),
            ..self.verdict.clone()
        };
        render(&Contents::of(&verdict), format, Options::default())
    }
}

//! The public views of a verdict, and the choice of a format.

use serde::Serialize;
use serde_json::{Value, json};

use super::comment::{MAX_COMMENT_BYTES, comment};
use super::output::{Format, WithOk, json};
use super::style::Style;
use super::summary::{self, Counting};
use super::views::{self, Caution, Change, Finding};
use super::{acknowledgment, changelog, sarif, text};
use crate::base::error::{Error, Result};
use crate::base::tokens::TOKENIZER;
use crate::diff::Bump;
use crate::eval::Review;
use crate::gate::{Affected, Circumstances, Scope, Summary, Verdict, VersionStep};
use crate::model::config::Level;

/// What a report has besides the verdict.
#[derive(Clone, Copy, Default)]
pub struct Options<'o> {
    pub style: Style,
    /// Of the changelog.
    pub heading: Option<&'o str>,
    pub evaluation: Option<&'o Review>,
}

pub fn render(verdict: &Verdict, format: Format, options: Options<'_>) -> Result<String> {
    #[derive(Serialize)]
    struct Evaluated<'e> {
        #[serde(flatten)]
        report: Report,
        #[serde(skip_serializing_if = "Option::is_none")]
        evaluation: Option<&'e Review>,
    }
    let Options {
        style,
        heading,
        evaluation,
    } = options;
    match (format, verdict.scope) {
        (Format::Text, Scope::Check) => Ok(text::check(verdict, evaluation, style)),
        (Format::Text, Scope::Diff) => Ok(text::diff(verdict, style)),
        (Format::Text, Scope::Lint) => Ok(text::lint(verdict, style)),
        (Format::Json, Scope::Check) => json(&Evaluated {
            report: Report::of(verdict.clone()),
            evaluation,
        }),
        (Format::Json, Scope::Diff) => Diff::of(verdict.clone()).render(format),
        (Format::Json, Scope::Lint) => Lint::of(verdict.clone()).render(format),
        (Format::GithubMarkdown, _) => comment(verdict, evaluation, MAX_COMMENT_BYTES),
        (Format::Sarif, _) => sarif::sarif(verdict),
        (Format::Changelog, Scope::Lint) => Err(Error::Usage(
            "lint has no changelog format. Use it with check or diff.".into(),
        )),
        (Format::Changelog, _) => changelog::changelog(verdict, heading),
    }
}

/// The verdict, with only the changes and findings that the user of a view has left in it.
fn remaining(
    verdict: &Verdict,
    changes: &[Change],
    cautions: &[Caution],
    findings: &[Finding],
) -> Verdict {
    let details = changes
        .iter()
        .map(|it| &it.detail)
        .chain(cautions.iter().map(|it| &it.detail));
    let entries = details.map(|it| it.entry.clone()).collect();
    Verdict {
        entries,
        findings: findings.iter().map(|it| it.data.clone()).collect(),
        ..verdict.clone()
    }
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
    cautions: Vec<Caution>,
    /// The lint findings at the head, old and new.
    pub findings: Vec<Finding>,
    /// The lines that would acknowledge the remaining breaks.
    pub acknowledgment_lines: Vec<String>,
    /// What deserves a look without affecting the verdict.
    pub warnings: Vec<String>,
    snapshots: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    versions: Vec<VersionStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    affected_calls: Option<Affected>,
    #[serde(flatten)]
    circumstances: Circumstances,
    failures: Vec<String>,
    #[serde(skip)]
    verdict: Verdict,
}

impl Report {
    pub(crate) fn of(verdict: Verdict) -> Self {
        let (changes, cautions) = views::changes(&verdict.entries, true);
        let snapshot = |it: &Summary| {
            let tokens = json!({"tokenizer": TOKENIZER, "base": it.base_tokens, "head": it.cost.total(), "budget": it.token_budget});
            let mut view = json!({"name": it.head.name, "status": it.status, "bump": it.bump, "tools": it.cost.0.len(), "tokens": tokens});
            it.moved_from
                .iter()
                .for_each(|origin| view["movedFrom"] = origin.as_str().into());
            view
        };
        Self {
            ok: verdict.passed(),
            bump: verdict.bump(),
            breaking_count: verdict.count(|it| it.change.is_breaking()),
            unacknowledged_count: verdict.count(|it| it.is_open()),
            changes,
            cautions,
            findings: views::findings(&verdict.findings),
            acknowledgment_lines: acknowledgment::lines(
                verdict.each(),
                verdict.circumstances.scopes_lines,
                None,
            ),
            warnings: verdict.warnings.clone(),
            snapshots: verdict.snapshots.iter().map(snapshot).collect(),
            versions: verdict.versions.clone(),
            affected_calls: verdict.calls,
            circumstances: verdict.circumstances.clone(),
            failures: summary::failures(&verdict, Counting::Changes),
            verdict,
        }
    }

    /// The report in a format.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        if format == Format::Json {
            return json(self);
        }
        let verdict = remaining(&self.verdict, &self.changes, &self.cautions, &self.findings);
        render(
            &Verdict {
                warnings: self.warnings.clone(),
                ..verdict
            },
            format,
            Options::default(),
        )
    }
}

/// The changes between two snapshots.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The version bump that they call for.
    pub bump: Bump,
    /// Breaks first, then by item.
    pub changes: Vec<Change>,
    cautions: Vec<Caution>,
    warnings: Vec<String>,
    #[serde(skip)]
    verdict: Verdict,
}

impl Diff {
    pub(crate) fn of(verdict: Verdict) -> Self {
        let (changes, cautions) = views::changes(&verdict.entries, false);
        Self {
            bump: verdict.bump(),
            changes,
            cautions,
            warnings: verdict.warnings.clone(),
            verdict,
        }
    }

    /// The changes in a format.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        match format {
            Format::Json => json(&WithOk {
                ok: true,
                rest: self,
            }),
            _ => render(
                &remaining(&self.verdict, &self.changes, &self.cautions, &[]),
                format,
                Options::default(),
            ),
        }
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
        Self::of(Verdict {
            scope: Scope::Lint,
            ..Verdict::default()
        })
    }
}

impl Lint {
    pub(crate) fn of(verdict: Verdict) -> Self {
        let costs = verdict.snapshots.iter().flat_map(|it| {
            it.head
                .tools()
                .zip(&it.cost.0)
                .map(move |cost| (&it.head.name, cost))
        });
        let tools = Value::from_iter(
            costs.map(|(name, (tool, tokens))| json!({"snapshot": name, "toolName": &*tool.id.name, "tokens": tokens})),
        );
        let total: usize = verdict.snapshots.iter().map(|it| it.cost.total()).sum();
        Self {
            findings: views::findings(&verdict.findings),
            tokens: json!({"tokenizer": TOKENIZER, "total": total, "tools": tools}),
            verdict,
        }
    }

    /// Whether no finding is an error.
    pub fn passed(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| finding.level != Level::Error)
    }

    /// The findings in a format.
    ///
    /// # Errors
    /// For [`Format::Changelog`], which needs changes.
    pub fn render(&self, format: Format) -> Result<String> {
        match format {
            Format::Json => json(&WithOk {
                ok: self.passed(),
                rest: self,
            }),
            _ => render(
                &remaining(&self.verdict, &[], &[], &self.findings),
                format,
                Options::default(),
            ),
        }
    }
}

//! Reports as text, JSON, Markdown, SARIF and release notes.

mod changelog;
mod comment;
mod diagnostics;
pub(crate) mod evaluation;
pub(crate) mod explain;
mod groups;
mod markdown;
pub(crate) mod optimization;
mod sarif;
mod text;

use serde::Serialize;

pub(crate) use self::comment::{MAX_COMMENT_BYTES, failure};
pub(crate) use self::sarif::sarif;
pub(crate) use self::text::Style;
use crate::base::error::{Error, Result};
use crate::base::text::{inert_lines, is_inert};
use crate::diff::Diff;
use crate::eval::Review;
use crate::gate::Report;
use crate::lint::Lint;
use crate::model::config::Level;

/// How a report is written. The format never changes a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal or a log
    Text,
    /// For programs
    Json,
    /// A pull-request comment
    #[value(alias = "markdown")]
    GithubMarkdown,
    /// For GitHub code scanning
    Sarif,
    /// Release notes in Keep a Changelog form
    Changelog,
}

/// A check's report, with the model evaluation that went into it.
#[derive(Serialize)]
pub(crate) struct Gate<'r> {
    #[serde(flatten)]
    pub report: &'r Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<&'r Review>,
}

impl Gate<'_> {
    pub fn json(&self) -> Result<String> {
        json(self)
    }
}

impl Report {
    /// The report in a format.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        self.styled(format, Style::PLAIN)
    }

    pub(crate) fn styled(&self, format: Format, style: Style) -> Result<String> {
        let gate = Gate { report: self, evaluation: None };
        match format {
            Format::Text => Ok(gate.text(style)),
            Format::Json => gate.json(),
            Format::GithubMarkdown => gate.markdown(MAX_COMMENT_BYTES),
            Format::Sarif => sarif(self),
            Format::Changelog => changelog::changelog(self),
        }
    }
}

/// An object with `ok` before its own keys.
#[derive(Serialize)]
pub(crate) struct WithOk<T> {
    pub ok: bool,
    #[serde(flatten)]
    pub rest: T,
}

impl Diff {
    /// The changes in a format.
    ///
    /// # Errors
    /// None at present.
    pub fn render(&self, format: Format) -> Result<String> {
        self.styled(format, Style::PLAIN)
    }

    pub(crate) fn styled(&self, format: Format, style: Style) -> Result<String> {
        match format {
            Format::Text => Ok(text::diff(self, style)),
            Format::Json => json(&WithOk { ok: true, rest: self }),
            _ => {
                let mut report = Report::new(self.changes.clone(), Vec::new());
                report.fail(report.breaking_count, "breaking change");
                report.styled(format, style)
            }
        }
    }
}

impl Lint {
    /// The findings in a format.
    ///
    /// # Errors
    /// For [`Format::Changelog`], which needs changes.
    pub fn render(&self, format: Format) -> Result<String> {
        self.styled(format, Style::PLAIN)
    }

    pub(crate) fn styled(&self, format: Format, style: Style) -> Result<String> {
        match format {
            Format::Text => Ok(text::lint(self, style)),
            Format::Json => json(&WithOk { ok: self.passed(), rest: self }),
            Format::Changelog => Err(Error::Usage("lint has no changelog format. Use it with check or diff.".into())),
            _ => {
                let mut report = Report { is_lint_only: true, ..Report::new(Vec::new(), self.findings.clone()) };
                report.fail(self.findings.iter().filter(|finding| finding.level == Level::Error).count(), "lint error");
                report.styled(format, style)
            }
        }
    }
}

/// JSON that is also safe to print to a terminal or a runner's log.
pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    let text =
        serde_json::to_string_pretty(value).map_err(|error| Error::Usage(format!("cannot write JSON: {error}")))?;
    Ok(if is_inert(&text) { text } else { inert_lines(&text) } + "\n")
}

fn fill(template: &impl askama::Template) -> Result<String> {
    let text = template.render().map_err(|error| Error::Usage(format!("cannot write Markdown: {error}")))?;
    Ok(format!("{}\n", text.trim_end()))
}

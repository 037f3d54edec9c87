//! Writes the contents of a report in the chosen format.

use super::comment::{MAX_COMMENT_BYTES, comment};
use super::contents::Contents;
use super::output::Format;
use super::style::Style;
use super::{changelog, probing, sarif, summary, text};
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::gate::Command;

#[derive(Clone, Copy, Default)]
pub struct Options<'o> {
    pub style: Style,
    /// Of the changelog.
    pub heading: Option<&'o str>,
}

/// `as_json` writes JSON, which is made of the library's types and not of `contents`.
pub fn write(
    contents: &Contents<'_>,
    format: Format,
    options: Options<'_>,
    as_json: impl FnOnce() -> Result<String>,
) -> Result<String> {
    match (format, contents.verdict.command) {
        (Format::Json, _) => as_json(),
        (Format::Text, Command::Check) => Ok(text::check(contents, options.style)),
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

/// What a format has no place for, so that a command can say it on standard error.
pub fn left_out(contents: &Contents<'_>, format: Format) -> Vec<String> {
    let mut notes = Vec::new();
    if matches!(format, Format::Sarif | Format::Changelog) {
        notes.extend(
            contents
                .warnings
                .iter()
                .map(|warning| warning.sentence.to_string()),
        );
        for error in &contents.verdict.probe_errors {
            notes.push(format!("probe could not run: {}", printable(error)));
        }
        for step in contents.verdict.failed_versions() {
            notes.push(format!("{}: {}.", step.file, summary::version_fault(step)));
        }
    }
    notes
}

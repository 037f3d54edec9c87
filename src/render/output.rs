//! The formats, and the last step of writing JSON and Markdown.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::{is_printable, printable_lines};

/// How a report is written. The format never changes a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal or a log
    Text,
    /// For programs
    Json,
    /// A pull-request comment
    GithubMarkdown,
    /// For GitHub code scanning
    Sarif,
    /// Release notes in Keep a Changelog form
    Changelog,
}

/// An object with `ok` before its own keys.
#[derive(Serialize)]
pub struct WithOk<T> {
    pub ok: bool,
    #[serde(flatten)]
    pub rest: T,
}

/// JSON that is also safe to print to a terminal or a runner's log.
pub fn json(value: &impl Serialize) -> Result<String> {
    let mut text = serde_json::to_string_pretty(value)
        .map_err(|error| Error::Usage(format!("cannot write JSON: {error}")))?;
    if !is_printable(&text) {
        text = printable_lines(&text);
    }
    Ok(text + "\n")
}

pub fn fill(template: &impl askama::Template) -> Result<String> {
    let text = template
        .render()
        .map_err(|error| Error::Usage(format!("cannot fill a template: {error}")))?;
    Ok(format!("{}\n", text.trim_end()))
}

/// What stands in for a JSON report when there is no verdict.
pub fn error_json(error: &Error) -> Result<String> {
    json(&serde_json::json!({"ok": false, "error": error.to_string()}))
}

//! What is written to the runner: outputs, the job summary and annotations.

use std::fs::OpenOptions;
use std::io::Write;

use crate::base::error::Result;
use crate::base::paths;
use crate::base::text::{clip, printable};
use crate::io::console::{print, variable};
use crate::io::files;
use crate::model::config::Level;
use crate::render::annotations::Annotation;

const MAX_LINE_CHARS: usize = 1_000;

pub fn add_summary(markdown: &str) -> Result<()> {
    append("GITHUB_STEP_SUMMARY", markdown)
}

pub fn set_outputs(outputs: &[(&str, String)]) -> Result<()> {
    let mut text = String::new();
    for (name, value) in outputs {
        text += &format!("{name}={}\n", printable(value));
    }
    append("GITHUB_OUTPUT", &text)
}

/// Appends to the file that a variable names, if it is set.
fn append(name: &str, text: &str) -> Result<()> {
    let Some(path) = variable(name) else {
        return Ok(());
    };
    let opened = OpenOptions::new().append(true).create(true).open(&path);
    let written = opened.and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| files::unwritable(path, error))
}

pub fn annotate(annotation: &Annotation) {
    let command = match annotation.level {
        Level::Info => "notice",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    let mut properties = String::new();
    if let Some(place) = &annotation.place
        && let Some(file) = paths::normalized("", &place.file)
    {
        properties += &format!("file={},line={},", escaped_property(&file), place.line);
    }
    properties += &format!("title={}", escaped_property(&annotation.title));
    // The report is printed before any annotation, and has said so if printing fails.
    _ = print(&format!(
        "::{command} {properties}::{}\n",
        escaped_message(&annotation.message)
    ));
}

fn escaped_message(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| printable(&clip(line, MAX_LINE_CHARS)).replace('%', "%25"));
    lines.collect::<Vec<_>>().join("%0A")
}

fn escaped_property(text: &str) -> String {
    escaped_message(text)
        .replace(':', "%3A")
        .replace(',', "%2C")
}

//! The runner's side: inputs, outputs, the job summary and workflow commands.

use std::fs::OpenOptions;
use std::io::Write;

use crate::base::error::{Error, Result};
use crate::base::text::{clip, printable};
use crate::io::console::{print, variable};
use crate::model::config::Level;

/// The runner keeps hyphens in these names. A shell cannot set such a variable, so underscores work too.
pub fn input(name: &str) -> Option<String> {
    let name = format!("INPUT_{}", name.to_uppercase());
    variable(&name).or_else(|| variable(&name.replace('-', "_")))
}

pub fn parsed<T, E: std::fmt::Display>(
    name: &str,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    input(name)
        .map(|text| parse(&text).map_err(|cause| invalid(name, cause)))
        .transpose()
}

pub fn invalid(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Usage(format!("the input {name} is invalid: {cause}"))
}

pub fn flag(name: &str) -> Result<Option<bool>> {
    parsed(name, |text| {
        text.to_lowercase()
            .parse()
            .map_err(|_| "write true or false.")
    })
}

/// One item a line, or separated by commas outside braces.
pub fn list(name: &str) -> Vec<String> {
    let mut depth = 0;
    let ends_item = |single: char| {
        depth += i32::from(single == '{') - i32::from(single == '}');
        single == '\n' || (single == ',' && depth == 0)
    };
    input(name)
        .unwrap_or_default()
        .split(ends_item)
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Appends to the file that a variable names, if it is set.
pub fn append(name: &str, text: &str) -> Result<()> {
    let Some(path) = variable(name) else {
        return Ok(());
    };
    let written = OpenOptions::new()
        .append(true)
        .create(true)
        .open(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| Error::io(path, format!("cannot be written: {error}")))
}

pub fn set_outputs(outputs: &[(&str, String)]) -> Result<()> {
    append(
        "GITHUB_OUTPUT",
        &outputs
            .iter()
            .map(|(name, value)| format!("{name}={}\n", printable(value)))
            .collect::<String>(),
    )
}

pub fn annotate(level: Level, title: &str, place: Option<(&str, usize)>, message: &str) {
    let data = |text: &str| {
        text.lines()
            .map(|line| printable(&clip(line, 1_000)).replace('%', "%25"))
            .collect::<Vec<_>>()
            .join("%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place
        .map(|(file, line)| format!("file={},line={line},", property(file)))
        .unwrap_or_default();
    let command = if level == Level::Info {
        "notice"
    } else {
        level.name()
    };
    // The report itself is written first, and says so if that fails.
    _ = print(&format!(
        "::{command} {place}title={}::{}\n",
        property(title),
        data(message)
    ));
}

//! The inputs of the Action, which the runner passes in the environment.

use std::fmt::Display;
use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::io::console::variable;
use crate::io::settings::Overrides;
use crate::model::config;

/// `None` for an input that is empty.
pub fn input(name: &str) -> Option<String> {
    let name = format!("INPUT_{}", name.to_uppercase());
    // The runner keeps hyphens in these names. A shell cannot set such a variable, so underscores
    // work too.
    variable(&name).or_else(|| variable(&name.replace('-', "_")))
}

pub fn parsed<T, E: Display>(
    name: &str,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    let Some(text) = input(name) else {
        return Ok(None);
    };
    parse(&text).map(Some).map_err(|cause| invalid(name, cause))
}

fn invalid(name: &str, cause: impl Display) -> Error {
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
    let mut items = vec![String::new()];
    let mut open_braces = 0;
    for single in input(name).unwrap_or_default().chars() {
        match single {
            '{' => open_braces += 1,
            '}' => open_braces -= 1,
            _ => {}
        }
        if single == '\n' || (single == ',' && open_braces == 0) {
            items.push(String::new());
        } else if let Some(item) = items.last_mut() {
            item.push(single);
        }
    }
    let trimmed = items.iter().map(|item| item.trim().to_owned());
    trimmed.filter(|item| !item.is_empty()).collect()
}

/// A [`list`] of names, which spaces may separate too.
pub fn names(name: &str) -> Vec<String> {
    list(name)
        .join(" ")
        .split_whitespace()
        .map(str::to_owned)
        .collect()
}

pub fn overrides() -> Result<Overrides> {
    let mut clients = Vec::new();
    for client in names("client") {
        clients.push(config::choice(&client).map_err(|cause| invalid("client", cause))?);
    }
    Ok(Overrides {
        snapshots: list("snapshot"),
        config: None,
        acknowledgment_file: input("acknowledgment-file").map(PathBuf::from),
        acknowledgments: parsed("acknowledgments", config::choice)?,
        fail_on_breaking: flag("fail-on-breaking")?,
        lint: parsed("lint", config::choice)?,
        rename_threshold: parsed("rename-threshold", config::threshold)?,
        clients,
        server_name: input("server-name"),
        token_budget: parsed("token-budget", str::parse)?,
        select: list("select"),
        ignore: list("ignore"),
        tools: list("tools"),
        calls: list("calls"),
        references: list("references"),
        today: parsed("today", config::date)?,
        version_file: input("version-file").map(PathBuf::from),
        check_version: flag("check-version")?.unwrap_or(false),
    })
}

//! The report of `alias`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::output::{self, Format};
use super::style::safe;
use super::wording::{self, About};
use crate::base::error::Result;
use crate::diff::Change;
use crate::gate::Entry;
use crate::model::alias::Alias;
use crate::model::item::Kind;
use crate::package::Ecosystem;
use crate::schema::{Flow, Step};
use crate::snapshot::alias_table;

pub struct AliasReport {
    /// Each table's name, with its new rows.
    pub written: Vec<(String, Vec<Alias>)>,
    pub remaining: Vec<Arc<Entry>>,
    /// The languages of the servers. Empty if that is not known.
    pub hooks: Vec<Ecosystem>,
    /// The file that now names the table's place.
    pub edited_configuration: Option<String>,
    /// Those that do not ship their table yet.
    pub manifests: Vec<String>,
}

/// A file of `examples/aliases`, with its text.
macro_rules! example {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../examples/aliases/", $name)),
        )
    };
}

fn hook_file(language: Ecosystem) -> (&'static str, &'static str) {
    match language {
        Ecosystem::Npm => example!("aliases.mjs"),
        Ecosystem::Python => example!("aliases.py"),
    }
}

fn hook_files(languages: &[Ecosystem]) -> BTreeMap<&'static str, &'static str> {
    languages.iter().copied().map(hook_file).collect()
}

/// Of one language, it is the file itself. With none known, it is that of each.
pub fn hooks(languages: &[Ecosystem], format: Format) -> Result<String> {
    let mut files = hook_files(languages);
    if files.is_empty() {
        files = hook_files(&[Ecosystem::Npm, Ecosystem::Python]);
    }
    if format == Format::Json {
        return output::json(&json!({"ok": true, "hooks": files}));
    }
    if files.len() == 1 {
        return Ok(files.into_values().collect());
    }
    Ok(files
        .iter()
        .map(|(name, text)| format!("--- {name}\n{text}"))
        .collect())
}

pub fn report(report: &AliasReport, format: Format) -> Result<String> {
    let hook_files = hook_files(&report.hooks);
    let described = |entry: &Arc<Entry>| {
        format!(
            "{}: {}",
            entry.change.item.name,
            wording::description(&entry.change, About::One)
        )
    };
    let remaining: Vec<String> = report.remaining.iter().map(described).collect();
    if format == Format::Json {
        let rows = report
            .written
            .iter()
            .flat_map(|(_, rows)| rows)
            .map(alias_table::row_json);
        return output::json(&json!({
            "ok": true,
            "files": Vec::from_iter(report.written.iter().map(|(file, _)| file)),
            "rows": Vec::from_iter(rows),
            "remaining": remaining,
            "hook": Vec::from_iter(hook_files.keys().map(|name| format!("examples/aliases/{name}"))),
        }));
    }
    let mut out = String::new();
    for (file, rows) in &report.written {
        out += &format!("Wrote to {}:\n", safe(file));
        out.extend(
            rows.iter()
                .map(|row| format!("    {}\n", safe(alias_table::row_json(row)))),
        );
    }
    if let Some(file) = &report.edited_configuration {
        out += &format!(
            "That is inside your package, and {} now says so.\n",
            safe(file)
        );
    }
    if report.written.is_empty() {
        out += "No new rename was detected, so no row was written. `mcp-evolution alias --hook` prints the hook.\n";
    }
    if !remaining.is_empty() {
        out += "\nThese breaks are still open. Undo them, or acknowledge them with `mcp-evolution ack`:\n";
        out.extend(remaining.iter().map(|line| format!("  {}\n", safe(line))));
    }
    if let Some(command) = report
        .remaining
        .iter()
        .find_map(|entry| command_for_removal(&entry.change))
    {
        out += &format!(
            "If a removed name has a successor, put it in place of NEW:\n    {}\n",
            safe(command)
        );
    }
    if report.written.is_empty() {
        return Ok(out);
    }
    out += "\nA row works only once a hook in your server reads it:\n";
    if hook_files.is_empty() {
        let examples = concat!(env!("CARGO_PKG_REPOSITORY"), "/tree/main/examples/aliases");
        out += &format!("  1. Copy the hook for your SDK from {examples}\n");
    } else {
        out += "  1. Save the file below beside your server's source. The comment at its top says how to use it.\n";
    }
    out += "  2. Point the hook's path at the table.";
    for manifest in &report.manifests {
        let key = if manifest.ends_with(".json") {
            "files"
        } else {
            "tool.setuptools.package-data"
        };
        out += &format!(
            " Add the table to `{key}` in {}, which does not ship it yet.",
            safe(manifest)
        );
    }
    out += "\n";
    out += "  3. Run `mcp-evolution probe`, which sends your calls in the old spelling too.\n";
    for (name, text) in hook_files {
        out += &format!("\n--- {name}\n{text}");
    }
    Ok(out)
}

/// The `alias` command for a removed tool or argument, which may have been renamed beyond recognition.
fn command_for_removal(change: &Change) -> Option<String> {
    let is_about_calls = change.item.kind == Kind::Tool && change.flow() != Some(Flow::Output);
    if !change.is_departure() || !is_about_calls {
        return None;
    }
    let mut path = vec![&*change.item.name];
    path.extend(Step::names(change.route()));
    let old = path.join(".");
    // The user fills in the last name, and the path to it stays.
    path.pop();
    path.push("NEW");
    let new = path.join(".");
    shlex::try_join(["mcp-evolution", "alias", &old, &new]).ok()
}

//! The report of `alias`.

use std::sync::Arc;

use serde_json::json;

use super::output::{self, Format};
use super::style::safe;
use super::wording::{self, About};
use crate::base::error::Result;
use crate::gate::Entry;
use crate::model::alias::Alias;
use crate::package::Hook;
use crate::snapshot::alias_table;

pub struct AliasReport {
    /// Each table's name, with its new rows.
    pub written: Vec<(String, Vec<Alias>)>,
    pub remaining: Vec<Arc<Entry>>,
    pub hooks: Vec<Hook>,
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

/// The files that a hook consists of.
fn files_of(hook: Hook) -> [(&'static str, &'static str); 2] {
    match hook {
        Hook::TypeScript1 => [example!("aliases.mjs"), example!("typescript1.mjs")],
        Hook::TypeScript2 => [example!("aliases.mjs"), example!("typescript2.mjs")],
        Hook::PythonSdk => [example!("aliases.py"), example!("python_sdk.py")],
        Hook::FastMcp => [example!("aliases.py"), example!("fast_mcp.py")],
    }
}

pub fn report(report: &AliasReport, format: Format) -> Result<String> {
    let mut hook_files: Vec<(&str, &str)> =
        report.hooks.iter().copied().flat_map(files_of).collect();
    hook_files.sort();
    hook_files.dedup();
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
            "hook": Vec::from_iter(hook_files.iter().map(|(name, _)| format!("examples/aliases/{name}"))),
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
    if report.written.is_empty() {
        out += "No open rename needs a row. If one was not detected, name it: mcp-evolution alias OLD NEW\n";
    }
    if !remaining.is_empty() {
        out +=
            "\nNo row can save these. Undo them, or acknowledge them with `mcp-evolution ack`:\n";
        out.extend(remaining.iter().map(|line| format!("  {}\n", safe(line))));
    }
    if report.written.is_empty() {
        return Ok(out);
    }
    out += "\nA row is only a claim until your server's hook reads it. `mcp-evolution probe` tries it.\n";
    if hook_files.is_empty() {
        let examples = concat!(env!("CARGO_PKG_REPOSITORY"), "/tree/main/examples/aliases");
        out += &format!("There is a hook for each SDK in {examples}\n");
    }
    for (name, text) in hook_files {
        out += &format!("\n--- {name}\n{text}");
    }
    Ok(out)
}

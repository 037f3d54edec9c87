//! The reports of `snapshot`.

use serde_json::{Value, json};

use super::contents::Contents;
use super::output::{self, Format};
use super::reports::{self, Diff, Options};
use super::style::{Style, safe};
use crate::base::error::Result;
use crate::base::text::{counted, listing};
use crate::gate::Freshness;
use crate::model::item::Kind;
use crate::model::server::Server;

/// A snapshot that was written.
pub struct SavedSnapshot<'s> {
    pub file: String,
    pub server: &'s Server,
}

/// A snapshot that was held against its server.
pub struct CheckedSnapshot {
    pub freshness: Freshness,
    /// The command that would capture it again.
    pub refresh: String,
}

/// How many items of each kind a server has, such as `6 tools and 1 prompt`.
pub fn inventory(server: &Server) -> String {
    let counts = Kind::LISTED.map(|kind| (kind, server.items(kind).len()));
    let listed = counts
        .into_iter()
        .filter(|(kind, count)| *count > 0 || *kind == Kind::Tool);
    listing(
        listed.map(|(kind, count)| counted(count, kind.noun())),
        usize::MAX,
    )
}

pub fn saved_note(saved: &SavedSnapshot<'_>) -> String {
    format!("Wrote {} to {}.", inventory(saved.server), saved.file)
}

/// `disputed` is what the two versions of a merge conflict disagreed on, besides the lists.
pub fn mended(file: &str, disputed: &[String]) -> String {
    if disputed.is_empty() {
        return format!("Mended the merge conflict in {file}.");
    }
    format!(
        "warning: Mended the merge conflict in {file}. Its two versions differ in {}, and ours was kept. \
         Run `mcp-evolution probe --record` to record what the server returns now.",
        listing(disputed, usize::MAX)
    )
}

pub fn saved_json(saved: &[SavedSnapshot<'_>]) -> Result<String> {
    let result = |saved: &SavedSnapshot<'_>| json!({"ok": true, "file": saved.file, "tools": saved.server.tools().count()});
    output::json(&combined(saved.iter().map(result).collect()))
}

pub fn checked(snapshots: &[CheckedSnapshot], format: Format, style: Style) -> Result<String> {
    if format == Format::Json {
        return output::json(&combined(snapshots.iter().map(checked_json).collect()));
    }
    let options = Options {
        style,
        heading: None,
    };
    let mut out = String::new();
    for CheckedSnapshot { freshness, .. } in snapshots {
        let name = safe(&freshness.snapshot);
        out += &if freshness.is_fresh() {
            format!("{name} is up to date.\n")
        } else if !freshness.changes.entries.is_empty() {
            let changes = reports::render(&Contents::of(&freshness.changes), format, options)?;
            format!("{changes}\n{name} is stale.\n")
        } else if freshness.is_incomplete {
            format!("{name} is stale: it does not record all that the server lists.\n")
        } else {
            format!(
                "{name} is stale: it means the same as the server, but has other lint findings.\n"
            )
        };
    }
    if let Some(stale) = snapshots
        .iter()
        .find(|snapshot| !snapshot.freshness.is_fresh())
    {
        out += &format!(
            "Refresh it, and commit the result:\n\n    {}\n",
            stale.refresh
        );
    }
    Ok(out)
}

fn checked_json(CheckedSnapshot { freshness, refresh }: &CheckedSnapshot) -> Value {
    let mut result = json!({
        "ok": freshness.is_fresh(),
        "file": freshness.snapshot,
        "lintDiffers": freshness.has_other_findings,
        "refreshCommand": refresh,
    });
    let changes = json!(Diff::of(&Contents::of(&freshness.changes)));
    for (key, value) in crate::base::json::members(&changes) {
        result[key] = value.clone();
    }
    result
}

/// The first result that failed, or else the first, with all of them under `snapshots`.
fn combined(results: Vec<Value>) -> Value {
    let failed = results.iter().find(|result| result["ok"] == false);
    let mut top = failed.or(results.first()).cloned().unwrap_or_default();
    top["snapshots"] = results.into();
    top
}

/// Why a snapshot is stale, in one line for each change. A fresh one has none.
pub fn differences(freshness: &Freshness) -> Vec<String> {
    let contents = Contents::of(&freshness.changes);
    let mut lines = Vec::new();
    for group in contents.sections().all() {
        let kind = if group.is_breaking() {
            " (breaking)"
        } else {
            ""
        };
        lines.push(format!(
            "{}{}: {}{kind}",
            group.label(),
            listing(group.subjects(), 4),
            group.description()
        ));
    }
    if freshness.is_incomplete {
        lines.push("The snapshot does not record all that the server lists".into());
    }
    if lines.is_empty() && freshness.has_other_findings {
        lines.push("A schema is spelled otherwise, and has other lint findings".into());
    }
    lines
}

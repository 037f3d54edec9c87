//! The sections of the comment that list findings.

use indexmap::IndexSet;

use super::layout::{Layout, Section};
use crate::base::ordered::grouped;
use crate::base::text::counted;
use crate::gate::{Command, Verdict};
use crate::lint::{Finding, HIDDEN_INSTRUCTIONS};
use crate::model::config::Level;
use crate::render::diagnostics::item_names;
use crate::render::markdown::{code_list, prose, row};

const TABLE: Layout = Layout::Table(&["Rule", "Item", "Finding"]);
const LISTED_ITEMS: usize = 5;
const LISTED_FILES: usize = 3;
const LISTED_LINES: usize = 6;

pub fn errors(verdict: &Verdict) -> Section {
    let errors = in_snapshots(verdict).filter(|finding| finding.level == Level::Error);
    Section::unfolded("Lint errors", TABLE, table_rows(errors, verdict))
}

pub fn suggestions(verdict: &Verdict) -> Section {
    let rows = table_rows(
        in_snapshots(verdict)
            .filter(|finding| finding.level != Level::Error && !is_instruction(finding)),
        verdict,
    );
    let noun = if verdict.command == Command::Lint {
        "lint suggestion"
    } else {
        "new lint suggestion"
    };
    Section::folded(counted(rows.len(), noun), TABLE, rows)
}

pub fn stale_callers(verdict: &Verdict) -> Section {
    let mut rows = Vec::new();
    for alike in by_message(verdict.findings().filter(|finding| finding.is_in_caller())) {
        let places = code_list(
            alike.iter().map(|finding| finding.place().to_string()),
            LISTED_LINES,
        );
        rows.push(format!("- {places}: {}", prose(&alike[0].message)));
    }
    Section::unfolded("Files that still use an old name", Layout::Lines, rows)
}

/// A reviewer should read these, so they are not folded away with the suggestions.
pub fn hidden_instructions(verdict: &Verdict) -> Vec<String> {
    let mut rows = Vec::new();
    let warnings = in_snapshots(verdict)
        .filter(|finding| finding.level != Level::Error && is_instruction(finding));
    for alike in by_message(warnings) {
        let items = code_list(item_names(&alike), LISTED_ITEMS);
        rows.push(format!(
            "- ⚠️ {items} (`{}`): {}",
            alike[0].rule.id,
            prose(&alike[0].message)
        ));
    }
    rows
}

fn is_instruction(finding: &Finding) -> bool {
    finding.rule.id == HIDDEN_INSTRUCTIONS.id
}

fn in_snapshots(verdict: &Verdict) -> impl Iterator<Item = &Finding> {
    verdict.findings().filter(|finding| {
        verdict.is_current(finding) && !finding.is_in_caller() && !finding.is_live()
    })
}

/// No group is empty.
fn by_message<'f>(
    findings: impl Iterator<Item = &'f Finding>,
) -> impl Iterator<Item = Vec<&'f Finding>> {
    grouped(findings, |finding| {
        (finding.level, finding.rule.id, &finding.message)
    })
    .into_values()
}

fn table_rows<'f>(findings: impl Iterator<Item = &'f Finding>, verdict: &Verdict) -> Vec<String> {
    let mut rows = Vec::new();
    for alike in by_message(findings) {
        let first = alike[0];
        let items = item_names(&alike);
        let files: IndexSet<&str> = alike.iter().map(|finding| finding.file()).collect();
        let place = if items.is_empty() {
            code_list(files, LISTED_FILES)
        } else if verdict.snapshots.len() > 1 {
            format!(
                "{} in {}",
                code_list(items, LISTED_ITEMS),
                code_list(files, LISTED_FILES)
            )
        } else {
            code_list(items, LISTED_ITEMS)
        };
        let rule = format!("`{}` {}", first.rule.id, first.level.name());
        rows.push(row([
            rule,
            place,
            format!("{}.<br>{}", prose(&first.message), prose(&first.help)),
        ]));
    }
    rows
}

//! Release notes in Keep a Changelog form.

use askama::Template;

use super::fill;
use super::groups::{self, Group};
use super::markdown::{code, names, prose};
use crate::base::error::Result;
use crate::diff::{Category, Change};
use crate::gate::Report;

#[derive(Template)]
#[template(path = "changelog.md", escape = "none")]
struct Changelog {
    bump: &'static str,
    sections: Vec<(&'static str, Vec<String>)>,
}

pub fn changelog(report: &Report) -> Result<String> {
    let (rewordings, others): (Vec<_>, Vec<_>) =
        report.changes.iter().partition(|it| it.category == Category::DescriptionChanged);
    let groups = groups::changes(others);
    let section = |title: &'static str| {
        let own = groups.iter().filter(|group| heading(group.first()) == title);
        let mut entries: Vec<String> = own.map(|group| entry(group, report.snapshots.len() > 1)).collect();
        if title == "Changed" && !rewordings.is_empty() {
            entries.push(format!("Descriptions or metadata of {}.", names(Group(rewordings.clone()).tools(), 30)));
        }
        (!entries.is_empty()).then_some((title, entries))
    };
    // Breaks are only ever in the first two.
    let sections = ["Removed", "Changed", "Deprecated", "Added"].into_iter().filter_map(section).collect();
    fill(&Changelog { bump: report.bump.name(), sections })
}

fn heading(change: &Change) -> &'static str {
    match change.category {
        Category::ToolRemoved | Category::FieldRemoved => "Removed",
        Category::ToolAdded | Category::FieldAdded if !change.is_breaking() => "Added",
        Category::Deprecated => "Deprecated",
        _ => "Changed",
    }
}

fn entry(group: &Group<'_, Change>, with_snapshot: bool) -> String {
    let change = group.first();
    let label = if change.is_breaking() { "**Breaking:** " } else { "" };
    let snapshot =
        change.snapshot.as_deref().filter(|_| with_snapshot).map(|it| format!(" in {}", code(it))).unwrap_or_default();
    let details = [("Migration", group.advice()), ("Reason", change.detail.acknowledgment_reason.clone())];
    let details: String =
        details.iter().filter_map(|(label, text)| Some(format!("\n  - {label}: {}", prose(text.as_ref()?)))).collect();
    format!("{label}{}{snapshot}: {}.{details}", names(group.tools(), usize::MAX), prose(&change.description))
}

//! Release notes in Keep a Changelog form.

use askama::Template;

use super::groups::{self, Group};
use super::markdown::{names, prose};
use super::output::fill;
use super::wording;
use crate::base::error::Result;
use crate::base::text::printable;
use crate::diff::{Change, Edit};
use crate::gate::Verdict;
use crate::model::topic::{Category, Topic};

#[derive(Template)]
#[template(path = "changelog.md", escape = "none")]
struct Changelog {
    heading: String,
    bump: &'static str,
    sections: Vec<(&'static str, Vec<String>)>,
}

pub fn changelog(verdict: &Verdict, heading: Option<&str>) -> Result<String> {
    let changes = verdict
        .each()
        .filter(|it| !it.change.is_caution() || it.reason.is_some());
    let is_rewording =
        |change: &Change| change.topic() == Topic::Category(Category::DescriptionChanged);
    let (rewordings, others): (Vec<_>, Vec<_>) =
        changes.partition(|it| is_rewording(&it.change) && it.reason.is_none());
    let mut groups = groups::by_edit(others);
    groups.sort_by_key(|group| !group.first().change.is_breaking());
    let section = |title: &'static str| {
        let own = groups
            .iter()
            .filter(|group| section_of(&group.first().change) == title);
        let mut entries: Vec<String> = own
            .map(|group| entry(group, verdict.snapshots.len() > 1))
            .collect();
        if title == "Changed" && !rewordings.is_empty() {
            let items: indexmap::IndexSet<&str> =
                rewordings.iter().map(|it| &*it.change.item.name).collect();
            entries.push(format!("Descriptions or metadata of {}.", names(items, 30)));
        }
        (!entries.is_empty()).then_some((title, entries))
    };
    let sections = ["Removed", "Changed", "Deprecated", "Added"]
        .into_iter()
        .filter_map(section)
        .collect();
    let heading = printable(
        heading
            .unwrap_or("[Unreleased]")
            .trim_start_matches('#')
            .trim(),
    );
    fill(&Changelog {
        heading,
        bump: verdict.bump().name(),
        sections,
    })
}

fn section_of(change: &Change) -> &'static str {
    match change.topic() {
        _ if change.is_departure() && change.renamed_to().is_none() => "Removed",
        _ if matches!(change.edit, Edit::Added) => "Added",
        Topic::Category(Category::FieldAdded) if !change.is_breaking() => "Added",
        Topic::Category(Category::Deprecated) if change.deprecations[1].is_some() => "Deprecated",
        _ => "Changed",
    }
}

fn entry(group: &Group<'_>, with_snapshot: bool) -> String {
    let first = group.first();
    let label = if first.change.is_breaking() {
        "**Breaking:** "
    } else {
        ""
    };
    let snapshots = if with_snapshot {
        format!(" in {}", names(group.snapshots(), 9))
    } else {
        String::new()
    };
    let details = [
        (
            "Migration",
            group
                .advice()
                .filter(|_| !wording::needs_review(&first.change)),
        ),
        ("Reason", first.reason.clone()),
    ];
    let details: String = details
        .iter()
        .filter_map(|(label, text)| Some(format!("\n  - {label}: {}", prose(text.as_ref()?))))
        .collect();
    format!(
        "{label}{}{}{snapshots}: {}.{details}",
        group.label(),
        names(group.subjects(), usize::MAX),
        prose(&group.description())
    )
}

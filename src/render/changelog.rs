//! Release notes in Keep a Changelog form.

use std::collections::BTreeMap;

use askama::Template;
use indexmap::IndexSet;

use super::contents::Contents;
use super::groups::EntryGroup;
use super::markdown::{code_list, prose};
use super::output::fill;
use super::wording;
use crate::base::error::Result;
use crate::base::text::printable;
use crate::diff::Edit;
use crate::gate::ack;
use crate::model::topic::{Category, Topic};

const LISTED_REWORDINGS: usize = 30;
const LISTED_SNAPSHOTS: usize = 9;

#[derive(Template)]
#[template(path = "changelog.md", escape = "none")]
struct Changelog {
    heading: String,
    bump: Option<&'static str>,
    sections: Vec<(&'static str, Vec<String>)>,
}

/// In the order in which they are printed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Removed,
    Changed,
    Deprecated,
    Added,
}

impl Heading {
    fn of(group: &EntryGroup<'_>) -> Self {
        let change = group.change();
        match group.topic() {
            Topic::Category(Category::AliasRemoved) => Self::Removed,
            _ if change.is_departure() && change.renamed_to().is_none() => Self::Removed,
            _ if matches!(change.edit, Edit::Added) => Self::Added,
            Topic::Category(Category::FieldAdded) if !change.is_breaking() => Self::Added,
            Topic::Category(Category::Deprecated) if change.deprecation.after.is_some() => {
                Self::Deprecated
            }
            _ => Self::Changed,
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Removed => "Removed",
            Self::Changed => "Changed",
            Self::Deprecated => "Deprecated",
            Self::Added => "Added",
        }
    }
}

pub fn changelog(contents: &Contents<'_>, heading: Option<&str>) -> Result<String> {
    let mut groups: Vec<&EntryGroup<'_>> = contents.sections().all().collect();
    groups.sort_by_cached_key(|group| (!group.is_breaking(), group.rank()));

    let has_several_servers = contents.verdict.snapshots.len() > 1;
    let mut sections = BTreeMap::<Heading, Vec<String>>::new();
    let mut reworded = IndexSet::new();
    for group in groups {
        // Whatever someone gave a reason for is worth a line of its own.
        let is_minor = group.first().standing.reason().is_none();
        if (is_minor && group.change().is_caution()) || group.change().is_dropped_check() {
            continue;
        }
        if is_minor && group.topic() == Topic::Category(Category::DescriptionChanged) {
            reworded.extend(group.entries().map(|entry| &entry.change.item));
        } else {
            sections
                .entry(Heading::of(group))
                .or_default()
                .push(line(group, has_several_servers));
        }
    }
    if !reworded.is_empty() {
        reworded.sort();
        let names = code_list(reworded.iter().map(|item| &item.name), LISTED_REWORDINGS);
        sections
            .entry(Heading::Changed)
            .or_default()
            .push(format!("Descriptions or metadata of {names}."));
    }
    fill(&Changelog {
        heading: printable(
            heading
                .unwrap_or("[Unreleased]")
                .trim_start_matches('#')
                .trim(),
        ),
        bump: (!contents.verdict.has_only_vendors).then(|| contents.bump.name()),
        sections: sections
            .into_iter()
            .map(|(heading, lines)| (heading.title(), lines))
            .collect(),
    })
}

fn line(group: &EntryGroup<'_>, names_snapshot: bool) -> String {
    let mut line = String::from(if group.is_breaking() {
        "**Breaking:** "
    } else {
        ""
    });
    line += group.label();
    line += &code_list(group.subjects(), usize::MAX);
    if names_snapshot {
        line += &format!(" in {}", code_list(group.snapshots(), LISTED_SNAPSHOTS));
    }
    line += &format!(": {}.", prose(group.description()));
    if let Some(advice) = group.advice()
        && !wording::needs_review(group.change())
    {
        line += &format!("\n  - Migration: {}", prose(advice));
    }
    if let Some(reason) = group.first().standing.reason() {
        line += &format!("\n  - Reason: {}", prose(ack::reason_sentence(reason)));
    }
    line
}

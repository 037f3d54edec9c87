//! The same change or finding in many tools is shown once.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

use crate::base::text::{brief, capitalized, clip, counted, quoted};
use crate::diff::{Category, Change, Side};
use crate::gate::{Report, Status};
use crate::lint::Finding;

/// From this many fields on, the same edit to each is one row, as when a generator stops writing null.
const MANY_FIELDS: usize = 5;

/// Never empty.
pub struct Group<'r, T>(pub Vec<&'r T>);

impl<'r, T> Group<'r, T> {
    pub fn first(&self) -> &'r T {
        self.0[0]
    }
}

pub fn by<'r, T, K: Hash + Eq>(items: impl IntoIterator<Item = &'r T>, key: impl Fn(&'r T) -> K) -> Vec<Group<'r, T>> {
    let mut groups: IndexMap<K, Vec<&T>> = IndexMap::new();
    items.into_iter().for_each(|item| groups.entry(key(item)).or_default().push(item));
    groups.into_values().map(Group).collect()
}

pub fn changes<'r>(changes: impl IntoIterator<Item = &'r Change>) -> Vec<Group<'r, Change>> {
    by(changes, |it| {
        (it.change_type, &it.description, &it.snapshot, &it.detail.acknowledgment_reason, it.detail.unstable)
    })
}

/// [`changes`], with the same edit to many fields as one row too.
pub fn condensed<'r>(all: impl IntoIterator<Item = &'r Change>) -> Vec<Group<'r, Change>> {
    let rows = changes(all);
    let edit = |row: &Group<'r, Change>| {
        let it = row.first();
        let is_about_values = matches!(it.category, Category::TypeChanged | Category::ConstraintChanged);
        let text = if is_about_values { for_each_field(it, &it.description) } else { it.description.clone() };
        (it.change_type, text, &it.snapshot, &it.detail.acknowledgment_reason, it.detail.unstable)
    };
    let merge = |Group(alike): Group<'_, Group<'r, Change>>| -> Vec<Group<'r, Change>> {
        let rows_per_group = if alike.len() >= MANY_FIELDS { alike.len() } else { 1 };
        alike.chunks(rows_per_group).map(|rows| Group(rows.iter().flat_map(|row| &row.0).copied().collect())).collect()
    };
    by(&rows, edit).into_iter().flat_map(merge).collect()
}

/// A sentence about a change's field, as one about several.
fn for_each_field(change: &Change, sentence: &str) -> String {
    let Some(field) = change.detail.field.as_deref().map(quoted) else { return sentence.to_owned() };
    let general = match sentence.split_once(&format!("field {field}")) {
        Some((before, after)) => {
            format!("{}each result field{after}", before.trim_end_matches("result ").trim_end_matches("Result "))
        }
        None => sentence.replacen(&field, "each argument", 1),
    };
    capitalized(&general)
}

pub fn findings<'r>(findings: impl IntoIterator<Item = &'r Finding>) -> Vec<Group<'r, Finding>> {
    by(findings, |it| (it.level, it.rule, &it.message))
}

impl<'r> Group<'r, Change> {
    pub fn tools(&self) -> IndexSet<&'r str> {
        self.0.iter().map(|change| change.tool_name.as_str()).collect()
    }

    fn has_many_fields(&self) -> bool {
        self.0.iter().any(|change| change.description != self.first().description)
    }

    /// The tools, or for an edit to many fields, each as `tool.field`.
    pub fn subjects(&self) -> IndexSet<String> {
        let has_many_fields = self.has_many_fields();
        let subject = |change: &&Change| match change.detail.field.as_ref().filter(|_| has_many_fields) {
            Some(field) => format!("{}.{field}", change.tool_name),
            None => change.tool_name.clone(),
        };
        self.0.iter().map(subject).collect()
    }

    fn about_all(&self, sentence: &str) -> String {
        if self.has_many_fields() { for_each_field(self.first(), sentence) } else { sentence.to_owned() }
    }

    pub fn description(&self) -> String {
        self.about_all(&self.first().description)
    }

    /// What was written before and after, where that is the same for every tool and says something.
    pub fn before_and_after(&self) -> Option<[Option<&'r str>; 2]> {
        let of = |change: &'r Change| [&change.detail.before, &change.detail.after].map(Option::as_deref);
        Some(of(self.first())).filter(|first| {
            first[0] != first[1] && (self.first().is_breaking() || self.0.iter().all(|it| of(it) == *first))
        })
    }

    /// The advice, as a sentence.
    pub fn advice(&self) -> Option<String> {
        self.first().migration.as_ref().map(|migration| self.about_all(&migration.suggestion) + ".")
    }

    /// A call that now fails, or a result that is now possible.
    pub fn example(&self, limit: usize) -> Option<(Side, String)> {
        let (change, witness) = self.0.iter().find_map(|change| Some((change, change.witness.as_ref()?)))?;
        let value = brief(&witness.value, limit);
        Some((
            witness.side,
            if witness.side == Side::Input { format!("{}({value})", clip(&change.tool_name, 130)) } else { value },
        ))
    }
}

impl<'r> Group<'r, Finding> {
    pub fn tools(&self) -> IndexSet<&'r str> {
        self.0.iter().map(|finding| finding.tool_name.as_str()).filter(|name| !name.is_empty()).collect()
    }
}

/// A sentence about each snapshot: its size, its cost, and anything unusual.
pub fn snapshot_notes(report: &Report) -> impl Iterator<Item = (&str, String)> {
    report.snapshots.iter().map(|snapshot| {
        let tokens = &snapshot.tokens;
        let growth = tokens
            .base
            .map(|base| format!(" ({:+})", tokens.head as i64 - base as i64))
            .filter(|_| tokens.base != Some(tokens.head));
        let budget = tokens
            .budget
            .map(|budget| format!(", {} the budget of {budget}", if tokens.head > budget { "over" } else { "within" }));
        let status = match (snapshot.status, &snapshot.moved_from) {
            (Status::FirstBaseline, _) => "first baseline, ".to_owned(),
            (Status::Removed, _) => "deleted, ".to_owned(),
            (_, Some(origin)) => format!("moved from {}, ", crate::base::text::quoted(origin)),
            _ => String::new(),
        };
        let (tools, cost) = (counted(snapshot.tools, "tool"), counted(tokens.head, "token"));
        (
            snapshot.name.as_str(),
            format!("{status}{tools}, {cost}{}{}", growth.unwrap_or_default(), budget.unwrap_or_default()),
        )
    })
}

//! One edit is shown once, across tools, fields and the variants of a server.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::wording::{self, About, Example};
use crate::base::before_after::BeforeAfter;
use crate::base::ordered::grouped;
use crate::base::sentence::{Sentence, sentence};
use crate::base::text::{brief, clip};
use crate::diff::{Change, ChangeType};
use crate::gate::{Affected, Entry, Standing, ack};
use crate::model::deprecation::Deprecation;
use crate::model::item::Kind;
use crate::model::topic::{Category, Topic};
use crate::schema::{Doubt, Effect, Flow, Proof, SchemaEdit, Step, VariantLabel, Written};

/// From this many fields on, the same edit to each is one group, as when a generator stops
/// writing null.
const MANY_FIELDS: usize = 5;
/// Among how many witnesses the shortest is shown.
const EXAMPLES_TRIED: usize = 20;
const MAX_LINES: usize = 3;
const MAX_LINE_CHARS: usize = 300;

/// Entries that one sentence describes. There is at least one.
pub struct EntryGroup<'v> {
    entries: Vec<&'v Entry>,
    about: About,
}

/// All that is said about an entry, apart from its item and its field.
#[derive(PartialEq, Eq, Hash)]
struct Statement<'v> {
    kind: Kind,
    topic: Topic,
    change_type: Option<ChangeType>,
    standing: &'v Standing,
    doubt: Option<&'v Doubt>,
    deprecation: &'v BeforeAfter<Option<Deprecation>>,
    edit: StatedEdit<'v>,
}

#[derive(PartialEq, Eq, Hash)]
enum StatedEdit<'v> {
    ToItem(Sentence),
    InSchema {
        flow: Option<Flow>,
        edit: &'v SchemaEdit,
        variant: &'v Option<VariantLabel>,
        is_written: BeforeAfter<bool>,
        /// `None` where the sentence does not tell it.
        written: Option<&'v BeforeAfter<Option<Written>>>,
    },
}

impl<'v> Statement<'v> {
    fn of(entry: &'v Entry) -> Self {
        let change = &entry.change;
        Self {
            kind: change.item.kind,
            topic: change.topic(),
            change_type: change.change_type(),
            standing: &entry.standing,
            doubt: match &change.effect {
                Effect::Breaking(Proof::Unproven(doubt)) => Some(doubt),
                _ => None,
            },
            deprecation: &change.deprecation,
            edit: StatedEdit::of(change),
        }
    }
}

impl<'v> StatedEdit<'v> {
    fn of(change: &'v Change) -> Self {
        let Some(difference) = change.difference() else {
            return Self::ToItem(wording::edit(change, About::One));
        };
        let is_written = difference.written.as_ref().map(Option::is_some);
        let (is_written, written) = match difference.edit {
            SchemaEdit::FieldAdded { .. } | SchemaEdit::FieldRemoved => {
                (BeforeAfter::default(), None)
            }
            SchemaEdit::Prose(_) => (is_written, None),
            _ => (is_written, Some(&difference.written)),
        };
        Self::InSchema {
            flow: change.flow(),
            edit: &difference.edit,
            variant: &difference.variant,
            is_written,
            written,
        }
    }
}

/// The groups that fail the most recorded calls come first. The rest are in the order of items.
pub fn by_edit<'v>(entries: Vec<&'v Entry>) -> Vec<EntryGroup<'v>> {
    let mut groups = Vec::new();
    for alike in grouped(entries, |entry| Statement::of(entry)).into_values() {
        // Items share a group only if the edit is in the same snapshots for each.
        let by_place = grouped(alike, |entry| (&entry.change.item, entry.change.route()));
        let snapshots = |entries: &Vec<&'v Entry>| {
            entries
                .iter()
                .map(|entry| &entry.snapshot)
                .collect::<Vec<_>>()
        };
        for places in grouped(by_place.into_values(), snapshots).into_values() {
            groups.extend(by_field(places.concat()));
        }
    }
    groups.sort_by_cached_key(EntryGroup::rank);
    groups
}

fn by_field(entries: Vec<&Entry>) -> Vec<EntryGroup<'_>> {
    let fields = grouped(entries.iter().copied(), |entry| entry.change.route());
    let are_all_fields = fields.keys().all(|route| !route.is_empty());
    if fields.len() >= MANY_FIELDS && are_all_fields && is_alike_in_any_field(&entries[0].change) {
        return vec![EntryGroup {
            entries,
            about: About::EachField,
        }];
    }
    let mut groups = Vec::new();
    for entries in fields.into_values() {
        let item = &entries[0].change.item;
        let is_one_item = entries.iter().all(|entry| entry.change.item == *item);
        groups.push(EntryGroup {
            entries,
            about: if is_one_item {
                About::One
            } else {
                About::EachItem
            },
        });
    }
    groups
}

/// Whether one sentence for many fields loses nothing that a reader wants.
fn is_alike_in_any_field(change: &Change) -> bool {
    if let Some(difference) = change.difference()
        && let SchemaEdit::Prose(keywords) = &difference.edit
    {
        return keywords == &["title"] || difference.written.both().any(Option::is_none);
    }
    matches!(
        change.topic(),
        Topic::Category(
            Category::TypeChanged | Category::ConstraintChanged | Category::DefaultChanged
        ) | Topic::Caution(_)
    )
}

impl<'v> EntryGroup<'v> {
    /// What the entries share can be read from any one of them.
    pub fn first(&self) -> &'v Entry {
        self.entries[0]
    }

    pub fn change(&self) -> &'v Change {
        &self.first().change
    }

    pub fn topic(&self) -> Topic {
        self.change().topic()
    }

    pub fn is_breaking(&self) -> bool {
        self.change().is_breaking()
    }

    pub fn entries(&self) -> impl Iterator<Item = &'v Entry> {
        self.entries.iter().copied()
    }

    /// Its place in a list of groups.
    pub fn rank(&self) -> impl Ord + use<> {
        let failed_calls = self.affected().map_or(0, |affected| affected.count);
        (Reverse(failed_calls), self.change().item.clone())
    }

    pub fn snapshots(&self) -> IndexSet<&'v str> {
        self.entries()
            .map(|entry| entry.snapshot.as_str())
            .collect()
    }

    /// The items, or for an edit to many fields, each as `tool.field`.
    pub fn subjects(&self) -> IndexSet<String> {
        let behaviours = self.entries().filter_map(|entry| entry.change.behaviour());
        let further = behaviours.flat_map(|behaviour| behaviour.also.clone());
        self.entries()
            .map(|entry| self.subject_of(entry))
            .chain(further)
            .collect()
    }

    fn subject_of(&self, entry: &Entry) -> String {
        let change = &entry.change;
        let mut subject = if change.is_unreadable_baseline() {
            entry.snapshot.clone()
        } else {
            change.item.name.to_string()
        };
        if self.about == About::EachField
            && let Some(field) = Step::dotted(change.route())
        {
            subject += &format!(".{field}");
        }
        if let Some(file) = &change.variant {
            subject += &format!(" ({file})");
        }
        subject
    }

    /// A word before the names, where the sentence would not say what they are.
    pub fn label(&self) -> &'static str {
        let change = self.change();
        if change.item.kind == Kind::Prompt && change.difference().is_some() {
            "prompt "
        } else {
            ""
        }
    }

    pub fn description(&self) -> Sentence {
        wording::description(self.change(), self.about)
    }

    pub fn advice(&self) -> Option<Sentence> {
        wording::advice(self.first(), self.about).map(|advice| sentence![advice, "."])
    }

    /// What was written, where that says more than the sentence and is the same for all entries.
    pub fn transition(&self) -> Option<BeforeAfter<Option<String>>> {
        let first = wording::transition(self.change());
        if !first.adds_to_sentence || !first.texts.differ() {
            return None;
        }
        let is_shared = self
            .entries()
            .all(|entry| wording::transition(&entry.change).texts == first.texts);
        is_shared.then_some(first.texts)
    }

    /// Where the entries have descriptions of their own: each one's subject, with its changed words.
    pub fn rewordings(&self) -> impl Iterator<Item = (String, BeforeAfter<Option<String>>)> {
        let is_description = |entry: &&Entry| {
            entry.change.is_rewording()
                && entry
                    .change
                    .keys()
                    .last()
                    .is_some_and(|key| key == "description")
        };
        let are_apart =
            self.entries.len() > 1 && is_description(&self.first()) && self.transition().is_none();
        let entries = self
            .entries()
            .filter(move |_| are_apart)
            .filter(is_description);
        entries.map(|entry| {
            (
                self.subject_of(entry),
                wording::transition(&entry.change).texts,
            )
        })
    }

    /// For what a rehearsal found: the call, and what each side did with it.
    pub fn rehearsed_lines(&self) -> Vec<(&'static str, String)> {
        let Some(behaviour) = self.change().behaviour() else {
            return Vec::new();
        };
        let mut lines = Vec::new();
        if let Some(arguments) = &behaviour.call {
            lines.push((
                "call",
                format!("{}({})", behaviour.tool, brief(arguments, MAX_LINE_CHARS)),
            ));
        }
        for (label, evidence) in [
            ("before", &behaviour.evidence.before),
            ("now", &behaviour.evidence.after),
        ] {
            lines.extend(
                evidence
                    .iter()
                    .take(MAX_LINES)
                    .map(|line| (label, clip(line, MAX_LINE_CHARS).into_owned())),
            );
        }
        lines
    }

    pub fn example(&self, limit: usize) -> Option<Example<'v>> {
        let examples = self
            .entries()
            .filter_map(|entry| wording::example(&entry.change, limit));
        examples
            .take(EXAMPLES_TRIED)
            .min_by_key(|example| example.text.len())
    }

    /// Summed over its tools. The variants of a server get the same calls, so each tool counts once.
    pub fn affected(&self) -> Option<Affected> {
        let counted = self
            .entries()
            .filter_map(|entry| Some((&entry.change.item, entry.affected.as_ref()?)));
        let mut total = None::<Affected>;
        for counts in grouped(counted, |(item, _)| *item).into_values() {
            let (_, most) = counts
                .into_iter()
                .max_by_key(|(_, affected)| affected.count)?;
            let total = total.get_or_insert_default();
            total.count += most.count;
            total.of += most.of;
            total.first = total.first.take().or(most.first.clone());
        }
        total
    }

    /// The acknowledgment's reason, or else why none is needed.
    pub fn why_it_passes(&self) -> Option<Sentence> {
        match &self.first().standing {
            Standing::Acknowledged { reason, .. } => Some(ack::reason_sentence(reason)),
            Standing::Allowed(excuse) => Some(wording::excuse(*excuse).into()),
            Standing::Open | Standing::Caution | Standing::Plain => None,
        }
    }
}

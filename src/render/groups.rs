//! One edit is shown once, across tools, fields and the variants of a server.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::field_wording::Subject;
use super::wording::{self, Example};
use crate::base::ordered::grouped;
use crate::diff::{Change, Edit};
use crate::gate::{Affected, Entry, Excuse, substance};
use crate::lint::Finding;
use crate::model::item::Kind;
use crate::model::topic::{Category, Topic};
use crate::schema::{self, Effect, Proof, Step};

/// From this many fields on, the same edit to each is one entry, as when a generator stops writing null.
const MANY_FIELDS: usize = 5;

/// Never empty.
pub struct Group<'r> {
    pub entries: Vec<&'r Entry>,
    about: Subject,
}

/// All that a sentence says about a change, apart from its item and its field.
fn edit(change: &Change) -> impl std::hash::Hash + Eq + '_ {
    let detail = match &change.edit {
        Edit::Removed { heir } => json!(heir),
        Edit::Prose { keys, values } => json!([keys, values.each_ref().map(Option::is_some)]),
        Edit::Schema(_, it) if matches!(it.edit, schema::SchemaEdit::Prose(_)) => {
            json!(it.written.each_ref().map(Option::is_some))
        }
        Edit::RejectedCall { file, line } => json!([file, line]),
        Edit::BaselineUnreadable(error) => error.to_string().into(),
        Edit::MimeType(texts) => json!(texts),
        Edit::TaskSupport(texts) => json!(texts),
        Edit::UiAddress(values) => json!(values),
        Edit::Wiped { count, of, .. } => json!([substance(change), count, of]),
        Edit::Schema(..) => Value::Null,
        _ => json!([change.keys(), substance(change)]),
    };
    let difference = change.difference().map(|(flow, it)| {
        // The sentence about a field that came or went does not tell its schema, and those about lists only what changed.
        let is_told = !matches!(
            it.edit,
            schema::SchemaEdit::FieldAdded { .. }
                | schema::SchemaEdit::FieldRemoved
                | schema::SchemaEdit::Prose(_)
        );
        (flow, &it.edit, &it.variant, is_told.then_some(&it.written))
    });
    let doubt = if let Effect::Breaking(Proof::Unproven(doubt)) = &change.effect {
        Some(doubt)
    } else {
        None
    };
    (
        change.item.kind,
        change.topic(),
        change.change_type(),
        difference,
        detail,
        doubt,
        &change.deprecations,
        change.notice,
    )
}

/// Whether one sentence for many fields loses nothing that a reader wants.
fn is_alike_in_any_field(change: &Change) -> bool {
    use Category::{ConstraintChanged, DefaultChanged, TypeChanged};
    match change.difference().map(|(_, it)| (&it.edit, &it.written)) {
        Some((schema::SchemaEdit::Prose(keywords), written)) => {
            keywords == &["title"] || written.contains(&None)
        }
        _ => matches!(
            change.topic(),
            Topic::Category(TypeChanged | ConstraintChanged | DefaultChanged) | Topic::Caution(_)
        ),
    }
}

pub fn by_edit<'r>(entries: impl IntoIterator<Item = &'r Entry>) -> Vec<Group<'r>> {
    let mut groups = Vec::new();
    for alike in grouped(entries, |it| (edit(&it.change), &it.reason, it.excuse)).into_values() {
        // Items share an entry if the edit is in the same snapshots for each.
        let places = grouped(alike, |it| (&it.change.item, it.change.route())).into_values();
        for places in grouped(places, |all| {
            all.iter().map(|it| &it.snapshot).collect::<Vec<_>>()
        })
        .into_values()
        {
            let by_field = grouped(places.concat(), |it| it.change.route());
            if is_alike_in_any_field(&places[0][0].change)
                && by_field.len() >= MANY_FIELDS
                && !by_field.contains_key(&[][..])
            {
                groups.push(Group {
                    entries: places.concat(),
                    about: Subject::EachField,
                });
            } else {
                groups.extend(by_field.into_values().map(|entries| {
                    let is_one = entries
                        .iter()
                        .all(|it| it.change.item == entries[0].change.item);
                    Group {
                        entries,
                        about: if is_one {
                            Subject::One
                        } else {
                            Subject::EachItem
                        },
                    }
                }));
            }
        }
    }
    groups.sort_by_cached_key(|group| {
        (
            std::cmp::Reverse(group.affected().map_or(0, |it| it.count)),
            group.first().change.item.clone(),
        )
    });
    groups
}

pub fn by_message<'r>(findings: impl IntoIterator<Item = &'r Finding>) -> Vec<Vec<&'r Finding>> {
    grouped(findings, |it| (it.level, it.rule.id, &it.message))
        .into_values()
        .collect()
}

pub fn item_names<'r>(findings: &[&'r Finding]) -> IndexSet<&'r str> {
    findings
        .iter()
        .map(|finding| finding.item_name())
        .filter(|name| !name.is_empty())
        .collect()
}

impl<'r> Group<'r> {
    pub fn first(&self) -> &'r Entry {
        self.entries[0]
    }

    pub fn snapshots(&self) -> IndexSet<&'r str> {
        self.entries
            .iter()
            .map(|entry| entry.snapshot.as_str())
            .collect()
    }

    /// The items, or for an edit to many fields, each as `tool.field`.
    pub fn subjects(&self) -> IndexSet<String> {
        let subject = |Entry {
                           change, snapshot, ..
                       }: &&Entry| {
            let name = if matches!(change.edit, Edit::BaselineUnreadable(_)) {
                snapshot
            } else {
                &*change.item.name
            };
            let field = Step::dotted(change.route())
                .filter(|_| self.about == Subject::EachField)
                .map(|it| format!(".{it}"));
            let variant = change.variant.as_ref().map(|file| format!(" ({file})"));
            format!(
                "{name}{}{}",
                field.unwrap_or_default(),
                variant.unwrap_or_default()
            )
        };
        self.entries.iter().map(subject).collect()
    }

    /// A word before the names, where the sentence would not say what they are.
    pub fn label(&self) -> &'static str {
        let change = &self.first().change;
        if change.item.kind == Kind::Prompt && change.difference().is_some() {
            "prompt "
        } else {
            ""
        }
    }

    pub fn description(&self) -> String {
        wording::description(&self.first().change, self.about)
    }

    pub fn advice(&self) -> Option<String> {
        wording::advice(&self.first().change, self.about).map(|advice| advice + ".")
    }

    /// What was written before and after, where that says more than the sentence and is the same for all.
    pub fn transition(&self) -> Option<[Option<String>; 2]> {
        let (texts, says_more) = wording::transition(&self.first().change);
        let is_shared = || {
            self.entries
                .iter()
                .all(|it| wording::transition(&it.change).0 == texts)
        };
        (says_more && texts[0] != texts[1] && is_shared()).then_some(texts)
    }

    /// The shortest of the first few.
    pub fn example(&self, limit: usize) -> Option<Example> {
        self.entries
            .iter()
            .filter_map(|it| wording::example(&it.change, limit))
            .take(20)
            .min_by_key(|it| it.text.len())
    }

    /// Summed over its tools. The variants of a server get the same calls, so each tool counts once.
    pub fn affected(&self) -> Option<Affected> {
        let tools = grouped(
            self.entries.iter().filter(|it| it.affected.is_some()),
            |it| &it.change.item,
        );
        let each = tools.into_values().filter_map(|all| {
            all.iter()
                .filter_map(|it| it.affected)
                .max_by_key(|it| it.count)
        });
        each.reduce(|a, b| Affected {
            count: a.count + b.count,
            of: a.of + b.of,
            first: a.first.or(b.first),
        })
    }

    /// The acknowledgment's reason, or else why none is needed.
    pub fn excuse(&self) -> Option<String> {
        self.first()
            .reason
            .clone()
            .or_else(|| self.first().excuse.map(excuse))
    }
}

pub fn excuse(excuse: Excuse) -> String {
    match excuse {
        Excuse::Unstable => "It is marked as unstable".to_owned(),
        Excuse::Level => "The configuration lets this category pass".to_owned(),
        Excuse::Sunset(Some(date)) => format!("Its sunset was on {date}"),
        Excuse::Sunset(None) => "It was deprecated first".to_owned(),
    }
}

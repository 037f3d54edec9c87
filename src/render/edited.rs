//! Takes what a user of the library did to the public fields of a result back into its verdict,
//! so that every format shows it.

use std::sync::Arc;

use super::contents::Contents;
use super::groups::Rewording;
use super::views::{Caution, Change, Finding, Witness};
use super::wording::{self, About};
use crate::base::document::Place;
use crate::base::sentence::Sentence;
use crate::diff::ChangeType;
use crate::gate::{Entry, Standing, Verdict};
use crate::lint::{self, Age, Site};
use crate::model::item::{ItemId, Kind};
use crate::model::topic::Topic;
use crate::schema::{Effect, Proof};

pub struct EditedVerdict {
    verdict: Verdict,
    /// One for each entry. `None` where its words are still ours.
    rewordings: Vec<Option<Rewording>>,
}

/// The public fields that a change and a caution share.
struct PublicFields<'p> {
    item: ItemId,
    snapshot: Option<&'p String>,
    effect: Effect,
    acknowledged: Option<bool>,
    topic: Topic,
    description: &'p str,
    advice: Option<&'p str>,
}

impl EditedVerdict {
    pub fn new(
        original: &Verdict,
        changes: &[Change],
        cautions: &[Caution],
        findings: &[Finding],
    ) -> Self {
        let verdict = Verdict {
            entries: Vec::new(),
            findings: findings.iter().map(edited_finding).collect(),
            ..original.clone()
        };
        let mut edited = Self {
            verdict,
            rewordings: Vec::new(),
        };
        for change in changes {
            edited.add(&change.source.entry, &fields_of_change(change));
        }
        for caution in cautions {
            edited.add(&caution.source.entry, &fields_of_caution(caution));
        }
        edited
    }

    fn add(&mut self, original: &Entry, fields: &PublicFields<'_>) {
        let mut entry = original.clone();
        entry.change.item = fields.item.clone();
        entry.change.effect = fields.effect.clone();
        if let Some(snapshot) = fields.snapshot {
            entry.snapshot.clone_from(snapshot);
        }
        if entry.change.change_type() != original.change.change_type() {
            entry.standing = Standing::of(&entry.change);
        }
        let excuse = entry.standing.excuse();
        match (fields.acknowledged, entry.standing.reason()) {
            (Some(true), None) if entry.standing.is_gated() => {
                entry.standing = Standing::Acknowledged {
                    reason: "No reason was given".into(),
                    excuse,
                };
            }
            (Some(false) | None, Some(_)) => {
                entry.standing = excuse.map_or(Standing::Open, Standing::Allowed)
            }
            _ => {}
        }
        self.rewordings.push(rewording(&entry, fields));
        self.verdict.entries.push(Arc::new(entry));
    }

    pub fn contents(&self) -> Contents<'_> {
        let mut contents = Contents::of(&self.verdict);
        for (row, rewording) in contents.rows.iter_mut().zip(&self.rewordings) {
            row.rewording = rewording.as_ref();
        }
        contents
    }
}

fn fields_of_change(change: &Change) -> PublicFields<'_> {
    let effect = match (change.change_type, witness_value(&change.witness)) {
        (ChangeType::Patch, _) => Effect::Cosmetic,
        (ChangeType::NonBreaking, _) => Effect::Compatible,
        (ChangeType::Breaking, Some(value)) => Effect::Breaking(Proof::Witness(value)),
        (ChangeType::Breaking, None) => match &change.source.entry.change.effect {
            unproven @ Effect::Breaking(Proof::Unproven(_)) => unproven.clone(),
            _ => Effect::Breaking(Proof::Rule),
        },
    };
    PublicFields {
        item: ItemId::new(change.kind, &change.tool_name),
        snapshot: change.snapshot.as_ref(),
        effect,
        acknowledged: change.acknowledged,
        topic: Topic::Category(change.category),
        description: &change.description,
        advice: change
            .migration
            .as_ref()
            .map(|migration| migration.suggestion.as_str()),
    }
}

fn fields_of_caution(caution: &Caution) -> PublicFields<'_> {
    let topic = Topic::all().find(|topic| topic.name() == caution.name);
    PublicFields {
        item: ItemId::new(caution.kind, &caution.tool_name),
        snapshot: caution.snapshot.as_ref(),
        effect: Effect::Caution(witness_value(&caution.witness)),
        acknowledged: caution.acknowledged,
        topic: topic.unwrap_or(caution.source.entry.change.topic()),
        description: &caution.description,
        advice: caution.advice.as_deref(),
    }
}

fn witness_value(witness: &Option<Witness>) -> Option<serde_json::Value> {
    witness.as_ref().map(|witness| witness.value.clone())
}

/// `None` if the fields say what we would.
fn rewording(entry: &Entry, fields: &PublicFields<'_>) -> Option<Rewording> {
    let change = &entry.change;
    let ours = Rewording {
        topic: change.topic(),
        description: wording::description(change, About::One),
        advice: wording::migration(change),
    };
    let theirs = Rewording {
        topic: fields.topic,
        description: kept_or_replaced(&ours.description, fields.description),
        advice: fields
            .advice
            .map(|text| kept_or_replaced(&ours.advice.clone().unwrap_or_default(), text)),
    };
    if theirs == ours { None } else { Some(theirs) }
}

/// Our sentence knows which of its words are names, so it stays while its text does.
fn kept_or_replaced(ours: &Sentence, text: &str) -> Sentence {
    if ours.to_string() == text {
        ours.clone()
    } else {
        text.into()
    }
}

fn edited_finding(view: &Finding) -> Arc<lint::Finding> {
    let mut finding = lint::Finding::clone(&view.source);
    finding.rule.id = view.rule;
    finding.rule.name = view.name;
    finding.level = view.level;
    finding.message = kept_or_replaced(&finding.message, &view.message);
    finding.help = kept_or_replaced(&finding.help, &view.help);
    finding.age = match view.is_new {
        None => Age::Unknown,
        Some(true) => Age::New,
        Some(false) => Age::Old,
    };
    if view.tool_name != finding.item_name() {
        let kind = finding.item.as_ref().map_or(Kind::Tool, |item| item.kind);
        finding.item = Some(ItemId::new(kind, &view.tool_name));
    }
    let place = Place::new(&view.file, view.line);
    if place != finding.place() {
        finding.site = Site::Line(place);
    }
    Arc::new(finding)
}

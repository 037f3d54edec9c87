//! Changes and findings as library users and JSON readers see them.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::{groups, wording};
use crate::base::json;
use crate::diff::{ChangeType, Edit};
use crate::gate::{Entry, Excuse};
use crate::lint;
use crate::model::config::Level;
use crate::model::item::Kind;
use crate::model::topic::{Category, Topic};
use crate::schema::{Effect, Flow, Proof, Step};

/// How much attention a change deserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A patch, or a new item.
    Low,
    /// A compatible change to an existing item.
    Medium,
    /// A break.
    High,
}

/// Why a change counts as breaking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// A validator accepts [`Change::witness`] on one side and rejects it on the other.
    Witness,
    /// It breaks by a documented rule, and no value shows it.
    Rule,
    /// Compatibility could be neither proved nor refuted.
    Unproven,
}

/// Which of a tool's schemas is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The arguments.
    Input,
    /// The structured result.
    Output,
}

/// A call that now fails, or a result that old consumers reject.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Witness {
    /// Whether `value` is a call or a result.
    pub side: Side,
    /// The whole argument object, the whole result, or a URI.
    pub value: Value,
    /// Into `value`, at the part that fails or is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pointer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<Value>,
}

/// What callers should do about a break.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Migration {
    /// The advice, as a sentence.
    pub suggestion: String,
    /// Whether replacing a name is all it takes.
    pub automated: bool,
}

/// One edit to one tool, prompt or resource, or to the server itself.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// What it means for callers.
    #[serde(rename = "type")]
    pub change_type: ChangeType,
    /// What kind of edit it is.
    pub category: Category,
    /// How much attention it deserves.
    pub severity: Severity,
    /// The item's name, URI or URI template before the change.
    pub tool_name: String,
    /// The dotted way from the item to the edit, with references followed.
    pub path: String,
    /// The edit, as a sentence.
    pub description: String,
    /// Present on every break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub migration: Option<Migration>,
    /// Present on every break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// Present when the evidence is [`Evidence::Witness`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// In a check, on every break: whether an acknowledgment covers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledged: Option<bool>,
    /// In a check: the snapshot that holds the item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    #[serde(flatten)]
    pub(super) detail: Detail,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Caution {
    name: &'static str,
    tool_name: String,
    path: String,
    description: String,
    advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Witness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acknowledged: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot: Option<String>,
    #[serde(flatten)]
    pub(super) detail: Detail,
}

/// The keys of the JSON report that are not part of the Rust API. They are worked out when they are written.
#[derive(Clone, Debug)]
pub(super) struct Detail {
    pub entry: Arc<Entry>,
    is_checked: bool,
}

impl Serialize for Detail {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Entry {
            change,
            reason,
            excuse,
            affected,
            ..
        } = &*self.entry;
        let ([before, after], _) = wording::transition(change);
        let location = self.is_checked.then(|| change.location()).flatten();
        let deprecation = change.deprecations.iter().flatten().next_back();
        let heir = if let Edit::Removed { heir } = &change.edit {
            heir.as_ref()
        } else {
            None
        };
        let keys = [
            ("kind", json!(change.item.kind)),
            ("variant", json!(change.variant)),
            ("field", json!(Step::dotted(change.route()))),
            ("renamedTo", json!(change.renamed_to())),
            ("before", json!(before)),
            ("after", json!(after)),
            (
                "successor",
                json!(heir.or(deprecation.and_then(|it| it.successor.as_ref()))),
            ),
            (
                "sunset",
                json!(
                    deprecation
                        .and_then(|it| it.date())
                        .map(|date| date.to_string())
                ),
            ),
            ("affectedCalls", json!(affected)),
            ("acknowledgmentReason", json!(reason)),
            (
                "unstable",
                json!((*excuse == Some(Excuse::Unstable)).then_some(true)),
            ),
            ("excuse", json!(excuse.map(groups::excuse))),
            ("file", json!(location.as_ref().map(|it| it.file()))),
            ("line", json!(location.as_ref().map(|it| it.line()))),
        ];
        serializer.collect_map(keys.into_iter().filter(|(_, value)| !value.is_null()))
    }
}

/// The changes and the cautions among `entries`. Only a check knows of snapshots and acknowledgments.
pub fn changes(entries: &[Arc<Entry>], is_checked: bool) -> (Vec<Change>, Vec<Caution>) {
    let (mut changes, mut cautions) = (Vec::new(), Vec::new());
    for entry in entries {
        let change = &entry.change;
        let tool_name = change.item.name.to_string();
        let path = [vec![tool_name.clone()], change.keys()].concat().join(".");
        let (description, witness) = (wording::describe(change), witness(entry));
        let acknowledged = (is_checked && entry.is_gated).then_some(entry.reason.is_some());
        let (snapshot, detail) = (
            is_checked.then(|| entry.snapshot.clone()),
            Detail {
                entry: entry.clone(),
                is_checked,
            },
        );
        let (Topic::Category(category), Some(change_type)) = (change.topic(), change.change_type())
        else {
            let (name, advice) = (change.topic().name(), wording::suggestion(change));
            cautions.push(Caution {
                name,
                tool_name,
                path,
                description,
                advice,
                witness,
                acknowledged,
                snapshot,
                detail,
            });
            continue;
        };
        let severity = match change_type {
            ChangeType::Breaking => Severity::High,
            ChangeType::NonBreaking if !matches!(change.edit, Edit::Added) => Severity::Medium,
            _ => Severity::Low,
        };
        let evidence = match &change.effect {
            Effect::Breaking(Proof::Witness(_)) => Some(Evidence::Witness),
            Effect::Breaking(Proof::Rule) => Some(Evidence::Rule),
            Effect::Breaking(Proof::Unproven(_)) => Some(Evidence::Unproven),
            _ => None,
        };
        let migration = wording::suggestion(change).map(|suggestion| Migration {
            suggestion,
            automated: change.renamed_to().is_some(),
        });
        changes.push(Change {
            change_type,
            category,
            severity,
            tool_name,
            path,
            description,
            migration,
            evidence,
            witness,
            acknowledged,
            snapshot,
            detail,
        });
    }
    (changes, cautions)
}

fn witness(Entry { change, .. }: &Entry) -> Option<Witness> {
    let value = change.witness()?.clone();
    let request = match change.item.kind {
        Kind::Prompt => Some(
            json!({"method": "prompts/get", "params": {"name": &*change.item.name, "arguments": value}}),
        ),
        Kind::ResourceTemplate => {
            Some(json!({"method": "resources/read", "params": {"uri": value}}))
        }
        _ => None,
    };
    let side = if change
        .difference()
        .is_some_and(|(flow, _)| flow == Flow::Output)
    {
        Side::Output
    } else {
        Side::Input
    };
    Some(Witness {
        side,
        value,
        pointer: wording::fault(change).map(|it| it.pointer),
        request,
    })
}

/// One place where a rule does not hold.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `C9` or `root-combinator`.
    pub rule: &'static str,
    /// The rule's readable name.
    pub name: &'static str,
    /// How serious it is.
    pub level: Level,
    /// Empty for a finding about all the tools together.
    pub tool_name: String,
    /// The dotted way from the item to the place.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// The file that it is in.
    pub file: String,
    /// The line in that file, counted from 1.
    pub line: usize,
    /// In a check: whether the change introduced it.
    #[serde(rename = "new", skip_serializing_if = "Option::is_none")]
    pub is_new: Option<bool>,
    group: &'static str,
    #[serde(skip)]
    pub(super) data: Arc<lint::Finding>,
}

pub fn findings(findings: &[Arc<lint::Finding>]) -> Vec<Finding> {
    let view = |finding: &Arc<lint::Finding>| Finding {
        rule: finding.rule.id,
        name: finding.rule.name,
        level: finding.level,
        tool_name: finding.item_name().to_owned(),
        path: [finding.item_name().to_owned()]
            .into_iter()
            .chain(json::segments(&finding.pointer))
            .collect::<Vec<_>>()
            .join("."),
        message: finding.message.clone(),
        help: finding.help.clone(),
        file: finding.file().to_owned(),
        line: finding.line(),
        is_new: finding.is_new,
        group: lint::Group::of(finding.rule).name(),
        data: finding.clone(),
    };
    findings.iter().map(view).collect()
}

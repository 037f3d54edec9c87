//! Changes and findings as library users and JSON readers see them.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::wording::{self, About};
use crate::base::json;
use crate::diff::{self, ChangeType, Edit};
use crate::gate::{Affected, Entry, Verdict};
use crate::lint::{self, Age};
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

/// A call that now fails, or a result that old consumers reject.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Witness {
    /// Whether `value` is a call or a result.
    pub side: Flow,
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
    /// Whether the item is a tool, a prompt, a resource, a template or the server.
    pub kind: Kind,
    #[serde(flatten)]
    source: Source,
}

/// An edit that the rules allow, and that has still broken real users.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Caution {
    /// Its name in acknowledgments and in the configuration, such as `closed_result`.
    pub name: &'static str,
    /// The item's name before the change.
    pub tool_name: String,
    /// The dotted way from the item to the edit, with references followed.
    pub path: String,
    /// The edit, as a sentence.
    pub description: String,
    /// Whom it hits, as a sentence.
    pub advice: Option<String>,
    /// A value that a validator now rejects, if one was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// In a check whose configuration makes it an error: whether an acknowledgment covers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledged: Option<bool>,
    /// In a check: the snapshot that holds the item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// Whether the item is a tool or the server.
    pub kind: Kind,
    #[serde(flatten)]
    source: Source,
}

/// The entry behind a change or a caution. It also supplies the keys that only JSON has.
#[derive(Clone, Debug)]
struct Source {
    entry: Arc<Entry>,
    /// Only a check knows of snapshots and acknowledgments.
    is_from_check: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonOnlyKeys<'e> {
    #[serde(skip_serializing_if = "Option::is_none")]
    variant: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_to: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    successor: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<&'e serde_json::Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    also: &'e [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    sunset: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    affected_calls: Option<&'e Affected>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acknowledgment_reason: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    excuse: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Entry {
            change,
            standing,
            affected,
            ..
        } = &*self.entry;
        let texts = wording::transition(change).texts;
        let location = if self.is_from_check {
            change.location()
        } else {
            None
        };
        let deprecation = change
            .deprecation
            .after
            .as_ref()
            .or(change.deprecation.before.as_ref());
        let successor = match &change.edit {
            Edit::Removed {
                successor: Some(successor),
            } => Some(successor.as_str()),
            _ => deprecation.and_then(|notice| notice.successor.as_deref()),
        };
        let keys = JsonOnlyKeys {
            variant: change.variant.as_deref(),
            field: Step::dotted(change.route()),
            renamed_to: change.renamed_to(),
            before: texts.before,
            after: texts.after,
            successor,
            call: change
                .behaviour()
                .and_then(|behaviour| behaviour.call.as_ref()),
            also: change.behaviour().map_or(&[], |behaviour| &behaviour.also),
            sunset: deprecation
                .and_then(|notice| notice.date())
                .map(|date| date.to_string()),
            affected_calls: affected.as_ref(),
            acknowledgment_reason: standing.reason(),
            excuse: standing.excuse().map(wording::excuse),
            file: location.as_ref().map(|location| location.file()),
            line: location.as_ref().map(|location| location.line()),
        };
        keys.serialize(serializer)
    }
}

impl Source {
    fn acknowledged(&self) -> Option<bool> {
        let standing = &self.entry.standing;
        (self.is_from_check && standing.is_gated()).then_some(standing.reason().is_some())
    }

    fn snapshot(&self) -> Option<String> {
        self.is_from_check.then(|| self.entry.snapshot.clone())
    }

    /// `None` for a caution.
    fn as_change(&self) -> Option<Change> {
        let change = &self.entry.change;
        let (Topic::Category(category), Some(change_type)) = (change.topic(), change.change_type())
        else {
            return None;
        };
        let severity = match change_type {
            ChangeType::Breaking => Severity::High,
            ChangeType::NonBreaking if !matches!(change.edit, Edit::Added) => Severity::Medium,
            ChangeType::NonBreaking | ChangeType::Patch => Severity::Low,
        };
        let evidence = match &change.effect {
            Effect::Breaking(Proof::Witness(_)) => Some(Evidence::Witness),
            Effect::Breaking(Proof::Rule) => Some(Evidence::Rule),
            Effect::Breaking(Proof::Unproven(_)) => Some(Evidence::Unproven),
            Effect::Cosmetic | Effect::Compatible | Effect::Caution(_) => None,
        };
        let migration = wording::migration(&self.entry).map(|advice| Migration {
            suggestion: advice.to_string(),
            automated: change.renamed_to().is_some(),
        });
        Some(Change {
            change_type,
            category,
            severity,
            tool_name: change.item.name.to_string(),
            path: change.path(),
            description: wording::description(change, About::One).to_string(),
            migration,
            evidence,
            witness: witness(change),
            acknowledged: self.acknowledged(),
            snapshot: self.snapshot(),
            kind: change.item.kind,
            source: self.clone(),
        })
    }

    fn as_caution(&self) -> Caution {
        let change = &self.entry.change;
        Caution {
            name: change.topic().name(),
            tool_name: change.item.name.to_string(),
            path: change.path(),
            description: wording::description(change, About::One).to_string(),
            advice: wording::migration(&self.entry).map(|advice| advice.to_string()),
            witness: witness(change),
            acknowledged: self.acknowledged(),
            snapshot: self.snapshot(),
            kind: change.item.kind,
            source: self.clone(),
        }
    }
}

pub fn changes_and_cautions(verdict: &Verdict) -> (Vec<Change>, Vec<Caution>) {
    let mut changes = Vec::new();
    let mut cautions = Vec::new();
    for entry in &verdict.entries {
        let source = Source {
            entry: entry.clone(),
            is_from_check: verdict.command.is_gate(),
        };
        match source.as_change() {
            Some(change) => changes.push(change),
            None => cautions.push(source.as_caution()),
        }
    }
    (changes, cautions)
}

fn witness(change: &diff::Change) -> Option<Witness> {
    let value = change.witness()?.clone();
    let request = match change.item.kind {
        Kind::Prompt => {
            let params = json!({"name": &*change.item.name, "arguments": value});
            Some(json!({"method": "prompts/get", "params": params}))
        }
        Kind::ResourceTemplate => {
            Some(json!({"method": "resources/read", "params": {"uri": value}}))
        }
        Kind::Tool | Kind::Resource | Kind::Server => None,
    };
    Some(Witness {
        side: change.flow().unwrap_or(Flow::Input),
        value,
        pointer: wording::failing_value(change).map(|failing| failing.pointer),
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<String>,
    #[serde(skip)]
    pub(super) source: Arc<lint::Finding>,
}

impl Finding {
    pub(super) fn of(finding: &Arc<lint::Finding>) -> Self {
        let mut path = vec![finding.item_name().to_owned()];
        path.extend(json::segments(&finding.pointer));
        let place = finding.place();
        Self {
            rule: finding.rule.id,
            name: finding.rule.name,
            level: finding.level,
            tool_name: finding.item_name().to_owned(),
            path: path.join("."),
            message: finding.message.to_string(),
            help: finding.help.to_string(),
            file: place.file,
            line: place.line,
            is_new: match finding.age {
                Age::Unknown => None,
                Age::New => Some(true),
                Age::Old => Some(false),
            },
            group: finding.rule.group.name(),
            details: finding.details.clone(),
            source: finding.clone(),
        }
    }
}

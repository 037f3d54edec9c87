//! A classified change, as reports and library users see it.

use serde::Serialize;
use serde_json::Value;

use super::Category;
use crate::snapshot::Location;

/// What a change means for callers. Ordered from harmless to harmful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeType {
    /// Only words or defaults changed.
    Patch,
    /// The contract changed, and everything that worked still does.
    NonBreaking,
    /// Something that worked no longer does, or that could not be ruled out.
    Breaking,
}

/// How much attention a change deserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A patch, or a new tool.
    Low,
    /// A compatible change to an existing tool.
    Medium,
    /// A break.
    High,
}

/// The semantic version bump that a set of changes calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bump {
    /// Nothing changed.
    None,
    /// Only patches.
    Patch,
    /// Compatible changes.
    Minor,
    /// At least one break.
    Major,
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
    /// The whole argument object, or the whole result.
    pub value: Value,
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

/// One edit to one tool.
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
    /// The tool's name before the change.
    pub tool_name: String,
    /// The dotted way from the tool to the edit, with references followed.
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
    /// In a check: the snapshot that holds the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    #[serde(flatten)]
    pub(crate) detail: Detail,
}

/// The keys of the JSON report that are not part of the Rust API.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Detail {
    /// Dotted, such as `items[].size`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledgment_reason: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unstable: bool,
    #[serde(flatten)]
    pub location: Option<Location>,
    /// The keys on the way to the field.
    #[serde(skip)]
    pub field_names: Vec<String>,
    /// The tool's name in the new snapshot, and a pointer into it.
    #[serde(skip)]
    pub target: Option<(String, String)>,
}

impl Change {
    /// A change to the tool as a whole. `keys` lead from the tool to the edit.
    pub(crate) fn new(
        change_type: ChangeType,
        category: Category,
        tool: &str,
        keys: &[&str],
        description: String,
    ) -> Self {
        let severity = match (change_type, category) {
            (ChangeType::Breaking, _) => Severity::High,
            (ChangeType::Patch, _) | (_, Category::ToolAdded) => Severity::Low,
            (ChangeType::NonBreaking, _) => Severity::Medium,
        };
        let pointer = keys.iter().fold(String::new(), |pointer, key| crate::base::json::child_pointer(&pointer, key));
        Self {
            change_type,
            category,
            severity,
            tool_name: tool.to_owned(),
            path: [&[tool], keys].concat().join("."),
            description,
            migration: None,
            evidence: (change_type == ChangeType::Breaking).then_some(Evidence::Rule),
            witness: None,
            acknowledged: None,
            snapshot: None,
            detail: Detail { target: Some((tool.to_owned(), pointer)), ..Detail::default() },
        }
    }

    /// Adds advice, if this is a break.
    pub(crate) fn advising(mut self, suggestion: impl Into<String>) -> Self {
        let automated = matches!(self.category, Category::ToolRenamed | Category::FieldRenamed);
        self.migration = self.is_breaking().then(|| Migration { suggestion: suggestion.into(), automated });
        self
    }

    pub(crate) fn showing(mut self, [before, after]: [Option<String>; 2]) -> Self {
        (self.detail.before, self.detail.after) = (before, after);
        self
    }

    pub(crate) fn is_breaking(&self) -> bool {
        self.change_type == ChangeType::Breaking
    }

    /// Its file and line at the head. What is gone has only its snapshot.
    pub(crate) fn place(&self) -> (&str, usize) {
        let snapshot = (self.snapshot.as_deref().unwrap_or_default(), 1);
        self.detail.location.as_ref().map_or(snapshot, |location| (&location.document.name, location.line))
    }

    /// A break that nothing excuses.
    pub(crate) fn is_open(&self) -> bool {
        self.is_breaking() && self.acknowledged != Some(true) && !self.detail.unstable
    }
}

impl Bump {
    pub(crate) fn of(changes: &[Change]) -> Self {
        match changes.iter().map(|change| change.change_type).max() {
            None => Self::None,
            Some(ChangeType::Patch) => Self::Patch,
            Some(ChangeType::NonBreaking) => Self::Minor,
            Some(ChangeType::Breaking) => Self::Major,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["none", "patch", "minor", "major"][self as usize]
    }
}

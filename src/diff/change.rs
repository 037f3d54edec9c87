//! One edit to one item.

use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::base::deprecation::Deprecation;
use crate::base::document::Location;
use crate::base::error::Error;
use crate::model::definition::{Audience, Hint};
use crate::model::item::{Item, ItemId, Kind, Origin};
use crate::model::topic::{Category, Caution, Topic};
use crate::schema::{self, Difference, Effect, Flow, Hazard, Proof, Step};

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

#[derive(Clone, Debug)]
pub struct Change {
    /// By its name before the change.
    pub item: ItemId,
    /// Of all that the head has there, where the edit holds only a part of it.
    pub digest: Option<[u8; 32]>,
    /// The file of a feature-flag variant.
    pub variant: Option<String>,
    pub edit: Edit,
    pub effect: Effect,
    /// Before and after, of the item or field that is deprecated or gone.
    pub deprecations: [Option<Deprecation>; 2],
    /// What is wrong with the sunset, under `deprecation-days`.
    pub notice: Option<Notice>,
    /// The item at the head, and a pointer into it.
    pub target: Option<(ItemId, Origin, String)>,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Added,
    /// `heir` took over its job, or serves its URIs.
    Removed {
        heir: Option<String>,
    },
    Renamed {
        to: String,
    },
    /// In a tool's schema, or among a prompt's arguments.
    Schema(Flow, Box<Difference>),
    OutputSchema {
        now: bool,
    },
    Hint {
        hint: Hint,
        now: bool,
    },
    TaskSupport([String; 2]),
    Visibility {
        audience: Audience,
        now: bool,
    },
    Deprecation,
    /// The keys that lead to each edited value, and the first value before and after.
    Prose {
        keys: Vec<Vec<String>>,
        values: [Option<Value>; 2],
    },
    /// A key that may hold a contract in a form that is not understood.
    Opaque {
        key: String,
    },
    MimeType([Option<String>; 2]),
    Template {
        to: String,
    },
    Capability {
        keys: Vec<String>,
        now: bool,
    },
    UiAddress([Option<Value>; 2]),
    Wiped {
        what: Lost,
        count: usize,
        of: usize,
    },
    /// The first recorded call that the head rejects, for a reason that no other change gives.
    RejectedCall {
        file: String,
        line: usize,
    },
    BaselineUnreadable(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lost {
    Descriptions,
    Types,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notice {
    /// The sunset is missing, or before this day.
    TooShort {
        earliest: Date,
    },
    BroughtForward,
}

impl Edit {
    fn is_abridged(&self) -> bool {
        use schema::SchemaEdit::{Limit, Meaning, Rule, Unpaired};
        match self {
            Self::Opaque { .. } => true,
            Self::Schema(_, it) if matches!(it.edit, Limit(_) | Rule(_) | Meaning | Unpaired) => {
                match &it.written[1] {
                    Some(schema::Written::List { first, total }) => first.len() < *total,
                    Some(
                        schema::Written::Value(value)
                        | schema::Written::Matches { schema: value, .. },
                    ) => crate::base::json::may_be_abridged(value),
                    _ => false,
                }
            }
            _ => false,
        }
    }
}

impl Change {
    /// A change with no place at the head.
    pub fn new(item: ItemId, edit: Edit, effect: Effect) -> Self {
        Self {
            item,
            variant: None,
            edit,
            effect,
            deprecations: [None, None],
            notice: None,
            target: None,
            digest: None,
        }
    }

    pub fn between(
        [old, new]: [&Item; 2],
        pointer: impl Into<String>,
        edit: Edit,
        effect: Effect,
    ) -> Self {
        let pointer = pointer.into();
        let whole = edit
            .is_abridged()
            .then(|| new.definition.0.pointer(&pointer))
            .flatten();
        let digest = whole.map(|value| Sha256::digest(crate::base::json::identity(value)).into());
        let target = Some((new.id.clone(), new.origin.clone(), pointer));
        Self {
            variant: old.variant.clone().or(new.variant.clone()),
            target,
            digest,
            ..Self::new(old.id.clone(), edit, effect)
        }
    }

    pub fn removal(old: &Item, heir: Option<String>, effect: Effect) -> Self {
        let deprecations = [Deprecation::of(&old.definition.0), None];
        Self {
            variant: old.variant.clone(),
            deprecations,
            ..Self::new(old.id.clone(), Edit::Removed { heir }, effect)
        }
    }

    pub fn addition(new: &Item) -> Self {
        Self::between([new; 2], "", Edit::Added, Effect::Compatible)
    }

    pub fn difference(&self) -> Option<(Flow, &Difference)> {
        if let Edit::Schema(flow, difference) = &self.edit {
            Some((*flow, difference))
        } else {
            None
        }
    }

    /// The way to the field that it concerns. Empty for the item as a whole.
    pub fn route(&self) -> &[Step] {
        self.difference()
            .map_or(&[], |(_, difference)| &difference.route)
    }

    /// The new name of the item or field.
    pub fn renamed_to(&self) -> Option<&str> {
        match (&self.edit, self.difference().map(|(_, it)| &it.edit)) {
            (Edit::Renamed { to }, _) | (_, Some(schema::SchemaEdit::FieldRenamed { to })) => {
                Some(to)
            }
            _ => None,
        }
    }

    /// Whether an item or a field no longer answers to its name.
    pub fn is_departure(&self) -> bool {
        let is_removal = matches!(self.edit, Edit::Removed { .. })
            || self
                .difference()
                .is_some_and(|(_, it)| it.edit == schema::SchemaEdit::FieldRemoved);
        self.is_breaking() && (is_removal || self.renamed_to().is_some())
    }

    /// `None` for a caution.
    pub fn change_type(&self) -> Option<ChangeType> {
        match self.effect {
            Effect::Cosmetic => Some(ChangeType::Patch),
            Effect::Compatible => Some(ChangeType::NonBreaking),
            Effect::Breaking(_) => Some(ChangeType::Breaking),
            Effect::Risky(_) => None,
        }
    }

    pub fn is_breaking(&self) -> bool {
        matches!(self.effect, Effect::Breaking(_))
    }

    pub fn is_caution(&self) -> bool {
        matches!(self.effect, Effect::Risky(_))
    }

    pub fn witness(&self) -> Option<&Value> {
        match &self.effect {
            Effect::Breaking(Proof::Witness(value)) | Effect::Risky(Some(value)) => Some(value),
            _ => None,
        }
    }

    pub fn location(&self) -> Option<Location> {
        self.target
            .as_ref()
            .map(|(_, origin, pointer)| origin.locate(pointer))
    }

    pub fn topic(&self) -> Topic {
        use Category::*;
        let by_kind = |[tool, prompt, resource]: [Category; 3]| match self.item.kind {
            Kind::Tool => tool,
            Kind::Prompt => prompt,
            Kind::Resource | Kind::ResourceTemplate => resource,
            Kind::Server => ServerChanged,
        };
        Topic::Category(match &self.edit {
            Edit::Added => by_kind([ToolAdded, PromptAdded, ResourceAdded]),
            Edit::Removed { .. } => by_kind([ToolRemoved, PromptRemoved, ResourceRemoved]),
            Edit::Renamed { .. } => by_kind([ToolRenamed, PromptRenamed, ResourceChanged]),
            Edit::Schema(_, difference) => match difference.edit {
                schema::SchemaEdit::Hazard(Hazard::ClosedObject) => {
                    return Topic::Caution(Caution::ClosedResult);
                }
                schema::SchemaEdit::Hazard(Hazard::RequiredDefault) => {
                    return Topic::Caution(Caution::RequiredDefault);
                }
                schema::SchemaEdit::Hazard(Hazard::StricterUuid) => {
                    return Topic::Caution(Caution::StricterFormat);
                }
                schema::SchemaEdit::Default if self.is_caution() => {
                    return Topic::Caution(Caution::FlippedDefault);
                }
                schema::SchemaEdit::Deprecation => Deprecated,
                schema::SchemaEdit::Prose(_) => DescriptionChanged,
                _ if self.item.kind == Kind::Prompt => PromptChanged,
                schema::SchemaEdit::FieldAdded { .. } => FieldAdded,
                schema::SchemaEdit::FieldRemoved => FieldRemoved,
                schema::SchemaEdit::FieldRenamed { .. } => FieldRenamed,
                schema::SchemaEdit::Types { .. } => TypeChanged,
                schema::SchemaEdit::Required { .. } => RequiredChanged,
                schema::SchemaEdit::Default => DefaultChanged,
                _ => ConstraintChanged,
            },
            Edit::OutputSchema { .. } => OutputSchemaChanged,
            Edit::Hint { .. } | Edit::TaskSupport(_) | Edit::Visibility { .. } => AnnotationChanged,
            Edit::Deprecation => Deprecated,
            Edit::Prose { .. } => by_kind([DescriptionChanged; 3]),
            Edit::Opaque { .. } | Edit::RejectedCall { .. } => {
                by_kind([ConstraintChanged, PromptChanged, ResourceChanged])
            }
            Edit::MimeType(_) | Edit::Template { .. } => ResourceChanged,
            Edit::Capability { .. } => ServerChanged,
            Edit::UiAddress(_) => return Topic::Caution(Caution::UiMoved),
            Edit::Wiped { .. } => return Topic::Caution(Caution::DefinitionsWiped),
            Edit::BaselineUnreadable(_) => BaselineUnreadable,
        })
    }

    /// The keys that lead from the item to the edit, with references followed.
    pub fn keys(&self) -> Vec<String> {
        let keys: &[&str] = match &self.edit {
            Edit::Schema(_, difference) if self.item.kind == Kind::Prompt => {
                return ["arguments"]
                    .into_iter()
                    .chain(Step::names(&difference.route))
                    .map(str::to_owned)
                    .collect();
            }
            Edit::Schema(flow, difference) => {
                let schema = if *flow == Flow::Input {
                    "inputSchema"
                } else {
                    "outputSchema"
                };
                let inner = difference
                    .route
                    .iter()
                    .flat_map(Step::keywords)
                    .chain(difference.edit.keyword().map(String::from));
                return [schema.to_owned()].into_iter().chain(inner).collect();
            }
            Edit::Prose { keys, .. } => return keys.first().cloned().unwrap_or_default(),
            Edit::Capability { keys, .. } => {
                return [&["capabilities".to_owned()], &keys[..]].concat();
            }
            Edit::OutputSchema { .. } => &["outputSchema"],
            Edit::Hint { hint, .. } => &["annotations", hint.key()],
            Edit::TaskSupport(_) => &["execution", "taskSupport"],
            Edit::Visibility { .. } => &["_meta", "ui", "visibility"],
            Edit::UiAddress(_) => &["_meta", "ui", "resourceUri"],
            Edit::Deprecation => &["deprecated"],
            Edit::Opaque { key } => &[key],
            Edit::MimeType(_) => &["mimeType"],
            Edit::Template { .. } => &["uriTemplate"],
            Edit::RejectedCall { .. } => &["inputSchema"],
            Edit::Wiped { .. } => &["tools"],
            Edit::Added
            | Edit::Removed { .. }
            | Edit::Renamed { .. }
            | Edit::BaselineUnreadable(_) => &[],
        };
        keys.iter().map(|key| (*key).to_owned()).collect()
    }
}

impl Bump {
    pub(crate) fn of<'c>(changes: impl IntoIterator<Item = &'c Change>) -> Self {
        match changes.into_iter().filter_map(Change::change_type).max() {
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

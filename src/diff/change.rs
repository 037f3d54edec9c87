//! One edit to one item.

use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;

use super::behaviour::Behaviour;
use super::dropped::DroppedCheck;
use super::loss::Loss;
use super::start_change::StartChange;
use crate::base::before_after::BeforeAfter;
use crate::base::document::{Location, Place};
use crate::base::error::Error;
use crate::base::json;
use crate::model::alias::Alias;
use crate::model::definition::{Audience, Definition, Hint};
use crate::model::deprecation::Deprecation;
use crate::model::item::{Item, ItemId, Kind, Origin};
use crate::model::sdk::Sdk;
use crate::model::topic::{Category, CautionKind, Topic};
use crate::schema::{Difference, Effect, Flow, Proof, SchemaEdit, Step};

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
    /// The file of a feature-flag variant.
    pub variant: Option<String>,
    pub edit: Edit,
    pub effect: Effect,
    /// Of the item or field whose deprecation was edited, or that is gone.
    pub deprecation: BeforeAfter<Option<Deprecation>>,
    /// What is wrong with the sunset, under `deprecation-days`.
    pub short_notice: Option<ShortNotice>,
    /// The SDKs that lose a URI, where others would not.
    pub lost_under: Vec<Sdk>,
    /// `None` for what is gone.
    pub at_head: Option<AtHead>,
}

/// Where an edit is to be seen after the change.
#[derive(Clone, Debug)]
pub struct AtHead {
    pub item: ItemId,
    pub definition: Arc<Definition>,
    pub origin: Origin,
    /// Into the definition.
    pub pointer: String,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Added,
    /// The successor is the one that its deprecation named, or that serves its URIs.
    Removed {
        successor: Option<String>,
    },
    Renamed {
        to: String,
    },
    /// In a tool's schema, or among a prompt's arguments.
    Schema(Flow, Box<Difference>),
    /// The base has no input schema to compare with.
    FirstSchema,
    /// This many tools have an input schema again, where the base had nothing but `$schema`.
    Restored {
        count: usize,
    },
    OutputSchema {
        now: bool,
    },
    Hint {
        hint: Hint,
        now: bool,
    },
    TaskSupport(BeforeAfter<String>),
    Visibility {
        audience: Audience,
        now: bool,
    },
    Deprecation,
    /// Values that only describe. There is at least one.
    Prose(Vec<EditedValue>),
    /// A key that may hold a contract in a form that is not understood.
    Opaque {
        key: String,
    },
    MimeType(BeforeAfter<Option<String>>),
    Template {
        to: String,
    },
    Capability {
        keys: Vec<String>,
        now: bool,
    },
    /// A row is new, or has another date.
    Aliased {
        alias: Box<Alias>,
        /// Whether callers were already told of an end.
        was_dated: bool,
    },
    /// A row of the base no longer holds.
    AliasRemoved {
        alias: Box<Alias>,
        how: BrokenAlias,
    },
    /// In what was recorded of a tool's results.
    ResultShape(Loss),
    CheckDropped(Box<DroppedCheck>),
    Rehearsed(Box<Behaviour>),
    Start(StartChange),
    UiAddress(BeforeAfter<Option<Value>>),
    /// `count` of `of` arguments lost the same thing.
    Wiped {
        what: Lost,
        count: usize,
        of: usize,
    },
    /// The first recorded call that the head rejects, for a reason that no other change gives.
    RejectedCall(Place),
    BaselineUnreadable(Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrokenAlias {
    Gone,
    LeadsElsewhere,
    EndsSooner(Date),
}

#[derive(Clone, Debug)]
pub struct EditedValue {
    /// The way to it from the item.
    pub keys: Vec<String>,
    pub value: BeforeAfter<Option<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lost {
    Descriptions,
    Types,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShortNotice {
    /// The sunset is missing, or before this day.
    TooSoon {
        earliest: Date,
    },
    BroughtForward,
}

impl Change {
    /// A change with no place at the head.
    pub fn new(item: ItemId, edit: Edit, effect: Effect) -> Self {
        Self {
            item,
            variant: None,
            edit,
            effect,
            deprecation: BeforeAfter::default(),
            short_notice: None,
            lost_under: Vec::new(),
            at_head: None,
        }
    }

    /// A break that no value shows, with no place at the head.
    pub fn by_rule(item: ItemId, edit: Edit) -> Self {
        Self::new(item, edit, Effect::Breaking(Proof::Rule))
    }

    /// `pointer` leads into the item as it is afterwards.
    pub fn between(
        items: BeforeAfter<&Item>,
        pointer: impl Into<String>,
        edit: Edit,
        effect: Effect,
    ) -> Self {
        let BeforeAfter { before, after } = items;
        Self {
            variant: before.variant.clone().or(after.variant.clone()),
            at_head: Some(AtHead {
                item: after.id.clone(),
                definition: after.definition.clone(),
                origin: after.origin.clone(),
                pointer: pointer.into(),
            }),
            ..Self::new(before.id.clone(), edit, effect)
        }
    }

    pub fn removal(item: &Item, successor: Option<String>, effect: Effect) -> Self {
        Self {
            variant: item.variant.clone(),
            deprecation: BeforeAfter::new(Deprecation::of(&item.definition.0), None),
            ..Self::new(item.id.clone(), Edit::Removed { successor }, effect)
        }
    }

    pub fn addition(item: &Item) -> Self {
        Self::between(
            BeforeAfter::new(item, item),
            "",
            Edit::Added,
            Effect::Compatible,
        )
    }

    pub fn rehearsed(behaviour: Behaviour) -> Self {
        let item = match behaviour.tool.as_str() {
            "" => ItemId::server(),
            tool => ItemId::new(Kind::Tool, tool),
        };
        let effect = if behaviour.deviation.is_break() {
            Effect::Breaking(Proof::Rule)
        } else {
            Effect::Caution(None)
        };
        Self::new(item, Edit::Rehearsed(Box::new(behaviour)), effect)
    }

    pub fn behaviour(&self) -> Option<&Behaviour> {
        match &self.edit {
            Edit::Rehearsed(behaviour) => Some(behaviour),
            _ => None,
        }
    }

    pub fn difference(&self) -> Option<&Difference> {
        match &self.edit {
            Edit::Schema(_, difference) => Some(difference),
            _ => None,
        }
    }

    pub fn schema_edit(&self) -> Option<&SchemaEdit> {
        self.difference().map(|difference| &difference.edit)
    }

    /// Which schema was edited, if one was.
    pub fn flow(&self) -> Option<Flow> {
        match self.edit {
            Edit::Schema(flow, _) => Some(flow),
            _ => None,
        }
    }

    /// The way to the field that it concerns. Empty for the item as a whole.
    pub fn route(&self) -> &[Step] {
        self.difference()
            .map_or(&[], |difference| &difference.route)
    }

    /// The last name on the route.
    pub fn field_name(&self) -> Option<&str> {
        Step::names(self.route()).last()
    }

    /// The new name of the item or field.
    pub fn renamed_to(&self) -> Option<&str> {
        match (&self.edit, self.schema_edit()) {
            (Edit::Renamed { to }, _) | (_, Some(SchemaEdit::FieldRenamed { to })) => Some(to),
            _ => None,
        }
    }

    /// Whether an item or a field no longer answers to its name.
    pub fn is_departure(&self) -> bool {
        let is_removal = matches!(self.edit, Edit::Removed { .. })
            || self.schema_edit() == Some(&SchemaEdit::FieldRemoved);
        self.is_breaking() && (is_removal || self.renamed_to().is_some())
    }

    /// Whether it is a break that a row of the alias table could undo.
    pub fn is_aliasable(&self) -> bool {
        self.is_breaking()
            && self.item.kind == Kind::Tool
            && self.renamed_to().is_some()
            && self.flow() != Some(Flow::Output)
            && self
                .route()
                .iter()
                .all(|step| matches!(step, Step::Property(key) if !key.contains('.')))
    }

    pub fn is_new_tool(&self) -> bool {
        matches!(self.edit, Edit::Added) && self.item.kind == Kind::Tool
    }

    pub fn is_rewording(&self) -> bool {
        matches!(self.edit, Edit::Prose(_))
            || matches!(self.schema_edit(), Some(SchemaEdit::Prose(_)))
    }

    /// Whether it changes only what is checked, so that no caller and no release has to know of it.
    pub fn is_dropped_check(&self) -> bool {
        matches!(self.edit, Edit::CheckDropped(_))
    }

    pub fn is_unreadable_baseline(&self) -> bool {
        matches!(self.edit, Edit::BaselineUnreadable(_))
    }

    /// `None` for a caution.
    pub fn change_type(&self) -> Option<ChangeType> {
        match self.effect {
            Effect::Cosmetic => Some(ChangeType::Patch),
            Effect::Compatible => Some(ChangeType::NonBreaking),
            Effect::Breaking(_) => Some(ChangeType::Breaking),
            Effect::Caution(_) => None,
        }
    }

    pub fn is_breaking(&self) -> bool {
        matches!(self.effect, Effect::Breaking(_))
    }

    pub fn is_caution(&self) -> bool {
        matches!(self.effect, Effect::Caution(_))
    }

    pub fn witness(&self) -> Option<&Value> {
        match &self.effect {
            Effect::Breaking(Proof::Witness(value)) | Effect::Caution(Some(value)) => Some(value),
            _ => None,
        }
    }

    pub fn location(&self) -> Option<Location> {
        let at_head = self.at_head.as_ref()?;
        Some(at_head.origin.locate(&at_head.pointer))
    }

    pub fn topic(&self) -> Topic {
        use Category::*;
        let by_kind = |tool, prompt, resource| match self.item.kind {
            Kind::Tool => tool,
            Kind::Prompt => prompt,
            Kind::Resource | Kind::ResourceTemplate => resource,
            Kind::Server => ServerChanged,
        };
        let category = match &self.edit {
            Edit::Schema(_, difference) => return self.topic_in_schema(&difference.edit),
            Edit::UiAddress(_) => return Topic::Caution(CautionKind::UiMoved),
            Edit::Wiped { .. } => return Topic::Caution(CautionKind::DefinitionsWiped),
            Edit::Restored { .. } => return Topic::Caution(CautionKind::SchemasRestored),
            Edit::Rehearsed(behaviour) => return behaviour.deviation.topic(),
            Edit::Start(_) => StartChanged,
            Edit::ResultShape(_) => ResultChanged,
            Edit::CheckDropped(_) => CheckDropped,
            Edit::Aliased { alias, .. } if alias.to.is_some() => ToolRenamed,
            Edit::Aliased { alias, .. } if alias.arguments.is_empty() => DefaultChanged,
            Edit::Aliased { .. } => FieldRenamed,
            Edit::AliasRemoved { .. } => AliasRemoved,
            Edit::FirstSchema => ConstraintChanged,
            Edit::Added => by_kind(ToolAdded, PromptAdded, ResourceAdded),
            Edit::Removed { .. } => by_kind(ToolRemoved, PromptRemoved, ResourceRemoved),
            Edit::Renamed { .. } => by_kind(ToolRenamed, PromptRenamed, ResourceChanged),
            Edit::OutputSchema { .. } => OutputSchemaChanged,
            Edit::Hint { .. } | Edit::TaskSupport(_) | Edit::Visibility { .. } => AnnotationChanged,
            Edit::Deprecation => Deprecated,
            Edit::Prose(_) if self.item.kind == Kind::Server => ServerChanged,
            Edit::Prose(_) => DescriptionChanged,
            Edit::Opaque { .. } | Edit::RejectedCall(_) => {
                by_kind(ConstraintChanged, PromptChanged, ResourceChanged)
            }
            Edit::MimeType(_) | Edit::Template { .. } => ResourceChanged,
            Edit::Capability { .. } => ServerChanged,
            Edit::BaselineUnreadable(_) => BaselineUnreadable,
        };
        Topic::Category(category)
    }

    fn topic_in_schema(&self, edit: &SchemaEdit) -> Topic {
        let category = match edit {
            SchemaEdit::Caution(caution) => return Topic::Caution(*caution),
            SchemaEdit::AddedAsRequired => return Topic::Caution(CautionKind::RequiredDefault),
            SchemaEdit::Default if self.is_caution() => {
                return Topic::Caution(CautionKind::FlippedDefault);
            }
            SchemaEdit::Deprecation => Category::Deprecated,
            SchemaEdit::Prose(_) => Category::DescriptionChanged,
            _ if self.item.kind == Kind::Prompt => Category::PromptChanged,
            SchemaEdit::FieldAdded { .. } => Category::FieldAdded,
            SchemaEdit::FieldRemoved => Category::FieldRemoved,
            SchemaEdit::FieldRenamed { .. } => Category::FieldRenamed,
            SchemaEdit::Types(_) => Category::TypeChanged,
            SchemaEdit::Required { .. } => Category::RequiredChanged,
            SchemaEdit::Default => Category::DefaultChanged,
            _ => Category::ConstraintChanged,
        };
        Topic::Category(category)
    }

    /// The keys that lead from the item to the edit, with references followed.
    pub fn keys(&self) -> Vec<String> {
        let keys: Vec<&str> = match &self.edit {
            Edit::Schema(_, difference) if self.item.kind == Kind::Prompt => ["arguments"]
                .into_iter()
                .chain(Step::names(&difference.route))
                .collect(),
            Edit::Schema(flow, difference) => {
                let mut keys = vec![schema_key(*flow).to_owned()];
                keys.extend(difference.route.iter().flat_map(Step::keywords));
                keys.extend(difference.edit.keyword().map(str::to_owned));
                return keys;
            }
            Edit::ResultShape(loss) => {
                let mut keys = vec!["results".to_owned()];
                keys.extend(json::segments(loss.pointer()));
                return keys;
            }
            Edit::Prose(edited) => return edited[0].keys.clone(),
            Edit::Capability { keys, .. } => ["capabilities"]
                .into_iter()
                .chain(keys.iter().map(String::as_str))
                .collect(),
            Edit::OutputSchema { .. } => vec!["outputSchema"],
            Edit::Hint { hint, .. } => vec!["annotations", hint.key()],
            Edit::TaskSupport(_) => vec!["execution", "taskSupport"],
            Edit::Visibility { .. } => vec!["_meta", "ui", "visibility"],
            Edit::UiAddress(_) => vec!["_meta", "ui", "resourceUri"],
            Edit::Deprecation => vec!["deprecated"],
            Edit::Opaque { key } => vec![key],
            Edit::MimeType(_) => vec!["mimeType"],
            Edit::Template { .. } => vec!["uriTemplate"],
            Edit::RejectedCall(_) | Edit::FirstSchema => vec!["inputSchema"],
            Edit::Wiped { .. } | Edit::Restored { .. } => vec!["tools"],
            Edit::Added
            | Edit::Aliased { .. }
            | Edit::AliasRemoved { .. }
            | Edit::CheckDropped(_)
            | Edit::Rehearsed(_)
            | Edit::Start(_)
            | Edit::Removed { .. }
            | Edit::Renamed { .. }
            | Edit::BaselineUnreadable(_) => Vec::new(),
        };
        keys.into_iter().map(str::to_owned).collect()
    }

    /// The item's name and the keys, joined with dots.
    pub fn path(&self) -> String {
        let mut parts = self.keys();
        parts.insert(0, self.item.name.to_string());
        parts.join(".")
    }
}

/// The key under which a tool has one of its schemas.
pub fn schema_key(flow: Flow) -> &'static str {
    match flow {
        Flow::Input => "inputSchema",
        Flow::Output => "outputSchema",
    }
}

impl Bump {
    pub(crate) fn of<'c>(changes: impl IntoIterator<Item = &'c Change>) -> Self {
        let seen_by_callers = changes
            .into_iter()
            .filter(|change| !change.is_dropped_check());
        match seen_by_callers.filter_map(Change::change_type).max() {
            None => Self::None,
            Some(ChangeType::Patch) => Self::Patch,
            Some(ChangeType::NonBreaking) => Self::Minor,
            Some(ChangeType::Breaking) => Self::Major,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Major => "major",
        }
    }
}

//! The names under which changes are reported, acknowledged and configured.

use serde::{Serialize, Serializer};

use super::glob::Glob;
use crate::base::text::{quoted, suggestion};

/// What kind of edit a change is. `mcp-evolution explain` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Category {
    /// A tool is new.
    ToolAdded,
    /// A tool is gone.
    ToolRemoved,
    /// A tool has a new name.
    ToolRenamed,
    /// An argument or result field is new.
    FieldAdded,
    /// An argument or result field is gone.
    FieldRemoved,
    /// An argument or result field has a new name.
    FieldRenamed,
    /// A value may have other JSON types than before.
    TypeChanged,
    /// A field became required or optional.
    RequiredChanged,
    /// Other values of the same type are accepted.
    ConstraintChanged,
    /// A default came, went or changed.
    DefaultChanged,
    /// Something was marked as deprecated, or no longer is.
    Deprecated,
    /// Only words or metadata changed.
    DescriptionChanged,
    /// A behaviour hint, the task support or the visibility changed.
    AnnotationChanged,
    /// The whole output schema came or went.
    OutputSchemaChanged,
    /// The snapshot at the base cannot be read.
    BaselineUnreadable,
    /// A prompt is new.
    PromptAdded,
    /// A prompt is gone.
    PromptRemoved,
    /// A prompt has a new name.
    PromptRenamed,
    /// The arguments of a prompt changed.
    PromptChanged,
    /// A resource or a resource template is new.
    ResourceAdded,
    /// A resource or a resource template is gone.
    ResourceRemoved,
    /// A resource has another MIME type, or a template matches other URIs.
    ResourceChanged,
    /// The capabilities or the instructions of the server changed.
    ServerChanged,
}

/// An edit that the rules allow, and that has still broken real users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Caution {
    ClosedResult,
    RequiredDefault,
    FlippedDefault,
    StricterFormat,
    DefinitionsWiped,
    UiMoved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Category(Category),
    Caution(Caution),
}

/// In the order of the enum.
const CATEGORIES: [(Category, &str); 23] = [
    (Category::ToolAdded, "tool_added"),
    (Category::ToolRemoved, "tool_removed"),
    (Category::ToolRenamed, "tool_renamed"),
    (Category::FieldAdded, "field_added"),
    (Category::FieldRemoved, "field_removed"),
    (Category::FieldRenamed, "field_renamed"),
    (Category::TypeChanged, "type_changed"),
    (Category::RequiredChanged, "required_changed"),
    (Category::ConstraintChanged, "constraint_changed"),
    (Category::DefaultChanged, "default_changed"),
    (Category::Deprecated, "deprecated"),
    (Category::DescriptionChanged, "description_changed"),
    (Category::AnnotationChanged, "annotation_changed"),
    (Category::OutputSchemaChanged, "output_schema_changed"),
    (Category::BaselineUnreadable, "baseline_unreadable"),
    (Category::PromptAdded, "prompt_added"),
    (Category::PromptRemoved, "prompt_removed"),
    (Category::PromptRenamed, "prompt_renamed"),
    (Category::PromptChanged, "prompt_changed"),
    (Category::ResourceAdded, "resource_added"),
    (Category::ResourceRemoved, "resource_removed"),
    (Category::ResourceChanged, "resource_changed"),
    (Category::ServerChanged, "server_changed"),
];

const CAUTIONS: [(Caution, &str); 6] = [
    (Caution::ClosedResult, "closed_result"),
    (Caution::RequiredDefault, "required_default"),
    (Caution::FlippedDefault, "flipped_default"),
    (Caution::StricterFormat, "stricter_format"),
    (Caution::DefinitionsWiped, "definitions_wiped"),
    (Caution::UiMoved, "ui_moved"),
];

impl Category {
    /// The name used in reports and acknowledgments, such as `field_removed`.
    pub fn name(self) -> &'static str {
        CATEGORIES[self as usize].1
    }
}

impl Serialize for Category {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Topic {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        CATEGORIES
            .iter()
            .map(|(it, _)| Self::Category(*it))
            .chain(CAUTIONS.iter().map(|(it, _)| Self::Caution(*it)))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Category(category) => category.name(),
            Self::Caution(caution) => CAUTIONS[caution as usize].1,
        }
    }

    /// Never empty.
    pub fn matching(pattern: &str) -> Result<Vec<Self>, String> {
        let glob = Glob::for_names(pattern)?;
        let topics: Vec<Self> = Self::all()
            .filter(|topic| glob.matches(topic.name()))
            .collect();
        let unknown = || {
            format!(
                "has the unknown category {}. {}",
                quoted(pattern),
                suggestion(pattern, Self::all().map(Self::name))
            )
        };
        if topics.is_empty() {
            Err(unknown())
        } else {
            Ok(topics)
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_follow_the_enums() {
        assert!(
            super::CATEGORIES
                .iter()
                .enumerate()
                .all(|(index, (category, _))| *category as usize == index)
        );
        assert!(
            super::CAUTIONS
                .iter()
                .enumerate()
                .all(|(index, (caution, _))| *caution as usize == index)
        );
    }
}

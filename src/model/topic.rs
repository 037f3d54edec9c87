//! The names under which changes are reported, acknowledged and configured.

use serde::{Serialize, Serializer};
use strum::VariantArray;

use super::glob::Glob;
use crate::base::text::{quoted, suggestion};

/// What kind of edit a change is. `mcp-evolution explain` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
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
    /// An old spelling that an alias kept working no longer works, or will stop sooner.
    AliasRemoved,
    /// The recorded shape of a result lost something.
    ResultChanged,
    /// A probe, a recorded shape or a rule no longer checks what it did.
    CheckDropped,
    /// A call that worked now fails, hangs or ends the server.
    CallFails,
    /// An argument's value no longer reaches the API.
    ArgumentDropped,
    /// A tool reports success when the API refuses.
    RefusalSwallowed,
    /// A result holds the key of the server.
    CredentialExposed,
    /// A read-only tool sends a request that writes.
    ReadOnlyWrites,
    /// The server does not start on the files that the base left.
    OldDataFails,
    /// Starting the server takes something more, or one way to start it is gone.
    StartChanged,
}

/// An edit that the rules allow, and that has still broken real users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
#[non_exhaustive]
pub enum CautionKind {
    /// A result gains a field, and its old schema allowed no other keys.
    ClosedResult,
    /// An argument with a default is now listed as required.
    RequiredDefault,
    /// A boolean default is now the opposite.
    FlippedDefault,
    /// A new pattern rejects some values of an unchanged `uuid` format.
    StricterFormat,
    /// Nearly all arguments lost their descriptions, or their types.
    DefinitionsWiped,
    /// The address of a tool's interface changed, and the old one is not listed.
    UiMoved,
    /// Input schemas that held nothing but `$schema` are back.
    SchemasRestored,
    /// A result differs on the same made-up reply.
    ResultDiffers,
    /// A tool sends another request to its API.
    RequestChanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Category(Category),
    Caution(CautionKind),
}

impl Category {
    /// The name used in reports and acknowledgments, such as `field_removed`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ToolAdded => "tool_added",
            Self::ToolRemoved => "tool_removed",
            Self::ToolRenamed => "tool_renamed",
            Self::FieldAdded => "field_added",
            Self::FieldRemoved => "field_removed",
            Self::FieldRenamed => "field_renamed",
            Self::TypeChanged => "type_changed",
            Self::RequiredChanged => "required_changed",
            Self::ConstraintChanged => "constraint_changed",
            Self::DefaultChanged => "default_changed",
            Self::Deprecated => "deprecated",
            Self::DescriptionChanged => "description_changed",
            Self::AnnotationChanged => "annotation_changed",
            Self::OutputSchemaChanged => "output_schema_changed",
            Self::BaselineUnreadable => "baseline_unreadable",
            Self::PromptAdded => "prompt_added",
            Self::PromptRemoved => "prompt_removed",
            Self::PromptRenamed => "prompt_renamed",
            Self::PromptChanged => "prompt_changed",
            Self::ResourceAdded => "resource_added",
            Self::ResourceRemoved => "resource_removed",
            Self::ResourceChanged => "resource_changed",
            Self::ServerChanged => "server_changed",
            Self::AliasRemoved => "alias_removed",
            Self::ResultChanged => "result_changed",
            Self::CheckDropped => "check_dropped",
            Self::CallFails => "call_fails",
            Self::ArgumentDropped => "argument_dropped",
            Self::RefusalSwallowed => "refusal_swallowed",
            Self::CredentialExposed => "credential_exposed",
            Self::ReadOnlyWrites => "read_only_writes",
            Self::OldDataFails => "old_data_fails",
            Self::StartChanged => "start_changed",
        }
    }
}

impl CautionKind {
    /// The name used in reports and acknowledgments, such as `closed_result`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClosedResult => "closed_result",
            Self::RequiredDefault => "required_default",
            Self::FlippedDefault => "flipped_default",
            Self::StricterFormat => "stricter_format",
            Self::DefinitionsWiped => "definitions_wiped",
            Self::UiMoved => "ui_moved",
            Self::SchemasRestored => "schemas_restored",
            Self::ResultDiffers => "result_differs",
            Self::RequestChanged => "request_changed",
        }
    }
}

impl Serialize for Category {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Topic {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let categories = Category::VARIANTS.iter().copied().map(Self::Category);
        categories.chain(CautionKind::VARIANTS.iter().copied().map(Self::Caution))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Category(category) => category.name(),
            Self::Caution(caution) => caution.name(),
        }
    }

    /// Whether a rehearsal may report it.
    pub fn is_of_rehearsal(self) -> bool {
        use Category::*;
        matches!(
            self,
            Self::Category(
                CallFails
                    | ArgumentDropped
                    | RefusalSwallowed
                    | CredentialExposed
                    | ReadOnlyWrites
                    | OldDataFails
                    | ResultChanged
            ) | Self::Caution(CautionKind::ResultDiffers | CautionKind::RequestChanged)
        )
    }

    /// Never empty.
    pub fn matching(pattern: &str) -> Result<Vec<Self>, String> {
        let glob = Glob::for_names(pattern)?;
        let topics: Vec<Self> = Self::all()
            .filter(|topic| glob.matches(topic.name()))
            .collect();
        if topics.is_empty() {
            let hint = suggestion(pattern, Self::all().map(Self::name));
            return Err(format!(
                "has the unknown category {}. {hint}",
                quoted(pattern)
            ));
        }
        Ok(topics)
    }
}

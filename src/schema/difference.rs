//! What a comparison of two schemas reports.

use serde_json::Value;

use super::{Doubt, Kinds};

/// Which way values travel, and so which schema must accept all that the other does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Callers written for the old schema send values to the new one.
    Input,
    /// The new schema's values reach readers written for the old one.
    Output,
}

pub struct Difference {
    pub edit: Edit,
    pub effect: Effect,
    /// From the root of a value to the part that the edit concerns.
    pub route: Vec<Step>,
    /// The variant of a union that the edit is in, such as `"kind" is "card"`.
    pub variant: Option<String>,
    /// JSON Pointers into the old and the new document.
    pub pointers: [Option<String>; 2],
    /// What was written before and after, in brief.
    pub excerpts: [Option<String>; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Property(String),
    Index(usize),
    Items,
    /// The values of keys that have no declaration.
    Extras,
    /// The values of keys that match a pattern.
    Matching(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    FieldAdded {
        required: bool,
    },
    FieldRemoved,
    FieldRenamed {
        to: String,
    },
    Types {
        old: Kinds,
        new: Kinds,
    },
    /// `by_default`: `required` itself is unchanged, and a default came or went.
    Required {
        now: bool,
        by_default: bool,
    },
    Limit(Limit),
    /// Both sides list their values.
    Values {
        removed: Vec<Value>,
        added: Vec<Value>,
    },
    VariantRemoved,
    VariantAdded,
    /// Some value now matches several branches of a `oneOf`, or no longer does.
    Overlap,
    /// `not`, `if`, a dependency, or a construct outside the model.
    Rule(&'static str),
    /// The accepted values differ in a way that no single keyword explains.
    Meaning,
    Default,
    Deprecated(bool),
    /// Keywords that only describe.
    Prose(Vec<&'static str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    Enum,
    Minimum,
    Maximum,
    MultipleOf,
    MinLength,
    MaxLength,
    Pattern,
    Format,
    MinItems,
    MaxItems,
    UniqueItems,
    Contains,
    MinProperties,
    MaxProperties,
    PropertyNames,
    PatternProperties,
    AdditionalProperties,
}

impl Limit {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Enum => "enum",
            Self::Minimum => "minimum",
            Self::Maximum => "maximum",
            Self::MultipleOf => "multipleOf",
            Self::MinLength => "minLength",
            Self::MaxLength => "maxLength",
            Self::Pattern => "pattern",
            Self::Format => "format",
            Self::MinItems => "minItems",
            Self::MaxItems => "maxItems",
            Self::UniqueItems => "uniqueItems",
            Self::Contains => "contains",
            Self::MinProperties => "minProperties",
            Self::MaxProperties => "maxProperties",
            Self::PropertyNames => "propertyNames",
            Self::PatternProperties => "patternProperties",
            Self::AdditionalProperties => "additionalProperties",
        }
    }
}

impl Edit {
    /// The keyword that was edited, where there is just one.
    pub fn keyword(&self) -> Option<&'static str> {
        match self {
            Self::Types { .. } => Some("type"),
            Self::Limit(limit) => Some(limit.keyword()),
            Self::Values { .. } => Some("enum"),
            Self::Overlap => Some("oneOf"),
            Self::Rule(keyword) => Some(*keyword).filter(|keyword| !keyword.is_empty()),
            Self::Default => Some("default"),
            Self::Deprecated(_) => Some("deprecated"),
            Self::Prose(keywords) => keywords.first().copied(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// The accepted values are the same.
    Cosmetic,
    Compatible,
    Breaking(Proof),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    Witness(Value),
    Rule,
    Unproven(Doubt),
}

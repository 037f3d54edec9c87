//! What a comparison of two schemas reports.

use serde::Serialize;
use serde_json::Value;

use super::{Doubt, Kinds};
use crate::base::before_after::BeforeAfter;
use crate::base::decimal::Decimal;
use crate::model::deprecation::Deprecation;
use crate::model::topic::CautionKind;

/// Which way values travel, and so which of a tool's schemas is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Flow {
    /// The arguments. Callers written for the old schema send values to the new one.
    Input,
    /// The structured result. The new schema's values reach readers written for the old one.
    Output,
}

/// How many steps a comparison may take.
#[derive(Clone, Copy)]
pub enum Allowance {
    /// Plenty for schemas of this size, unless they are hard.
    Ordinary,
    Steps(u64),
}

impl Allowance {
    /// For one pair of schemas.
    pub const MOST: u64 = 4_000_000;
}

pub struct SchemaComparison {
    /// In document order.
    pub differences: Vec<(Difference, Effect)>,
    pub granted: u64,
    pub spent: u64,
    /// Whether more steps might decide more.
    pub ran_out: bool,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub edit: SchemaEdit,
    /// From the root of a value to the part that the edit concerns.
    pub route: Vec<Step>,
    /// The same, by the names that fields have afterwards.
    pub new_route: Vec<Step>,
    /// The variant of a union that the edit is in.
    pub variant: Option<VariantLabel>,
    /// A JSON Pointer into the new document.
    pub pointer: Option<String>,
    /// What the keyword says, unless the edit itself holds that.
    pub written: BeforeAfter<Option<Written>>,
    /// For an edit to a deprecation, and for a field that is gone.
    pub deprecation: BeforeAfter<Option<Deprecation>>,
}

/// How a person would tell a variant from the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VariantLabel {
    Tag { key: String, value: Value },
    Keys(Vec<String>),
}

/// What a keyword says on one side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Written {
    Value(Value),
    Bound {
        value: Decimal,
        exclusive: bool,
    },
    List(Vec<Value>),
    Pattern(String),
    Format(&'static str),
    Matches {
        least: u64,
        most: Option<u64>,
        schema: Value,
    },
    /// Several schemas apply, and each has the keyword.
    Each(Vec<Written>),
}

impl Written {
    pub fn of(value: &Value) -> Self {
        Self::Value(value.clone())
    }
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

impl Step {
    /// The keys on a route.
    pub fn names(route: &[Self]) -> impl Iterator<Item = &str> {
        route.iter().filter_map(|step| {
            if let Self::Property(name) = step {
                Some(name.as_str())
            } else {
                None
            }
        })
    }

    /// A route as a person writes it, such as `items[].size`. `None` for the root.
    pub fn dotted(route: &[Self]) -> Option<String> {
        let label = |(position, step): (usize, &Self)| {
            let dot = if position == 0 { "" } else { "." };
            match step {
                Self::Property(name) => format!("{dot}{name}"),
                Self::Index(index) => format!("[{index}]"),
                Self::Items => "[]".to_owned(),
                Self::Extras | Self::Matching(_) => format!("{dot}*"),
            }
        };
        (!route.is_empty()).then(|| route.iter().enumerate().map(label).collect())
    }

    /// The keys that lead to its schema.
    pub fn keywords(&self) -> Vec<String> {
        match self {
            Self::Property(name) => vec!["properties".into(), name.clone()],
            Self::Index(index) => vec!["prefixItems".into(), index.to_string()],
            Self::Items => vec!["items".into()],
            Self::Extras => vec!["additionalProperties".into()],
            Self::Matching(pattern) => vec!["patternProperties".into(), pattern.clone()],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SchemaEdit {
    FieldAdded {
        required: bool,
    },
    FieldRemoved,
    FieldRenamed {
        to: String,
    },
    Types(BeforeAfter<Kinds>),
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
    /// `alone`: its side was no union, so it is the whole shape.
    VariantRemoved {
        alone: bool,
    },
    VariantAdded {
        alone: bool,
    },
    /// Some value now matches several branches of a `oneOf`, or no longer does.
    Overlap,
    /// `not`, `if`, a dependency, or a construct outside the model.
    Rule(&'static str),
    /// The accepted values differ in a way that no single keyword explains.
    Meaning,
    /// The parts of two schemas could not be paired, so a field may be gone.
    Unpaired,
    /// The bent rules allow it, and a validator holds it against some value.
    Caution(CautionKind),
    /// The caution `RequiredDefault`, for an argument that is new.
    AddedAsRequired,
    Default,
    Deprecation,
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

impl SchemaEdit {
    /// The keyword that was edited, where there is just one.
    pub fn keyword(&self) -> Option<&'static str> {
        match self {
            Self::Types(_) => Some("type"),
            Self::Limit(limit) => Some(limit.keyword()),
            Self::Values { .. } => Some("enum"),
            Self::Overlap => Some("oneOf"),
            Self::Rule(keyword) => Some(*keyword).filter(|keyword| !keyword.is_empty()),
            Self::Default => Some("default"),
            Self::Deprecation => Some("deprecated"),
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
    /// It holds a value that shows it, if one was found.
    Caution(Option<Value>),
    Breaking(Proof),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    Witness(Value),
    Rule,
    Unproven(Doubt),
}

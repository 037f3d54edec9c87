//! What an `outputSchema` says of the keys at one place of a result.

use serde_json::Value;

use crate::base::json;
use crate::schema::Resolver;

/// References may go round in a circle.
const MAX_SCHEMAS: usize = 64;

/// The default says nothing.
#[derive(Clone, Default)]
pub struct Declared<'s> {
    resolver: Option<&'s Resolver<'s>>,
    /// All that may apply at this place, through references and combinators.
    schemas: Vec<&'s Value>,
}

impl<'s> Declared<'s> {
    pub fn at_root(schema: &'s Value, resolver: &'s Resolver<'s>) -> Self {
        let nothing = Self {
            resolver: Some(resolver),
            schemas: Vec::new(),
        };
        nothing.with(vec![schema])
    }

    fn with(&self, mut open: Vec<&'s Value>) -> Self {
        let mut schemas = Vec::new();
        while let Some(schema) = open.pop()
            && schemas.len() < MAX_SCHEMAS
        {
            if let (Some(reference), Some(resolver)) = (schema["$ref"].as_str(), self.resolver) {
                open.extend(resolver.resolve(schema, reference));
            }
            for keyword in ["allOf", "anyOf", "oneOf"] {
                open.extend(json::items(&schema[keyword]));
            }
            schemas.push(schema);
        }
        Self {
            resolver: self.resolver,
            schemas,
        }
    }

    fn below(&self, inner: impl Fn(&'s Value) -> Option<&'s Value>) -> Self {
        self.with(self.schemas.iter().copied().filter_map(inner).collect())
    }

    pub fn field(&self, key: &str) -> Self {
        self.below(|schema| schema["properties"].get(key))
    }

    pub fn items(&self) -> Self {
        self.below(|schema| schema.get("items"))
    }

    pub fn entries(&self) -> Self {
        self.below(|schema| schema.get("additionalProperties"))
    }

    pub fn has_field(&self, key: &str) -> bool {
        self.schemas
            .iter()
            .any(|schema| schema["properties"].get(key).is_some())
    }

    pub fn is_optional(&self, key: &str) -> bool {
        let requires = |schema: &&Value| json::items(&schema["required"]).any(|name| name == key);
        self.has_field(key) && !self.schemas.iter().any(requires)
    }

    /// Whether it describes keys that it does not name. Merely allowing them is the default, and says nothing.
    pub fn has_entries(&self) -> bool {
        let describes = |schema: &Value| json::members(schema).next().is_some();
        self.schemas.iter().any(|schema| {
            ["additionalProperties", "patternProperties", "propertyNames"]
                .iter()
                .any(|keyword| describes(&schema[keyword]))
        })
    }
}

//! Which parts of a schema document are schemas, as opposed to names and data.

use std::borrow::Cow;

use serde_json::Value;

use crate::base::json::{self, child_pointer};

/// A schema directly inside another.
pub struct Child<'a> {
    pub keyword: &'a str,
    /// Its key or index, under a keyword that holds several.
    pub member: Option<Cow<'a, str>>,
    pub schema: &'a Value,
}

impl Child<'_> {
    pub fn pointer(&self, parent: &str) -> String {
        let pointer = child_pointer(parent, self.keyword);
        self.member
            .as_ref()
            .map(|member| child_pointer(&pointer, member))
            .unwrap_or(pointer)
    }
}

/// How a keyword holds its subschemas.
pub enum Holds {
    ByName,
    OneOrList,
}

pub fn holds(keyword: &str) -> Option<Holds> {
    match keyword {
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
        | "dependencies" => Some(Holds::ByName),
        "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else" => Some(Holds::OneOrList),
        _ => None,
    }
}

pub fn children(schema: &Value) -> Vec<Child<'_>> {
    let mut found = Vec::new();
    for (keyword, value) in json::members(schema) {
        let mut add = |member, schema| {
            found.push(Child {
                keyword,
                member,
                schema,
            })
        };
        match (holds(keyword), value) {
            (Some(Holds::ByName), Value::Object(members)) => {
                for (name, schema) in members {
                    add(Some(name.into()), schema);
                }
            }
            (Some(Holds::OneOrList), Value::Array(members)) => {
                for (index, schema) in members.iter().enumerate() {
                    add(Some(index.to_string().into()), schema);
                }
            }
            (Some(Holds::OneOrList), schema) => add(None, schema),
            _ => {}
        }
    }
    found.retain(|child| child.schema.is_object());
    found
}

/// Whether the document declares draft-07 or older, where `$ref` hides its sibling keywords.
pub fn is_legacy(root: &Value) -> bool {
    root.get("$schema")
        .and_then(Value::as_str)
        .is_some_and(|dialect| dialect.contains("json-schema.org/draft-0"))
}

//! Builds the arguments of a call from its schema.

use jsonschema::Validator;
use serde_json::{Map, Value};

use super::flat::{flattened, type_of};
use super::scalars::{self, Scalar, Seed};
use crate::base::json;
use crate::schema::{Resolver, referee, smallest_example};

const MAX_DEPTH: usize = 12;
const MAX_OPTIONAL_DEPTH: usize = 3;
/// Required fields can double at each level.
const MAX_VALUES: usize = 2_000;
const MAX_ITEMS: u64 = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum ValueSource {
    MadeUp,
    /// The schema's own examples and defaults, where it has them.
    Stated,
}

/// A text that shows where an argument went.
#[derive(Clone, Debug)]
pub struct Mark {
    /// The names that lead to the argument.
    pub path: Vec<String>,
    pub text: String,
}

#[derive(Clone)]
pub struct Arguments {
    pub value: Value,
    pub marks: Vec<Mark>,
}

pub struct Generator<'s> {
    root: &'s Value,
    resolver: Resolver<'s>,
    validator: Option<Validator>,
}

/// The making of one call's arguments.
struct Making<'g, 's> {
    generator: &'g Generator<'s>,
    source: ValueSource,
    /// The optional argument to add.
    wanted: &'g [String],
    path: Vec<String>,
    marks: Vec<Mark>,
    values: usize,
}

impl<'s> Generator<'s> {
    pub fn new(root: &'s Value) -> Self {
        Self {
            root,
            resolver: Resolver::new(root),
            validator: referee::validator(root).ok(),
        }
    }

    /// Never, if the referee cannot load the schema.
    pub fn accepts(&self, arguments: &Value) -> bool {
        self.validator
            .as_ref()
            .is_some_and(|validator| validator.is_valid(arguments))
    }

    fn flat(&self, schema: &Value) -> Value {
        flattened(schema, self.root, &self.resolver)
    }

    /// The object that a schema describes, or that each item of its list is.
    fn object_in(&self, schema: &Value) -> Value {
        let flat = self.flat(schema);
        if type_of(&flat) == "array" {
            self.flat(&flat["items"])
        } else {
            flat
        }
    }

    /// Whether the schema names the argument at the end of a path, in any branch of a union.
    pub fn declares(&self, path: &[String]) -> bool {
        let mut schema = self.root.clone();
        for name in path {
            let mut objects = vec![self.object_in(&schema)];
            for branch in json::items(&schema["anyOf"]).chain(json::items(&schema["oneOf"])) {
                objects.push(self.object_in(branch));
            }
            let Some(field) = objects
                .iter()
                .find_map(|object| object["properties"].get(name))
            else {
                return false;
            };
            schema = field.clone();
        }
        true
    }

    /// With what is required, and nothing else. `None` if no such arguments were found.
    pub fn required(&self, source: ValueSource) -> Option<Arguments> {
        self.with(&[], source).or_else(|| {
            let value = smallest_example(self.root)?;
            (value.is_object() && self.accepts(&value)).then(|| Arguments {
                value,
                marks: Vec::new(),
            })
        })
    }

    /// With one optional argument too. `None` if the referee rejects that.
    pub fn with(&self, optional: &[String], source: ValueSource) -> Option<Arguments> {
        let mut making = Making {
            generator: self,
            source,
            wanted: optional,
            path: Vec::new(),
            marks: Vec::new(),
            values: 0,
        };
        let value = making.object(&self.flat(self.root));
        self.accepts(&value).then_some(Arguments {
            value,
            marks: making.marks,
        })
    }

    /// The paths of at most `limit` optional arguments. Outer ones come first.
    pub fn optional_paths(&self, limit: usize) -> Vec<Vec<String>> {
        let mut paths = Vec::new();
        let mut level = vec![(Vec::new(), self.flat(self.root))];
        for _ in 0..MAX_OPTIONAL_DEPTH {
            let mut next = Vec::new();
            for (path, object) in &level {
                for (name, field) in json::members(&object["properties"]) {
                    let path = [&path[..], std::slice::from_ref(name)].concat();
                    if !is_required(object, name) {
                        paths.push(path.clone());
                    }
                    if next.len() < MAX_VALUES {
                        next.push((path, self.object_in(field)));
                    }
                    if paths.len() == limit {
                        return paths;
                    }
                }
            }
            level = next;
        }
        paths
    }

    /// The same arguments with each further value of the flag, enum or small number at `path`. Such a
    /// value cannot be found again, so only a second one shows whether it counts.
    pub fn others(&self, arguments: &Arguments, path: &[String]) -> Vec<Arguments> {
        let (mut schema, mut pointer) = (self.flat(self.root), String::new());
        for name in path {
            schema = self.flat(&schema["properties"][name]);
            pointer += &json::pointer([name]);
            if type_of(&schema) == "array" {
                schema = self.flat(&schema["items"]);
                pointer += "/0";
            }
        }
        let Some(own) = arguments.value.pointer(&pointer) else {
            return Vec::new();
        };
        let is_traced = arguments
            .marks
            .iter()
            .any(|mark| mark.path.starts_with(path));
        let candidates = match (&schema["enum"], own.as_bool(), own.as_i64()) {
            (Value::Array(listed), ..) => listed.iter().take(MAX_ITEMS as usize).cloned().collect(),
            (_, Some(flag), _) => vec![Value::from(!flag)],
            (_, _, Some(number)) if !is_traced => vec![number.saturating_sub(1).into()],
            _ => Vec::new(),
        };
        let mut others = Vec::new();
        for candidate in candidates
            .into_iter()
            .filter(|value| !value.is_null() && value != own)
        {
            let mut other = arguments.clone();
            if let Some(place) = other.value.pointer_mut(&pointer) {
                *place = candidate;
            }
            if self.accepts(&other.value) {
                others.push(other);
            }
        }
        others
    }
}

fn is_required(object: &Value, name: &str) -> bool {
    json::items(&object["required"]).any(|required| required == name)
}

impl Making<'_, '_> {
    /// `position` is that of an item in its list.
    fn value(&mut self, schema: &Value, position: usize) -> Value {
        self.values += 1;
        if self.path.len() > MAX_DEPTH || self.values > MAX_VALUES {
            return Value::Null;
        }
        let flat = self.generator.flat(schema);
        if let Some(chosen) = self.listed_value(&flat, position) {
            return chosen;
        }
        let place = format!("{}#{position}", self.path.join("/"));
        let seed = Seed::new(&place, self.path.last().map_or("", String::as_str));
        let scalar = match (type_of(&flat), scalars::stated(&flat)) {
            ("object", _) => return self.object(&flat),
            ("array", _) => return self.array(&flat),
            ("null", _) => Scalar::plain(Value::Null),
            ("boolean", _) => Scalar::plain(flat["default"] != true),
            ("string", Some(own @ Value::String(_)))
            | ("integer" | "number", Some(own @ Value::Number(_)))
                if self.source == ValueSource::Stated =>
            {
                Scalar::plain(own)
            }
            ("integer" | "number", _) => seed.number(&flat),
            _ => seed.string(&flat),
        };
        if let Some(text) = scalar.trace {
            self.marks.push(Mark {
                path: self.path.clone(),
                text,
            });
        }
        scalar.value
    }

    /// The default of an optional argument would show nothing.
    fn listed_value(&self, flat: &Value, position: usize) -> Option<Value> {
        if let Some(only) = flat.get("const") {
            return Some(only.clone());
        }
        let listed = json::items(&flat["enum"]).filter(|value| !value.is_null());
        let mut telling = listed
            .clone()
            .filter(|value| self.path != self.wanted || **value != flat["default"]);
        telling.nth(position).or(listed.last()).cloned()
    }

    fn object(&mut self, flat: &Value) -> Value {
        let mut names = Vec::from_iter(json::items(&flat["required"]).filter_map(Value::as_str));
        if let Some([next, ..]) = self.wanted.strip_prefix(&self.path[..]) {
            names.push(next);
        }
        let mut members = Map::new();
        for name in names {
            if !members.contains_key(name) {
                self.path.push(name.to_owned());
                let field = flat["properties"]
                    .get(name)
                    .unwrap_or(&flat["additionalProperties"]);
                members.insert(name.to_owned(), self.value(field, 0));
                self.path.pop();
            }
        }
        let is_free_form = flat.get("properties").is_none_or(json::is_blank)
            && flat["additionalProperties"] != false;
        if members.is_empty() && is_free_form && !self.path.is_empty() {
            members.insert("key".into(), self.value(&flat["additionalProperties"], 0));
        }
        members.into()
    }

    fn array(&mut self, flat: &Value) -> Value {
        let tuple =
            Vec::from_iter(json::items(&flat["prefixItems"]).chain(json::items(&flat["items"])));
        let least = flat["minItems"].as_u64().unwrap_or(0).clamp(1, MAX_ITEMS) as usize;
        let mut items = Vec::new();
        for position in 0..least.max(tuple.len()) {
            items.push(self.value(
                tuple.get(position).copied().unwrap_or(&flat["items"]),
                position,
            ));
        }
        items.into()
    }
}

//! Random schemas, edits and values over a universe so small that samples often fall between two schemas.
//!
//! Every choice comes from a stream of bytes, so a seeded generator and a fuzzer can both drive it.

use serde_json::{Map, Value, json};

const KEYS: [&str; 3] = ["a", "b", "c"];
const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "null", "array", "object",
];
const TEXTS: [&str; 10] = ["", "a", "b", "ab", "ba", "abc", "7", "a7", "A", "aaaa"];
const PATTERNS: [&str; 8] = [
    "^a", "b$", "^[a-z]+$", "^\\d*$", "a|7", "^(ab)*$", "^.{1,2}$", "^(?!a)",
];
const NUMBERS: [&str; 10] = ["-1", "0", "0.5", "1", "1.5", "2", "3", "4", "6", "0.25"];

pub struct Dice<'b> {
    bytes: &'b mut dyn FnMut() -> u8,
    /// Whether an object may leave keys undeclared, which brings the bent rules into play.
    pub is_sparse: bool,
}

impl<'b> Dice<'b> {
    pub fn new(bytes: &'b mut dyn FnMut() -> u8) -> Self {
        Self {
            bytes,
            is_sparse: false,
        }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from((self.bytes)()) % limit
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn several<T>(
        &mut self,
        least: usize,
        most: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..least + self.below(most - least + 1))
            .map(|_| make(self))
            .collect()
    }

    fn keys(&mut self) -> Vec<&'static str> {
        KEYS.into_iter().filter(|_| self.below(5) < 2).collect()
    }

    fn number(&mut self) -> Value {
        self.pick(&NUMBERS).parse().unwrap()
    }

    pub fn value(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 6 } else { 11 }) {
            0 => Value::Null,
            1 => self.pick(&[true, false]).into(),
            2 | 3 => self.number(),
            4 | 5 => self.pick(&TEXTS).into(),
            6 | 7 => self.several(0, 3, |dice| dice.value(depth - 1)).into(),
            _ => self
                .keys()
                .into_iter()
                .map(|key| (key, self.value(depth - 1)))
                .collect(),
        }
    }

    /// A tool's schema, with the random part under `x` and a definition that may refer to itself.
    pub fn root(&mut self) -> Value {
        let (field, shared) = (self.schema(3, true), self.schema(2, false));
        json!({"type": "object", "properties": {"x": field}, "required": ["x"], "$defs": {"shared": shared}})
    }

    fn schema(&mut self, depth: usize, may_refer: bool) -> Value {
        let mut schema = Map::new();
        let kind = self.pick(&TYPES);
        if self.below(4) > 0 {
            schema.insert("type".into(), kind.into());
        }
        for _ in 0..self.below(4) {
            self.constrain(&mut schema, kind, depth, may_refer);
        }
        schema.into()
    }

    fn constrain(
        &mut self,
        schema: &mut Map<String, Value>,
        kind: &str,
        depth: usize,
        may_refer: bool,
    ) {
        let inner = |dice: &mut Self| {
            if depth == 0 {
                json!({})
            } else {
                dice.schema(depth - 1, true)
            }
        };
        let beside = |dice: &mut Self| dice.schema(depth.saturating_sub(1), may_refer);
        let (keyword, value) = match (kind, self.below(16)) {
            (_, 10) => ("enum", self.several(1, 4, |dice| dice.value(0)).into()),
            (_, 11) if may_refer => ("$ref", "#/$defs/shared".into()),
            (_, 12 | 13) if depth > 0 => (
                self.pick(&["anyOf", "oneOf", "allOf"]),
                self.several(1, 3, beside).into(),
            ),
            (_, 14) if depth > 0 => ("not", beside(self)),
            (_, 15) if depth > 0 => {
                schema.insert(self.pick(&["then", "else"]).into(), beside(self));
                ("if", beside(self))
            }
            ("string", 0..=4) => ("pattern", self.pick(&PATTERNS).into()),
            ("string", _) => (self.pick(&["minLength", "maxLength"]), self.below(4).into()),
            ("integer" | "number", 0..=2) => {
                ("multipleOf", self.pick(&[2.0, 3.0, 0.5, 1.5, 0.25]).into())
            }
            ("integer" | "number", _) => (
                self.pick(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
                self.number(),
            ),
            ("array", 0..=2) => ("items", inner(self)),
            ("array", 3) => ("prefixItems", self.several(1, 2, inner).into()),
            ("array", 4) => ("contains", inner(self)),
            ("array", 5) => (
                self.pick(&["uniqueItems", "items"]),
                self.pick(&[true, false]).into(),
            ),
            ("array", _) => (
                self.pick(&["minItems", "maxItems", "minContains", "maxContains"]),
                self.below(3).into(),
            ),
            ("object", 0..=3) => {
                let keys = if self.is_sparse {
                    self.keys()
                } else {
                    KEYS.to_vec()
                };
                let field = |key| {
                    (
                        key,
                        if self.below(3) == 0 {
                            json!({})
                        } else {
                            inner(self)
                        },
                    )
                };
                ("properties", keys.into_iter().map(field).collect())
            }
            ("object", 4) if self.is_sparse => {
                ("additionalProperties", self.pick(&[true, false]).into())
            }
            ("object", 4 | 5) => ("additionalProperties", inner(self)),
            ("object", 6) => (
                "patternProperties",
                json!({self.pick(&["^a", "b|c"]): inner(self)}),
            ),
            ("object", 7) => ("dependentRequired", json!({self.pick(&KEYS): self.keys()})),
            ("object", 8) => ("propertyNames", json!({"pattern": self.pick(&PATTERNS)})),
            ("object", 9) => (
                self.pick(&["minProperties", "maxProperties"]),
                self.below(3).into(),
            ),
            ("object", _) => ("required", self.keys().into()),
            _ => (
                "type",
                json!([kind, self.pick(&["string", "integer", "array", "object"])]),
            ),
        };
        schema.insert(keyword.into(), value);
    }

    /// `root` after one to three edits.
    pub fn edited(&mut self, root: &Value) -> Value {
        let mut root = root.clone();
        for _ in 0..=self.below(3) {
            let places = places(&root);
            let place = &places[self.below(places.len())];
            let schema = root.pointer_mut(place).unwrap().as_object_mut().unwrap();
            let kind = schema
                .get("type")
                .and_then(Value::as_str)
                .unwrap_or(self.pick(&TYPES))
                .to_owned();
            match self.below(6) {
                0 | 1 if !schema.is_empty() => {
                    _ = schema
                        .shift_remove(&schema.keys().nth(self.below(schema.len())).unwrap().clone())
                }
                2 => _ = schema.insert("type".into(), self.pick(&TYPES).into()),
                _ => self.constrain(schema, &kind, 1, place.starts_with("/properties")),
            }
        }
        root
    }
}

/// A pointer to every schema object in the random part of `root`, outermost first.
pub fn places(root: &Value) -> Vec<String> {
    let mut places = vec!["/properties/x".to_owned(), "/$defs/shared".to_owned()];
    let mut next = 0;
    while let Some(place) = places.get(next).cloned() {
        for (keyword, value) in root
            .pointer(&place)
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
        {
            match (keyword.as_str(), value) {
                ("properties" | "patternProperties", Value::Object(members)) => {
                    places.extend(members.keys().map(|key| format!("{place}/{keyword}/{key}")));
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(items)) => {
                    places
                        .extend((0..items.len()).map(|index| format!("{place}/{keyword}/{index}")));
                }
                (
                    "items" | "contains" | "not" | "if" | "then" | "else" | "additionalProperties",
                    Value::Object(_),
                ) => {
                    places.push(format!("{place}/{keyword}"));
                }
                _ => {}
            }
        }
        next += 1;
    }
    places
}

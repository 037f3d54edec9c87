//! JSON text into a value, exactly as it is written.
//!
//! `serde_json`'s own builder keeps the last of two equal keys, and reads keys such as
//! `$serde_json::private::Number` as instructions to itself. This one uses its syntax and nothing else.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::encoding;
use super::error::{Error, Result};
use super::text::quoted;

pub const MAX_NESTING: usize = 128;

pub fn parse(file: &str, text: &str) -> Result<Value> {
    read(text).map_err(|error| {
        encoding::reject_conflict_markers(file, text)
            .err()
            .unwrap_or(explained(file, text, &error))
    })
}

pub fn read(text: &str) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let value = Builder { text, depth: 0 }.deserialize(&mut parser)?;
    parser.end().map(|()| value)
}

pub fn repeated_key(key: &str) -> String {
    format!("has the duplicate key {}. Keep one.", quoted(key))
}

/// The message without its position.
pub fn cause(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&position).to_owned()
}

fn explained(file: &str, text: &str, error: &serde_json::Error) -> Error {
    let line = error.line().max(1);
    if error.is_data() {
        return Error::malformed(file, line, cause(error));
    }
    let on_line = text.lines().nth(line - 1).unwrap_or_default();
    let (before, rest) =
        on_line.split_at(on_line.floor_char_boundary(error.column().saturating_sub(1)));
    let hint = match rest {
        _ if rest.starts_with("//") || rest.starts_with("/*") => " JSON has no comments.",
        _ if rest.starts_with([']', '}'])
            && (before.trim().is_empty() || before.trim_end().ends_with(',')) =>
        {
            " JSON allows no comma after the last item."
        }
        _ if before
            .rsplit_once("\\u")
            .is_some_and(|(_, code)| code.len() <= 6 && code.starts_with(['d', 'D'])) =>
        {
            " Half of a surrogate pair is not text."
        }
        _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            " JSON has no NaN or Infinity."
        }
        _ => "",
    };
    Error::malformed(
        file,
        line,
        format!(
            "is not valid JSON: {}.{hint} Fix it, or generate it again.",
            cause(error)
        ),
    )
}

#[derive(Clone, Copy)]
struct Builder<'t> {
    text: &'t str,
    depth: usize,
}

impl Builder<'_> {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let too_deep = || {
            format!(
                "nests deeper than the limit of {MAX_NESTING} levels. Move deep parts into `$defs`."
            )
        };
        if self.depth < MAX_NESTING {
            Ok(Self {
                depth: self.depth + 1,
                ..self
            })
        } else {
            Err(E::custom(too_deep()))
        }
    }
}

impl<'t> DeserializeSeed<'t> for Builder<'t> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'t>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'t> Visitor<'t> for Builder<'t> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut access: A) -> Result<Value, A::Error> {
        let inner = self.inner()?;
        std::iter::from_fn(|| access.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'t>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = access.next_key_seed(KeyReader(self.text))? {
            let Some(key) = key else {
                return access
                    .next_value::<String>()?
                    .parse()
                    .map(Value::Number)
                    .map_err(de::Error::custom);
            };
            match map.entry(key) {
                Entry::Occupied(entry) => return Err(de::Error::custom(repeated_key(entry.key()))),
                Entry::Vacant(entry) => _ = entry.insert(access.next_value_seed(self.inner()?)?),
            }
        }
        self.inner().map(|_| map.into())
    }
}

/// An exact number arrives as a map with one key of `serde_json`'s own. That key, not part of the text, is `None`.
struct KeyReader<'t>(&'t str);

impl<'t> DeserializeSeed<'t> for KeyReader<'t> {
    type Value = Option<String>;

    fn deserialize<D: de::Deserializer<'t>>(
        self,
        deserializer: D,
    ) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'t> Visitor<'t> for KeyReader<'t> {
    type Value = Option<String>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(Some(key.to_owned()))
    }

    fn visit_borrowed_str<E>(self, key: &'t str) -> Result<Self::Value, E> {
        Ok(self
            .0
            .as_bytes()
            .as_ptr_range()
            .contains(&key.as_ptr())
            .then(|| key.to_owned()))
    }
}

//! YAML 1.2, read and written as JSON values.

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::snapshot::{MAX_BYTES, MAX_NESTING};

const RESERVED: &str = "$serde_json::private::";

pub fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T> {
    // `serde_json` would take such a key as an instruction to itself, and read another value than is written.
    if let Some(at) = text.find(RESERVED) {
        let cause = format!("has a name that starts with {RESERVED}, which YAML cannot hold here. Save it as JSON.");
        return Err(Error::malformed(file, encoding::line_at(text.as_bytes(), at), cause));
    }
    let options = serde_saphyr::options! {
        // `no` and `on` are enum values far more often than booleans.
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_NESTING,
            max_events: 8_000_000,
            max_nodes: 4_000_000,
            max_total_scalar_bytes: MAX_BYTES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map(|location| location.line() as usize).filter(|line| *line > 0);
        let cause = match error.to_string() {
            cause if cause.contains("budget") => format!(
                "is past the limits for YAML: {MAX_NESTING} levels of nesting, and 4 million values, a million of them through aliases. Simplify it."
            ),
            cause => format!("is not valid YAML: {cause}. Fix that line."),
        };
        Error::malformed(file, line, cause)
    })
}

pub fn write(value: &Value) -> Result<String> {
    serde_saphyr::to_string(&Plain(value)).map_err(|error| Error::Usage(format!("cannot write YAML: {error}")))
}

/// `serde_json` hands its exact numbers to other formats as a private structure, so they are spelled out here.
struct Plain<'v>(&'v Value);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Number(number) => match (number.as_i128(), number.as_f64()) {
                (Some(whole), _) => serializer.serialize_i128(whole),
                (_, float) => serializer.serialize_f64(float.unwrap_or(f64::MAX)),
            },
            Value::Array(items) => serializer.collect_seq(items.iter().map(Plain)),
            Value::Object(map) => serializer.collect_map(map.iter().map(|(key, value)| (key, Plain(value)))),
            other => other.serialize(serializer),
        }
    }
}

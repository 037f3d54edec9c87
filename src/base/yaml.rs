//! YAML 1.2, read and written as JSON values.
//!
//! Values are built from the parser's events, because serde would round every decimal to a float.

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::encoding::{self, MAX_BYTES};
use super::error::{Error, Result};
use super::json_text::{MAX_NESTING, repeated_key};

const MAX_VALUES: usize = 4_000_000;
const MAX_ALIASED: usize = 1_000_000;

/// What a value adds to a document once its aliases are written out.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

/// A sequence or mapping that has yet to end.
struct OpenCollection {
    value: Value,
    anchor: usize,
    size: Size,
    key: Option<PendingKey>,
    merged: Vec<Value>,
}

enum PendingKey {
    Name(String),
    Merge,
}

#[derive(Default)]
struct YamlBuilder {
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, (Value, Size)>,
    root: Option<Value>,
    total: Size,
    copied: usize,
}

pub fn parse(file: &str, text: &str) -> Result<Value> {
    encoding::reject_conflict_markers(file, text)?;
    let mut builder = YamlBuilder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Error::malformed(
                file,
                error.marker().line(),
                format!("is not valid YAML: {}. Fix that line.", error.info()),
            )
        })?;
        builder
            .take(event)
            .map_err(|cause| Error::malformed(file, span.start.line(), cause))?;
    }
    Ok(builder.root.unwrap_or_default())
}

impl YamlBuilder {
    fn take(&mut self, event: Event<'_>) -> Result<(), String> {
        let wants_key = self
            .open
            .last()
            .is_some_and(|open| open.value.is_object() && open.key.is_none());
        let anchor = event.anchor_id().unwrap_or(0);
        let one = |bytes| Size {
            values: 1,
            bytes,
            depth: 0,
        };
        match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                let value = if matches!(event, Event::MappingStart { .. }) {
                    Map::new().into()
                } else {
                    Value::Array(Vec::new())
                };
                self.open.push(OpenCollection {
                    value,
                    anchor,
                    size: one(0),
                    key: None,
                    merged: Vec::new(),
                });
                self.grow(one(0), false)
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let Some(mut open) = self.open.pop() else {
                    return Ok(());
                };
                for source in open.merged {
                    let (Value::Object(own), Value::Object(source)) = (&mut open.value, source)
                    else {
                        return Err("merges something that is not a mapping. Fix the `<<`.".into());
                    };
                    for (key, member) in source {
                        own.entry(key).or_insert(member);
                    }
                }
                open.size.depth += 1;
                self.finish(open.value, open.size, open.anchor)
            }
            Event::Scalar {
                value: text,
                style,
                tag,
                ..
            } => {
                let is_plain = match tag.as_ref().and_then(|tag| tag.core_suffix()) {
                    Some(suffix) => suffix != "str",
                    None => matches!(style, ScalarStyle::Plain { .. }),
                };
                let is_merge = wants_key && is_plain && text == "<<";
                if is_merge && let Some(open) = self.open.last_mut() {
                    open.key = Some(PendingKey::Merge);
                    return Ok(());
                }
                self.grow(one(text.len()), false)?;
                let value = if is_plain && !wants_key {
                    scalar(&text)?
                } else {
                    text.as_ref().into()
                };
                self.finish(value, one(text.len()), anchor)
            }
            Event::Alias { anchor_id, .. } => {
                let known = self.anchors.get(&anchor_id).cloned();
                let (value, size) =
                    known.ok_or("has an alias inside its own anchor. Use `$ref` instead.")?;
                self.grow(size, true)?;
                self.finish(value, size, 0)
            }
            _ => Ok(()),
        }
    }

    fn grow(&mut self, size: Size, is_copy: bool) -> Result<(), String> {
        self.total.values += size.values;
        self.total.bytes += size.bytes;
        self.copied += if is_copy { size.values } else { 0 };
        let fits = self.total.values <= MAX_VALUES
            && self.total.bytes <= 2 * MAX_BYTES
            && self.copied <= MAX_ALIASED;
        (fits && self.open.len() + size.depth <= MAX_NESTING).then_some(()).ok_or_else(|| {
            format!("is past the limits for YAML: {MAX_NESTING} levels of nesting, and 4 million values, a million of them through aliases. Simplify it.")
        })
    }

    fn finish(&mut self, value: Value, size: Size, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
            self.grow(size, true)?;
            self.anchors.insert(anchor, (value.clone(), size));
        }
        let Some(open) = self.open.last_mut() else {
            let is_first = value.is_null() || self.root.replace(value).is_none();
            return is_first
                .then_some(())
                .ok_or_else(|| "has several YAML documents. Keep one.".into());
        };
        open.size.values += size.values;
        open.size.bytes += size.bytes;
        open.size.depth = open.size.depth.max(size.depth);
        match (&mut open.value, open.key.take(), value) {
            (Value::Array(items), _, item) => items.push(item),
            (mapping, None, Value::String(key)) if mapping.get(&key).is_some() => {
                return Err(repeated_key(&key));
            }
            (_, None, Value::String(key)) => open.key = Some(PendingKey::Name(key)),
            (_, None, _) => return Err("has a key that is not text. Put quotes around it.".into()),
            (_, Some(PendingKey::Merge), Value::Array(sources)) => open.merged.extend(sources),
            (_, Some(PendingKey::Merge), source) => open.merged.push(source),
            (mapping, Some(PendingKey::Name(key)), member) => mapping[key] = member,
        }
        Ok(())
    }
}

/// The core schema: `no` and `on` are enum values far more often than booleans.
fn scalar(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if [".inf", ".nan"]
            .iter()
            .any(|it| text.trim_start_matches(['+', '-']).eq_ignore_ascii_case(it)) =>
        {
            return Err(format!(
                "has the number {text}, which JSON cannot hold. Remove it, or put quotes around it."
            ));
        }
        _ => number(text).unwrap_or_else(|| text.into()),
    })
}

fn number(text: &str) -> Option<Value> {
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or(("", text.strip_prefix('+').unwrap_or(text)), |it| ("-", it));
    digits
        .strip_prefix('.')
        .unwrap_or(digits)
        .chars()
        .next()
        .filter(char::is_ascii_digit)?;
    let digits = digits.replace('_', "");
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| digits.starts_with(prefix));
    let spelled = match radix {
        Some((_, radix)) => u128::from_str_radix(&digits[2..], radix).ok()?.to_string(),
        None => {
            let (mantissa, exponent) =
                digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
            let mantissa = mantissa
                .strip_suffix('.')
                .unwrap_or(mantissa)
                .trim_start_matches('0');
            let zero = if mantissa.is_empty() || mantissa.starts_with('.') {
                "0"
            } else {
                ""
            };
            format!("{zero}{mantissa}{exponent}")
        }
    };
    format!("{sign}{spelled}").parse().ok().map(Value::Number)
}

pub fn write(value: &Value) -> Result<String> {
    serde_saphyr::to_string(&Plain(value))
        .map_err(|error| Error::Usage(format!("cannot write YAML: {error}")))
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
            Value::Object(map) => {
                serializer.collect_map(map.iter().map(|(key, value)| (key, Plain(value))))
            }
            other => other.serialize(serializer),
        }
    }
}

//! JSON values compared by meaning, and JSON Pointers.

use std::borrow::Cow;

use serde_json::Value;

use super::decimal::Decimal;

/// Equality that ignores key order and the spelling of numbers.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => {
            a == b || Decimal::from_json(a).is_some_and(|a| Some(a) == Decimal::from_json(b))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => left == right,
    }
}

/// [`equal`], for values that may be absent.
pub fn equal_or_absent(left: Option<&Value>, right: Option<&Value>) -> bool {
    match (left, right) {
        (Some(left), Some(right)) => equal(left, right),
        (left, right) => left.is_none() && right.is_none(),
    }
}

/// Text that two values share exactly when they are [`equal`].
pub fn identity(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_u64() => number.to_string(),
        Value::Number(number) => {
            Decimal::from_json(number).map_or_else(|| number.to_string(), |n| n.to_string())
        }
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(identity).collect::<Vec<_>>().join(",")
        ),
        Value::Object(map) => {
            let mut entries: Vec<_> = map
                .iter()
                .map(|(key, value)| format!("{key:?}:{}", identity(value)))
                .collect();
            entries.sort_unstable();
            format!("{{{}}}", entries.join(","))
        }
        _ => value.to_string(),
    }
}

/// `Value::get`, but quick for a schema's few keywords, where a search beats hashing.
pub fn member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    match object.as_object()? {
        map if map.len() > 16 => map.get(key),
        map => map
            .iter()
            .find(|(own, _)| *own == key)
            .map(|(_, value)| value),
    }
}

/// The members of an object. Any other value has none.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> + Clone {
    value.as_object().into_iter().flatten()
}

/// The items of an array. Any other value has none.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().into_iter().flatten()
}

/// `pointer` with one more segment.
pub fn child_pointer(pointer: &str, segment: &str) -> String {
    if segment.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        return format!(
            "{pointer}/{}",
            segment.replace('~', "~0").replace('/', "~1")
        );
    }
    [pointer, segment].join("/")
}

/// The JSON Pointer with these segments.
pub fn pointer(segments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    segments
        .into_iter()
        .fold(String::new(), |pointer, segment| {
            child_pointer(&pointer, segment.as_ref())
        })
}

/// A string as it is, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// The unescaped segments of a JSON Pointer.
pub fn segments(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|segment| segment.replace("~1", "/").replace("~0", "~"))
}

/// The first JSON object or array in a model's answer, which may have prose or a code fence around it.
pub fn embedded(text: &str) -> Option<Value> {
    let starts = text.match_indices(['{', '[']).take(8);
    starts
        .filter_map(|(start, _)| {
            serde_json::Deserializer::from_str(&text[start..])
                .into_iter()
                .next()?
                .ok()
        })
        .next()
}

/// Whether a value holds, at any depth, what looks like the declaration of fields.
pub fn resembles_schema(value: &Value) -> bool {
    const TYPES: [&str; 6] = ["object", "string", "integer", "number", "boolean", "array"];
    match value {
        Value::Object(map) => {
            let has_type = value["type"]
                .as_str()
                .is_some_and(|name| TYPES.contains(&name));
            has_type
                || value["properties"].is_object()
                || map.contains_key("$ref")
                || map.values().any(resembles_schema)
        }
        Value::Array(items) => items.iter().any(resembles_schema),
        Value::String(text) => text.starts_with('{') && text.contains("\"properties\""),
        _ => false,
    }
}

/// Whether a value says as little as leaving it out.
pub fn is_blank(value: &Value) -> bool {
    value == ""
        || value.is_null()
        || value.as_object().is_some_and(|it| it.is_empty())
        || value.as_array().is_some_and(Vec::is_empty)
}

/// Calls `action` on a value and on all within it, outermost first, each with its path.
pub fn visit<'v>(
    value: &'v Value,
    path: &mut Vec<Cow<'v, str>>,
    action: &mut impl FnMut(&[Cow<'v, str>], &'v Value),
) {
    action(path, value);
    let items = items(value)
        .enumerate()
        .map(|(index, item)| (index.to_string().into(), item));
    for (key, child) in items.chain(members(value).map(|(key, it)| (key.into(), it))) {
        path.push(key);
        visit(child, path, action);
        path.pop();
    }
}

/// Each scalar and each empty list or object in a value, with its pointer.
pub fn leaves(value: &Value) -> Vec<(String, &Value)> {
    let mut leaves = Vec::new();
    visit(value, &mut Vec::new(), &mut |path, inner| {
        if members(inner).next().is_none() && items(inner).next().is_none() {
            leaves.push((pointer(path), inner));
        }
    });
    leaves
}

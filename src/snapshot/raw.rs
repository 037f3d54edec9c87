//! JSON that is checked but not built. Most tools in a large snapshot never need more.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object's keys and values as written, duplicates included.
pub struct Members<'t>(pub Vec<(&'t str, &'t str)>);

impl<'t> Members<'t> {
    pub fn of(text: &'t str) -> Option<Self> {
        text.starts_with('{').then(|| serde_json::from_str(text).ok())?
    }

    pub fn iter(&self) -> impl Iterator<Item = (Cow<'t, str>, &'t str)> {
        self.0.iter().map(|(key, value)| (string(key).unwrap_or_default(), *value))
    }

    /// The value of `key`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&'t str> {
        self.iter().find(|(name, value)| name == key && *value != "null").map(|(_, value)| value)
    }

    /// The second spelling of a key that is there twice.
    pub fn repeated_key(&self) -> Option<&'t str> {
        let mut seen = foldhash::HashSet::default();
        self.0.iter().map(|(key, _)| *key).find(|key| !seen.insert(string(key)))
    }

    /// Where the whole object stands in `text`. `None` if it is empty.
    pub fn span(&self, text: &str) -> Option<Range<usize>> {
        let start = text[..span(text, self.0.first()?.0).start].trim_ascii_end().len() - 1;
        let last = span(text, self.0.last()?.1).end;
        Some(start..text.len() - text[last..].trim_ascii_start().len() + 1)
    }
}

impl<'t> Deserialize<'t> for Members<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect;
        impl<'t> Visitor<'t> for Collect {
            type Value = Members<'t>;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Members<'t>, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry::<&RawValue, &RawValue>().transpose());
                entries
                    .map(|entry| entry.map(|(key, value)| (key.get(), value.get())))
                    .collect::<Result<_, _>>()
                    .map(Members)
            }
        }
        deserializer.deserialize_map(Collect)
    }
}

pub fn items(text: &str) -> Vec<&str> {
    serde_json::from_str::<Vec<&RawValue>>(text).unwrap_or_default().into_iter().map(RawValue::get).collect()
}

/// The text of a JSON string.
pub fn string(raw: &str) -> Option<Cow<'_, str>> {
    let inner = raw.strip_prefix('"')?.strip_suffix('"')?;
    if inner.bytes().any(|byte| byte == b'\\') {
        serde_json::from_str(raw).ok().map(Cow::Owned)
    } else {
        Some(inner.into())
    }
}

/// What went wrong, without the parser's position, which is within a part of the file.
pub fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
}

/// Where `part`, a slice of `text`, stands in it.
pub fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

/// The offset past the closing quote of a string whose text starts at `at`.
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
        if bytes[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// The offset and the byte of each bracket outside strings.
fn brackets(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let byte = *bytes.get(at)?;
            at += 1;
            match byte {
                b'{' | b'}' | b'[' | b']' => return Some((at - 1, byte)),
                b'"' => at = string_end(bytes, at)?,
                _ => {}
            }
        }
    })
}

/// The offset at which `text` nests deeper than `limit`.
pub fn too_deep(text: &str, limit: usize) -> Option<usize> {
    let openers = |opener| memchr::memchr_iter(opener, text.as_bytes()).count();
    if openers(b'{') + openers(b'[') <= limit {
        return None;
    }
    let mut depth = 0usize;
    let mut nested = brackets(text).map(|(at, byte)| {
        depth = if matches!(byte, b'{' | b'[') { depth + 1 } else { depth.saturating_sub(1) };
        (at, depth)
    });
    nested.find(|(_, depth)| *depth > limit).map(|(at, _)| at)
}

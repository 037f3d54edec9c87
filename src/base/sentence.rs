//! Text for a report, in spans, so that each format can set names apart from words in its own way.

use std::fmt;

use serde_json::Value;

use super::text::{self, MAX_NAME_CHARS, clip};
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sentence(Vec<Span>);

/// Any span may hold untrusted text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    Words(String),
    /// A name or a string value. Plain text puts it in double quotes.
    Name(String),
    /// JSON, a path or a pattern. Plain text shows it as it is.
    Code(String),
    /// Something to type. Plain text puts it in backticks.
    Command(String),
}

/// Joins words, numbers and sentences: `sentence!["The tool ", named(tool), " was removed"]`.
macro_rules! sentence {
    ($($part:expr),* $(,)?) => {{
        let mut whole = $crate::base::sentence::Sentence::default();
        $(whole.push($part);)*
        whole
    }};
}
pub(crate) use sentence;

pub fn named(text: &str) -> Sentence {
    Span::Name(clip(text, MAX_NAME_CHARS).into_owned()).into()
}

pub fn code(text: impl Into<String>) -> Sentence {
    Span::Code(text.into()).into()
}

pub fn command(text: impl Into<String>) -> Sentence {
    Span::Command(text.into()).into()
}

/// A JSON value in about `limit` characters at most.
pub fn shown(value: &Value, limit: usize) -> Sentence {
    match value {
        Value::String(text) => Span::Name(clip(text, limit).into_owned()).into(),
        Value::Array(_) | Value::Object(_) => code(text::brief(value, limit)),
        _ => text::brief(value, limit).into(),
    }
}

/// `a`, `a and b`, `a, b and c`. Past `limit` items, it says how many more there are.
pub fn joined(items: impl IntoIterator<Item = impl Into<Sentence>>, limit: usize) -> Sentence {
    let mut items = items.into_iter();
    let mut shown: Vec<Sentence> = items.by_ref().take(limit).map(Into::into).collect();
    let more = items.count();
    if more > 0 {
        shown.push(sentence![more, " more"]);
    }
    let last = shown.len().saturating_sub(1);
    let mut whole = Sentence::default();
    for (position, item) in shown.into_iter().enumerate() {
        if position > 0 {
            whole.push(if position == last { " and " } else { ", " });
        }
        whole.push(item);
    }
    whole
}

/// A [`joined`] list of names.
pub fn named_list(names: impl IntoIterator<Item = impl AsRef<str>>, limit: usize) -> Sentence {
    joined(names.into_iter().map(|each| named(each.as_ref())), limit)
}

impl Sentence {
    /// Plain text in which whatever stands between two backticks is set apart.
    pub fn with_backticks(text: &str) -> Self {
        let mut whole = Self::default();
        for (position, part) in text.split('`').enumerate() {
            whole.push(if position % 2 == 0 {
                part.into()
            } else {
                command(part)
            });
        }
        whole
    }

    pub fn push(&mut self, part: impl Into<Self>) {
        let part = part.into();
        if self.0.is_empty() {
            *self = part;
            return;
        }
        for span in part.0 {
            // Formats judge whole words, so a word must not lie across two spans.
            match (self.0.last_mut(), span) {
                (Some(Span::Words(earlier)), Span::Words(more)) => earlier.push_str(&more),
                (_, span) => self.0.push(span),
            }
        }
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_name(&self, wanted: &str) -> bool {
        let wanted = clip(wanted, MAX_NAME_CHARS);
        self.0
            .iter()
            .any(|span| matches!(span, Span::Name(name) if *name == wanted))
    }

    /// A name at the start keeps its case.
    pub fn capitalized(mut self) -> Self {
        if let Some(Span::Words(words)) = self.0.first_mut() {
            *words = text::capitalized(words);
        }
        self
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for span in &self.0 {
            match span {
                Span::Words(text) | Span::Code(text) => out.write_str(text)?,
                Span::Name(name) => write!(out, "{}", Value::from(name.as_str()))?,
                Span::Command(command) => write!(out, "`{command}`")?,
            }
        }
        Ok(())
    }
}

impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<Span> for Sentence {
    fn from(span: Span) -> Self {
        Self(vec![span])
    }
}

impl From<String> for Sentence {
    fn from(words: String) -> Self {
        if words.is_empty() {
            Self::default()
        } else {
            Span::Words(words).into()
        }
    }
}

impl From<&str> for Sentence {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<&String> for Sentence {
    fn from(words: &String) -> Self {
        words.clone().into()
    }
}

impl From<usize> for Sentence {
    fn from(number: usize) -> Self {
        number.to_string().into()
    }
}

impl From<&Self> for Sentence {
    fn from(sentence: &Self) -> Self {
        sentence.clone()
    }
}

/// An absent part adds nothing.
impl<T: Into<Self>> From<Option<T>> for Sentence {
    fn from(part: Option<T>) -> Self {
        part.map(Into::into).unwrap_or_default()
    }
}

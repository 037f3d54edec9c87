//! Where each value of a document is written. JSON is outlined only as far as someone asks.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use serde_json::value::RawValue;
use serde_saphyr::granit_parser::{Event, Parser};

#[derive(Debug, Default)]
pub struct Outline {
    /// The text to point at: a member's key, or an item's start.
    pub mark: Range<usize>,
    /// JSON text whose members have yet to be outlined.
    unread: Range<usize>,
    children: OnceLock<HashMap<String, Outline>>,
}

impl Outline {
    pub fn new(mark: Range<usize>, children: impl IntoIterator<Item = (String, Outline)>) -> Self {
        Self {
            mark,
            unread: 0..0,
            children: children.into_iter().collect::<HashMap<_, _>>().into(),
        }
    }

    /// `value` is a slice of `text`.
    pub fn of_json(text: &str, value: &str) -> Self {
        let start = value.as_ptr() as usize - text.as_ptr() as usize;
        let key = text[..start]
            .trim_end()
            .strip_suffix(':')
            .map(str::trim_end)
            .and_then(|up_to_key| Some(up_to_key.strip_suffix('"')?.rfind('"')?..up_to_key.len()));
        let own = start
            ..start
                + if value.starts_with(['{', '[']) {
                    1
                } else {
                    value.len()
                };
        Self {
            mark: key.unwrap_or(own),
            unread: start..start + value.len(),
            children: OnceLock::new(),
        }
    }

    pub fn children(&self, text: &str) -> &HashMap<String, Outline> {
        self.children.get_or_init(|| {
            let json = &text[self.unread.clone()];
            let members: Vec<(String, &RawValue)> = if json.starts_with('{') {
                serde_json::from_str::<HashMap<_, _>>(json)
                    .into_iter()
                    .flatten()
                    .collect()
            } else {
                (0usize..)
                    .map(|index| index.to_string())
                    .zip(serde_json::from_str::<Vec<_>>(json).into_iter().flatten())
                    .collect()
            };
            members
                .into_iter()
                .map(|(key, value)| (key, Self::of_json(text, value.get())))
                .collect()
        })
    }

    pub fn of_yaml(text: &str) -> Self {
        struct OpenNode {
            mark: Range<usize>,
            is_mapping: bool,
            key: Option<(String, Range<usize>)>,
            children: Vec<(String, Outline)>,
        }
        let mut stack: Vec<OpenNode> = Vec::new();
        for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
            let mark = span.byte_range().unwrap_or_default();
            let (scalar, mut finished) = match event {
                Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                    let is_mapping = matches!(event, Event::MappingStart { .. });
                    stack.push(OpenNode {
                        mark,
                        is_mapping,
                        key: None,
                        children: Vec::new(),
                    });
                    continue;
                }
                Event::MappingEnd { .. } | Event::SequenceEnd { .. } => (
                    String::new(),
                    stack
                        .pop()
                        .map(|open| Self::new(open.mark, open.children))
                        .unwrap_or_default(),
                ),
                Event::Scalar { value, .. } => (value.into_owned(), Self::new(mark, [])),
                Event::Alias { .. } => (String::new(), Self::new(mark, [])),
                _ => continue,
            };
            let Some(parent) = stack.last_mut() else {
                return finished;
            };
            match parent.key.take() {
                Some((key, mark)) => {
                    finished.mark = mark;
                    parent.children.push((key, finished));
                }
                None if parent.is_mapping => parent.key = Some((scalar, finished.mark)),
                None => parent
                    .children
                    .push((parent.children.len().to_string(), finished)),
            }
        }
        Self::default()
    }
}

//! The lines of an acknowledgment file: which breaks are intended, and why.

use foldhash::HashMap;

use crate::base::document::Place;
use crate::base::error::{Error, Result};
use crate::base::sentence::{Sentence, Span, named};
use crate::model::glob::ItemGlob;
use crate::model::topic::Topic;

pub const FILE: &str = ".schema-breaking-allowed";
/// How a fingerprint starts, at the end of a reason.
pub const MARK: &str = "[break ";
pub const FINGERPRINT_DIGITS: usize = 8;
const SHAPE: &str = "Write TOOL|CATEGORY|REASON, or start the line with # for a comment.";

/// One line of the file.
#[derive(Clone, Debug)]
pub struct Acknowledgment {
    pub place: Place,
    pub items: ItemGlob,
    pub topics: Vec<Topic>,
    /// Without its fingerprint.
    pub reason: String,
    /// With one, the line covers that break and no other.
    pub fingerprint: Option<String>,
    /// The quoted words of the reason.
    pub fields: Vec<String>,
    /// Without the spaces and line ending that an editor may change.
    text: String,
}

/// The folder whose files count along with `file`.
pub fn folder_of(file: &str) -> String {
    format!("{file}.d")
}

/// Every line that is not a comment, or what is wrong with it.
pub fn parse(file: &str, text: &str) -> Vec<Result<Acknowledgment>> {
    let mut parser = LineParser::default();
    let mut parsed = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let line = line.trim_matches(|single: char| single.is_whitespace() || single == '\u{FEFF}');
        if !line.is_empty() && !line.starts_with('#') {
            let outcome = parser.parse(line, Place::new(file, number));
            parsed.push(outcome.map_err(|cause| Error::malformed(file, number, cause)));
        }
    }
    parsed
}

/// The lines of the head, by whether the base had them already.
pub struct ByAge {
    pub added: Vec<Acknowledgment>,
    pub spent: Vec<Acknowledgment>,
}

/// A second copy of an old line counts as added.
pub fn by_age(head: Vec<Acknowledgment>, base: &[Acknowledgment]) -> ByAge {
    let mut copies_at_base: HashMap<&str, usize> = HashMap::default();
    for line in base {
        *copies_at_base.entry(&line.text).or_default() += 1;
    }
    let mut lines = ByAge {
        added: Vec::new(),
        spent: Vec::new(),
    };
    for line in head {
        match copies_at_base.get_mut(line.text.as_str()) {
            Some(copies) if *copies > 0 => {
                *copies -= 1;
                lines.spent.push(line);
            }
            _ => lines.added.push(line),
        }
    }
    lines
}

/// Compiles each glob once, however many lines have it.
#[derive(Default)]
struct LineParser<'t> {
    items: HashMap<&'t str, Result<ItemGlob, String>>,
    topics: HashMap<&'t str, Result<Vec<Topic>, String>>,
}

impl<'t> LineParser<'t> {
    fn parse(&mut self, line: &'t str, place: Place) -> Result<Acknowledgment, String> {
        if ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| line.starts_with(marker))
        {
            return Err("has merge-conflict markers. Resolve the conflict.".into());
        }
        let parts: Vec<&str> = line.splitn(3, '|').map(str::trim).collect();
        let [item, category, last_part] = parts[..] else {
            return Err(format!(
                "has {} of the 3 parts of a line. {SHAPE}",
                parts.len()
            ));
        };
        let (reason, fingerprint) = match split_off_fingerprint(last_part) {
            Some((reason, fingerprint)) => (reason, Some(fingerprint.to_owned())),
            None => (last_part.to_owned(), None),
        };
        for (name, part) in [("tool", item), ("category", category), ("reason", &reason)] {
            if part.is_empty() {
                return Err(format!("has a line without a {name}. {SHAPE}"));
            }
        }
        let topics = self
            .topics
            .entry(category)
            .or_insert_with(|| Topic::matching(category));
        let items = self
            .items
            .entry(item)
            .or_insert_with(|| ItemGlob::new(item));
        Ok(Acknowledgment {
            place,
            topics: topics.clone()?,
            items: items.clone()?,
            fields: quoted_fields(&reason),
            reason,
            fingerprint,
            text: parts.join("|"),
        })
    }
}

/// The reason without its fingerprint, and the fingerprint.
fn split_off_fingerprint(text: &str) -> Option<(String, &str)> {
    let (before, marked) = text.rsplit_once(MARK)?;
    // Someone may have added to the reason after the mark.
    let (digits, after) = marked.split_once(']')?;
    if digits.len() != FINGERPRINT_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let reason = format!("{}{after}", before.trim_end());
    Some((reason.trim().to_owned(), digits))
}

fn quoted_fields(reason: &str) -> Vec<String> {
    let mut fields = Vec::new();
    for span in spans_of(reason) {
        if let Span::Name(field) = span {
            fields.push(field);
        }
    }
    fields
}

/// A reason for a report, in which the quoted words are names.
pub fn reason_sentence(reason: &str) -> Sentence {
    let mut sentence = Sentence::default();
    for span in spans_of(reason) {
        match span {
            Span::Name(field) => sentence.push(named(&field)),
            other => sentence.push(other),
        }
    }
    sentence
}

fn spans_of(reason: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut rest = reason;
    while let Some(start) = rest.find(['"', '“', '„'])
        && let Some((name, after)) = leading_quotation(&rest[start..])
    {
        spans.extend([Span::Words(rest[..start].to_owned()), Span::Name(name)]);
        rest = after;
    }
    spans.push(Span::Words(rest.to_owned()));
    spans
}

/// What is quoted at the start of `text`, and what follows it.
fn leading_quotation(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    if let Some(Ok(quoted)) = strings.next() {
        return Some((quoted, &text[strings.byte_offset()..]));
    }
    // Word processors turn straight quotes into curly ones. Reading those as no quotes would let
    // the line cover every field.
    let mut parts = text.splitn(3, ['"', '“', '”', '„']).skip(1);
    Some((parts.next()?.to_owned(), parts.next()?))
}

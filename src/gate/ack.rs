//! The lines of an acknowledgment file: which breaks are intended, and why.

use foldhash::HashMap;

use crate::base::error::Error;
use crate::model::glob::ItemGlob;
use crate::model::topic::Topic;

pub const FILE: &str = ".schema-breaking-allowed";
/// How a fingerprint starts, at the end of a reason.
pub const MARK: &str = "[break ";
const SHAPE: &str = "Write TOOL|CATEGORY|REASON, or start the line with # for a comment.";

#[derive(Clone, Debug)]
pub struct Line {
    pub file: String,
    pub number: usize,
    /// Without its fingerprint.
    pub reason: String,
    /// With one, the line covers that break and no other.
    pub fingerprint: Option<String>,
    pub items: ItemGlob,
    pub topics: Vec<Topic>,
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
pub fn parse(file: &str, text: &str) -> Vec<Result<Line, Error>> {
    let numbered = text
        .lines()
        .map(|line| line.trim_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}'))
        .zip(1..);
    let lines = numbered.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let mut globs = Globs::default();
    lines
        .map(|(line, number)| {
            Line::parse(line, file, number, &mut globs)
                .map_err(|cause| Error::malformed(file, number, cause))
        })
        .collect()
}

/// The lines that are not at the base, and those that are. A second copy of an old line is new.
pub fn added_since(lines: Vec<Line>, base: &[Line]) -> (Vec<Line>, Vec<Line>) {
    let mut unmatched: HashMap<&str, usize> = HashMap::default();
    base.iter()
        .for_each(|line| *unmatched.entry(&line.text).or_default() += 1);
    lines.into_iter().partition(|line| {
        unmatched
            .get_mut(&*line.text)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none()
    })
}

/// Each is compiled once, however many lines have it.
#[derive(Default)]
struct Globs<'t> {
    items: HashMap<&'t str, Result<ItemGlob, String>>,
    topics: HashMap<&'t str, Result<Vec<Topic>, String>>,
}

impl Line {
    fn parse<'t>(
        line: &'t str,
        file: &str,
        number: usize,
        globs: &mut Globs<'t>,
    ) -> Result<Self, String> {
        if ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| line.starts_with(marker))
        {
            return Err("has merge-conflict markers. Resolve the conflict.".into());
        }
        let parts: Vec<&str> = line.splitn(3, '|').map(str::trim).collect();
        let [item, category, reason] = parts[..] else {
            return Err(format!(
                "has {} of the 3 parts of a line. {SHAPE}",
                parts.len()
            ));
        };
        // Someone may have added to the reason after it.
        let marked = reason
            .rsplit_once(MARK)
            .and_then(|(before, rest)| Some((before, rest.split_once(']')?)));
        let marked = marked
            .filter(|(_, (hex, _))| hex.len() == 8 && hex.bytes().all(|it| it.is_ascii_hexdigit()));
        let reason = marked.map_or(reason.to_owned(), |(before, (_, after))| {
            format!("{}{after}", before.trim_end()).trim().to_owned()
        });
        if let Some((name, _)) = [("tool", item), ("category", category), ("reason", &reason)]
            .iter()
            .find(|it| it.1.is_empty())
        {
            return Err(format!("has a line without a {name}. {SHAPE}"));
        }
        Ok(Self {
            file: file.to_owned(),
            number,
            fingerprint: marked.map(|(_, (hex, _))| hex.to_owned()),
            topics: globs
                .topics
                .entry(category)
                .or_insert_with(|| Topic::matching(category))
                .clone()?,
            items: globs
                .items
                .entry(item)
                .or_insert_with(|| ItemGlob::new(item))
                .clone()?,
            fields: quoted_words(&reason),
            reason,
            text: parts.join("|"),
        })
    }
}

/// Word processors turn straight quotes into curly ones. Reading those as no quotes would widen the line.
fn quoted_words(reason: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = reason;
    while let Some(start) = rest.find(['"', '“', '„']) {
        rest = &rest[start..];
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        if let Some(Ok(word)) = strings.next() {
            words.push(word);
            rest = &rest[strings.byte_offset()..];
            continue;
        }
        let mut parts = rest.splitn(3, ['"', '“', '”', '„']).skip(1);
        let (Some(word), Some(after)) = (parts.next(), parts.next()) else {
            break;
        };
        words.push(word.to_owned());
        rest = after;
    }
    words
}

//! The acknowledgment file: which breaks are intended, and why.

use crate::base::error::Error;
use crate::base::text::{clip, inert, quoted, suggestion};
use crate::diff::{Category, Change};
use crate::model::config::{Glob, ToolGlob};

pub const FILE: &str = ".schema-breaking-allowed";
const SHAPE: &str = "Write TOOL|CATEGORY|REASON, or start the line with # for a comment.";

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    pub reason: String,
    /// Without the spaces and line ending that an editor may change.
    text: String,
    tools: ToolGlob,
    categories: Vec<Category>,
    fields: Vec<String>,
}

/// Every line that is not a comment, or what is wrong with it.
pub fn parse(file: &str, text: &str) -> Vec<Result<Line, Error>> {
    let numbered =
        text.lines().map(|line| line.trim_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}')).zip(1..);
    let lines = numbered.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    lines
        .map(|(line, number)| Line::parse(line, number).map_err(|cause| Error::malformed(file, number, cause)))
        .collect()
}

/// The lines that are not at the base. A second copy of an old line is new.
pub fn added_since(lines: Vec<Line>, base: &[Line]) -> (Vec<Line>, Vec<Line>) {
    let mut unmatched: foldhash::HashMap<&str, usize> = Default::default();
    base.iter().for_each(|line| *unmatched.entry(&line.text).or_default() += 1);
    lines
        .into_iter()
        .partition(|line| unmatched.get_mut(&*line.text).filter(|left| **left > 0).map(|left| *left -= 1).is_none())
}

impl Line {
    fn parse(line: &str, number: usize) -> Result<Self, String> {
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
            return Err("has merge-conflict markers. Resolve the conflict.".into());
        }
        let parts: Vec<&str> = line.splitn(3, '|').map(str::trim).collect();
        let [tool, category, reason] = parts[..] else {
            return Err(format!("has {} of the 3 parts of a line. {SHAPE}", parts.len()));
        };
        if let Some((name, _)) =
            [("tool", tool), ("category", category), ("reason", reason)].iter().find(|it| it.1.is_empty())
        {
            return Err(format!("has a line without a {name}. {SHAPE}"));
        }
        let glob = Glob::for_names(category)?;
        let categories: Vec<Category> = Category::all().filter(|it| glob.matches(it.name())).collect();
        if categories.is_empty() {
            return Err(format!(
                "has the unknown category {}. {}",
                quoted(category),
                suggestion(category, Category::all().map(Category::name))
            ));
        }
        Ok(Self {
            number,
            reason: reason.into(),
            text: parts.join("|"),
            tools: ToolGlob::new(tool)?,
            categories,
            fields: quoted_words(reason),
        })
    }

    pub fn covers(&self, change: &Change) -> bool {
        let removal = match change.category {
            Category::ToolRenamed => Category::ToolRemoved,
            Category::FieldRenamed => Category::FieldRemoved,
            other => other,
        };
        let names = &change.detail.field_names;
        let names_field = |word: &String| {
            names.last() == Some(word)
                || *word == names.join(".")
                || change.detail.field.as_ref() == Some(word)
                || *word == change.path
        };
        (self.categories.contains(&change.category) || self.categories.contains(&removal))
            && self.tools.matches(change.snapshot.as_deref().unwrap_or_default(), &change.tool_name)
            && (self.fields.is_empty() || change.detail.field.is_none() || self.fields.iter().any(names_field))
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
        let (Some(word), Some(after)) = (parts.next(), parts.next()) else { break };
        words.push(word.to_owned());
        rest = after;
    }
    words
}

/// The lines that cover the open breaks and no other field. Without a reason, each describes its change.
pub fn lines_for(changes: &[Change], with_snapshot: bool, reason: Option<&str>) -> Vec<String> {
    let line = |change: &Change| {
        let tool =
            if change.category == Category::BaselineUnreadable { "*".into() } else { literal(&change.tool_name) };
        let scope = change.snapshot.as_deref().filter(|_| with_snapshot).map(|it| format!("{}:", literal(it)));
        let described = change.description.split(". Compatibility").next().unwrap_or_default();
        // Any other quoted word would make the line cover a field of that name.
        let text = reason.map_or_else(|| clip(described, 160).into_owned(), str::to_owned);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let reason = match change.detail.field.as_deref().map(|field| serde_json::Value::from(field).to_string()) {
            Some(field) if text.contains(&field) => text.split(&field).map(unquoted).collect::<Vec<_>>().join(&field),
            Some(field) => format!("{field}: {}", unquoted(&text)),
            None => text,
        };
        format!("{}{tool}|{}|{}", scope.unwrap_or_default(), change.category.name(), inert(&reason))
    };
    changes.iter().filter(|change| change.is_open()).map(line).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn unquoted(text: &str) -> String {
    text.replace(['"', '“', '”', '„'], "'")
}

/// A glob for one name, in characters that mean nothing to this file, a terminal or the runner.
fn literal(name: &str) -> String {
    let escape = |single: char| match single {
        '#' | '<' | '=' | '>' => format!("\\{single}"),
        // A glob may have only so many braces, escaped or not.
        '|' | ':' | '{' => "?".to_owned(),
        _ if single.is_whitespace() || single.is_control() || crate::base::text::is_invisible(single) => {
            "?".repeat(single.len_utf8())
        }
        _ => Glob::escape(single.encode_utf8(&mut [0; 4])),
    };
    match name.chars().nth(200) {
        _ if name.is_empty() => "*".to_owned(),
        Some(_) => name.chars().take(30).map(escape).collect::<String>() + "*",
        None => name.chars().map(escape).collect(),
    }
}

//! A project's version, and whether it rose as far as the changes need.

use serde::Serialize;

use crate::base::document::{Document, Syntax};
use crate::base::encoding::line_at;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::quoted;
use crate::diff::Bump;

/// Semantic, or as PEP 440 has it. The fields are in the order of their weight.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    numbers: [u64; 4],
    stage: Stage,
    pre_release: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Development,
    Preview,
    Release,
    Post,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Number(u64),
    Word(String),
}

#[derive(Clone, Debug)]
pub struct Version {
    pub text: String,
    pub line: usize,
    rank: Rank,
}

#[derive(Clone, Debug, Serialize)]
pub struct VersionStep {
    pub file: String,
    pub line: usize,
    pub base: String,
    pub head: String,
    pub needed: Bump,
    /// The lowest version that would do.
    pub least: String,
    pub ok: bool,
}

impl Rank {
    fn parse(text: &str) -> Option<Self> {
        let text = text
            .trim()
            .trim_start_matches('v')
            .split('+')
            .next()?
            .to_lowercase();
        let (release, rest) = text.split_at(
            text.find(|it: char| !it.is_ascii_digit() && it != '.')
                .unwrap_or(text.len()),
        );
        let written = release
            .strip_suffix('.')
            .filter(|_| !rest.is_empty())
            .unwrap_or(release)
            .split('.');
        let mut numbers = [0; 4];
        for (index, number) in written.enumerate() {
            *numbers.get_mut(index)? = number.parse().ok()?;
        }
        let stage = match rest.trim_end_matches(|it: char| !it.is_alphabetic()) {
            _ if rest.is_empty() => Stage::Release,
            "post" => Stage::Post,
            "dev" => Stage::Development,
            word if rest.starts_with('-')
                || ["a", "b", "rc", "alpha", "beta"]
                    .iter()
                    .any(|it| word.split(|it: char| !it.is_alphabetic()).next() == Some(it)) =>
            {
                Stage::Preview
            }
            _ => return None,
        };
        let runs = rest.as_bytes().chunk_by(|a, b| {
            a.is_ascii_digit() == b.is_ascii_digit()
                && b.is_ascii_alphanumeric()
                && a.is_ascii_alphanumeric()
        });
        let words = runs
            .filter(|run| run[0].is_ascii_alphanumeric())
            .map(String::from_utf8_lossy);
        Some(Self {
            numbers,
            stage,
            pre_release: words
                .map(|it| it.parse().map_or(Part::Word(it.to_string()), Part::Number))
                .collect(),
        })
    }
}

impl Version {
    /// From package.json, server.json, pyproject.toml or Cargo.toml.
    pub fn read(file: &str, text: String) -> Result<Self> {
        let found = if file.ends_with(".toml") {
            in_toml(file, &text)?
        } else {
            in_json(file, text)?
        };
        let missing = "has no version written in it. Name the package.json, server.json, pyproject.toml or Cargo.toml that has one.";
        let (text, line) = found.ok_or_else(|| Error::malformed(file, 1, missing))?;
        let invalid = || {
            Error::malformed(
                file,
                line,
                format!(
                    "{} is not a version. Write it as MAJOR.MINOR.PATCH.",
                    quoted(&text)
                ),
            )
        };
        Ok(Self {
            rank: Rank::parse(&text).ok_or_else(invalid)?,
            text,
            line,
        })
    }

    pub fn step_to(&self, head: &Self, needed: Bump, file: &str) -> VersionStep {
        let [major, minor, patch, fourth] = self.rank.numbers;
        // A pre-release has promised nothing yet about the release that it leads to.
        let is_open = self.rank.stage < Stage::Release && (patch == 0 || needed == Bump::Patch);
        let least = match (needed, major) {
            (Bump::None, _) => None,
            (Bump::Major, 1..) if !(is_open && minor == 0) => {
                Some([major.saturating_add(1), 0, 0, 0])
            }
            _ if is_open => None,
            (Bump::Major, _) | (Bump::Minor, 1..) => Some([major, minor.saturating_add(1), 0, 0]),
            _ if fourth > 0 => Some([major, minor, patch, fourth.saturating_add(1)]),
            _ => Some([major, minor, patch.saturating_add(1), 0]),
        };
        let spelled = |numbers: [u64; 4]| {
            numbers[..if numbers[3] > 0 { 4 } else { 3 }]
                .iter()
                .map(u64::to_string)
                .collect::<Vec<_>>()
                .join(".")
        };
        VersionStep {
            file: file.to_owned(),
            line: head.line,
            base: self.text.clone(),
            head: head.text.clone(),
            needed,
            least: least.map_or_else(|| self.text.clone(), spelled),
            ok: head.rank >= self.rank && least.is_none_or(|least| head.rank.numbers >= least),
        }
    }
}

fn in_json(file: &str, text: String) -> Result<Option<(String, usize)>> {
    let (document, value) = Document::parse(file, text, Syntax::Json)?;
    let paths: [&[&str]; 2] = [&["version"], &["version_detail", "version"]];
    Ok(paths.iter().find_map(|path| {
        let version = path.iter().try_fold(&value, |value, key| value.get(key))?;
        let line = document
            .locate(&path.iter().map(|key| (*key).to_owned()).collect::<Vec<_>>())
            .line();
        Some((json::as_text(version), line))
    }))
}

fn in_toml(file: &str, text: &str) -> Result<Option<(String, usize)>> {
    let line = |offset| line_at(text.as_bytes(), offset);
    let table = toml::de::DeTable::parse(text).map_err(|error| {
        Error::malformed(
            file,
            error.span().map(|span| line(span.start)),
            format!("is not valid TOML: {}. Fix that line.", error.message()),
        )
    })?;
    Ok(["package", "workspace.package", "project", "tool.poetry"]
        .iter()
        .find_map(|path| {
            let holder = path.split('.').try_fold(table.get_ref(), |table, key| {
                table.get(key)?.get_ref().as_table()
            })?;
            let version = holder.get("version")?;
            Some((
                version.get_ref().as_str()?.to_owned(),
                line(version.span().start),
            ))
        }))
}

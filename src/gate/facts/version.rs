//! A project's version, and whether it rose as far as the changes need.

use serde::Serialize;

use crate::base::document::{Document, Syntax};
use crate::base::encoding::line_at;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::base::{json, toml_text};
use crate::diff::Bump;
use crate::package::version::{Standard, Version};

/// Where manifests keep their version, as dotted keys.
const JSON_KEYS: [&str; 2] = ["version", "version_detail.version"];
const TOML_KEYS: [(&str, Standard); 4] = [
    ("package.version", Standard::Semver),
    ("workspace.package.version", Standard::Semver),
    ("project.version", Standard::Pep440),
    ("tool.poetry.version", Standard::Pep440),
];

/// The version that a manifest states.
#[derive(Clone, Debug)]
pub struct StatedVersion {
    text: String,
    line: usize,
    version: Version,
}

/// How a version moved between the base and the head.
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

impl StatedVersion {
    /// Reads package.json, server.json, pyproject.toml or Cargo.toml.
    pub fn read(file: &str, text: String) -> Result<Self> {
        let found = if file.ends_with(".toml") {
            Self::in_toml(file, &text)?
        } else {
            Self::in_json(file, text)?
        };
        found.ok_or_else(|| {
            let cause = "has no version written in it. Name the package.json, server.json, \
                pyproject.toml or Cargo.toml that has one.";
            Error::malformed(file, 1, cause)
        })
    }

    /// Whether a pyproject.toml leaves the version to its build, which takes it from a git tag.
    pub fn is_dynamic(file: &str, text: &str) -> bool {
        let Ok(root) = toml_text::parse(file, text) else {
            return false;
        };
        let dynamic =
            toml_text::find(&root, "project.dynamic").and_then(|list| list.get_ref().as_array());
        dynamic.is_some_and(|keys| {
            keys.iter()
                .any(|key| key.get_ref().as_str() == Some("version"))
        })
    }

    /// The highest version among the tags of a commit.
    pub fn of_tags(file: &str, tags: &[String]) -> Result<Self> {
        let versions = tags.iter().filter_map(|tag| {
            let (prefix, version) = Version::of_tag(tag)?;
            Some(Self {
                text: tag[prefix.len()..].to_owned(),
                line: 1,
                version,
            })
        });
        versions.max_by(|a, b| a.version.compare(&b.version)).ok_or_else(|| {
            let cause = "leaves its version to the build, so a git tag has to give it, and this commit has none. Check the version when you \
                push the tag, with the last release as the base.";
            Error::malformed(file, 1, cause)
        })
    }

    fn in_json(file: &str, text: String) -> Result<Option<Self>> {
        let (document, root) = Document::parse(file, text, Syntax::Json)?;
        for dotted in JSON_KEYS {
            let keys: Vec<String> = dotted.split('.').map(str::to_owned).collect();
            if let Some(value) = root.pointer(&json::pointer(&keys)) {
                let line = document.locate(&keys).line();
                return Self::new(file, json::as_text(value), line, Standard::Semver).map(Some);
            }
        }
        Ok(None)
    }

    fn in_toml(file: &str, text: &str) -> Result<Option<Self>> {
        let root = toml_text::parse(file, text)?;
        for (dotted, standard) in TOML_KEYS {
            let Some(value) = toml_text::find(&root, dotted) else {
                continue;
            };
            if let Some(version) = value.get_ref().as_str() {
                let line = line_at(text.as_bytes(), value.span().start);
                return Self::new(file, version.to_owned(), line, standard).map(Some);
            }
        }
        Ok(None)
    }

    fn new(file: &str, text: String, line: usize, standard: Standard) -> Result<Self> {
        let Some(version) = Version::parse(&text, standard) else {
            let cause = format!(
                "{} is not a version. Write it as MAJOR.MINOR.PATCH.",
                quoted(&text)
            );
            return Err(Error::malformed(file, line, cause));
        };
        Ok(Self {
            text,
            line,
            version,
        })
    }

    pub fn step_to(&self, head: &Self, needed: Bump, file: &str) -> VersionStep {
        let has_fallen = head.version.compare(&self.version).is_lt();
        let least = least_numbers(&self.version, needed);
        let is_high_enough = head.version.epoch() > self.version.epoch()
            || least.is_none_or(|least| numbers(&head.version) >= least);
        VersionStep {
            file: file.to_owned(),
            line: head.line,
            base: self.text.clone(),
            head: head.text.clone(),
            needed,
            least: least.map_or_else(|| self.text.clone(), spelled),
            ok: is_high_enough && !has_fallen,
        }
    }
}

/// Major, minor, patch, and the fourth number that some projects add.
type Numbers = [u64; 4];

fn numbers(version: &Version) -> Numbers {
    std::array::from_fn(|position| version.number(position))
}

/// The lowest numbers that cover a bump. `None` if those of the base already do.
fn least_numbers(base: &Version, needed: Bump) -> Option<Numbers> {
    let [major, minor, patch, fourth] = numbers(base);
    // A pre-release has promised nothing yet about the release that it leads to. So 2.0.0-rc.1
    // may still break, and 2.1.0-rc.1 may still add.
    let may_still_add = base.is_pre_release() && patch == 0;
    let may_still_break = may_still_add && (minor == 0 || major == 0);
    let next_major = [major.saturating_add(1), 0, 0, 0];
    let next_minor = [major, minor.saturating_add(1), 0, 0];
    let next_patch = match fourth {
        0 => [major, minor, patch.saturating_add(1), 0],
        _ => [major, minor, patch, fourth.saturating_add(1)],
    };
    match needed {
        Bump::None => None,
        Bump::Major if may_still_break => None,
        Bump::Minor if may_still_add => None,
        Bump::Patch if base.is_pre_release() => None,
        // Below 1.0, each kind of change needs one step less.
        Bump::Major if major == 0 => Some(next_minor),
        Bump::Minor if major == 0 => Some(next_patch),
        Bump::Major => Some(next_major),
        Bump::Minor => Some(next_minor),
        Bump::Patch => Some(next_patch),
    }
}

fn spelled([major, minor, patch, fourth]: Numbers) -> String {
    match fourth {
        0 => format!("{major}.{minor}.{patch}"),
        _ => format!("{major}.{minor}.{patch}.{fourth}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bump_has_its_lowest_version() {
        let table = [
            ("1.2.3", Bump::Major, "1.3.0", "2.0.0", false),
            ("1.2.3", Bump::Major, "2.0.0rc1", "2.0.0", true),
            ("0.2.3", Bump::Major, "0.3.0", "0.3.0", true),
            ("0.2.3", Bump::Minor, "0.2.4", "0.2.4", true),
            ("2.0.0rc1", Bump::Major, "2.0.0rc2", "2.0.0rc1", true),
            ("2.1.0rc1", Bump::Major, "2.1.0rc2", "3.0.0", false),
            ("2.1.1rc1", Bump::Minor, "2.1.1", "2.2.0", false),
            (
                "1.0.0rc1.dev1",
                Bump::None,
                "1.0.0rc1",
                "1.0.0rc1.dev1",
                true,
            ),
            ("1.0.0.post1", Bump::None, "1.0.0", "1.0.0.post1", false),
            ("1.2.3.4", Bump::Patch, "1.2.3.5", "1.2.3.5", true),
            ("2026.1", Bump::Major, "1!1.0", "2027.0.0", true),
        ];
        let stated = |version: &str| {
            let text = format!("[project]\nversion = \"{version}\"");
            StatedVersion::read("pyproject.toml", text).unwrap()
        };
        for (base, needed, head, least, ok) in table {
            let step = stated(base).step_to(&stated(head), needed, "pyproject.toml");
            assert_eq!(
                (step.least.as_str(), step.ok, step.line),
                (least, ok, 2),
                "{base} to {head}"
            );
        }
    }
}

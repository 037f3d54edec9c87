//! Finds what uses the servers: files of recorded calls, and files that name items.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tree::Tree;
use super::{files, recorded_calls};
use crate::base::document::Document;
use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::outline::Outline;
use crate::base::text::quoted;
use crate::gate::{Call, Callers, ack};
use crate::model::config;
use crate::model::glob::Glob;

const DEFAULT_REFERENCES: [&str; 6] = [
    "**/{SKILL,AGENTS,CLAUDE,GEMINI}.md",
    "**/{.claude,.cursor,.codex,.gemini,.roo,.windsurf,skills}/**/*.{md,mdc,json,toml,yaml,yml}",
    "**/{.mcp.json,.cursorrules,.vscode/mcp.json,.vscode/settings.json,claude_desktop_config.json}",
    ".github/{copilot-instructions.md,prompts/**,agents/**,chatmodes/**,instructions/**}",
    ".github/workflows/claude*.{yml,yaml}",
    "**/{cases,evals,eval}/**/*.{yaml,yml}",
];
/// They are right to name what is gone.
const HISTORIES: [&str; 8] = [
    "changelog",
    "changes",
    "history",
    "news",
    "release",
    "releases",
    "migration",
    "upgrading",
];
/// Larger files are data, not something that a person keeps by hand.
const MAX_REFERENCE_BYTES: usize = 4 << 20;

pub struct Sources {
    pub calls: Vec<PathBuf>,
    pub tree: Tree,
    /// From the root of the tree. `None` for the usual agent files.
    pub references: Option<Vec<Glob>>,
}

/// Recorded calls are often kept out of git, so they are read from the disk.
pub fn call_files(root: &Path, globs: &[Glob]) -> Result<Vec<PathBuf>> {
    let mut all = indexmap::IndexSet::new();
    for glob in globs {
        let folder = if glob.is_literal() {
            glob.as_str()
        } else {
            glob.fixed_folder()
        };
        let start = Path::new(".").join(root).join(folder);
        let below = files::below(&start).flatten();
        let name = |entry: ignore::DirEntry| {
            Some(format!(
                "{folder}{}",
                files::slashed(
                    entry
                        .path()
                        .strip_prefix(&start)
                        .ok()
                        .filter(|_| !entry.path().is_dir())?
                )
            ))
        };
        let found: Vec<PathBuf> = match glob.is_literal() {
            true => below
                .map(ignore::DirEntry::into_path)
                .filter(|path| !path.is_dir())
                .collect(),
            false => below
                .filter_map(name)
                .filter(|name| glob.matches(name))
                .map(|name| root.join(name))
                .collect(),
        };
        if found.is_empty() {
            return Err(Error::Usage(format!(
                "no file of recorded calls matches {}. Check the path.",
                quoted(glob.as_str())
            )));
        }
        all.extend(
            found
                .iter()
                .map(|path| path.strip_prefix(".").unwrap_or(path).to_owned()),
        );
    }
    Ok(all.into_iter().collect())
}

fn is_history(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.split(['.', '-', '_']).next().unwrap_or(name);
    let is_named_so = HISTORIES.iter().any(|it| stem.eq_ignore_ascii_case(it))
        && (!stem.starts_with(char::is_lowercase) || stem == "changelog");
    is_named_so || path.contains(".changeset/") || path.contains(ack::FILE) || name == config::FILE
}

impl Callers for Sources {
    fn replay(&self, each: &mut dyn FnMut(Call<'_>)) -> Result<()> {
        self.calls
            .iter()
            .try_for_each(|path| recorded_calls::replay(path, each))
    }

    fn files(&self) -> Result<Vec<Arc<Document>>> {
        let globs = self.references.clone().unwrap_or_else(|| {
            DEFAULT_REFERENCES
                .iter()
                .filter_map(|it| Glob::for_paths(it).ok())
                .collect()
        });
        let is_wanted = |path: &String| {
            let is_in = |glob: &Glob| {
                glob.matches(path)
                    || path
                        .strip_prefix(glob.as_str())
                        .is_some_and(|rest| rest.starts_with('/'))
            };
            globs.iter().any(is_in) && !is_history(path)
        };
        // What is not text names nothing, and no verdict rests on these files.
        let read = |path: String| {
            let bytes = self
                .tree
                .read(&path)
                .ok()?
                .filter(|bytes| bytes.len() <= MAX_REFERENCE_BYTES)?;
            Some(Document::outlined(
                &path,
                encoding::decode_lossy(&bytes),
                Outline::default(),
            ))
        };
        Ok(self
            .tree
            .paths()
            .into_iter()
            .filter(is_wanted)
            .filter_map(read)
            .collect())
    }
}

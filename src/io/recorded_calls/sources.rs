//! The files of recorded calls. Those on the disk are streamed, and git may ignore them.

use std::fs::File;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use foldhash::quality::FixedState;
use indexmap::IndexMap;

use super::reader;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::base::{json, paths};
use crate::gate::{RecordedCall, RecordedCalls};
use crate::io::files;
use crate::io::tree::Tree;
use crate::model::glob::Glob;

#[derive(Default)]
pub struct CallFiles {
    /// By the name that reports give them.
    files: IndexMap<String, CallSource>,
    /// The names and bytes of the base's files that the change edits or deletes.
    at_base: Vec<(String, Vec<u8>)>,
}

enum CallSource {
    Disk(PathBuf),
    Committed(Vec<u8>),
}

impl CallFiles {
    /// Each glob must match a file below `root`.
    pub fn matching(root: &Path, globs: &[Glob]) -> Result<Self> {
        let mut calls = Self::default();
        for glob in globs {
            if calls.add_from_disk(root, glob)? == 0 {
                return Err(no_match(glob));
            }
        }
        Ok(calls)
    }

    /// Returns how many files match.
    pub fn add_from_disk(&mut self, root: &Path, glob: &Glob) -> Result<usize> {
        let found = on_disk(root, glob)?;
        for path in &found {
            self.files
                .entry(files::name_of(path))
                .or_insert(CallSource::Disk(path.clone()));
        }
        Ok(found.len())
    }

    /// For a head that is not checked out. Returns how many files match.
    pub fn add_from_commit(&mut self, root: &Path, head: &Tree, glob: &Glob) -> Result<usize> {
        let found = committed(head, glob);
        for path in &found {
            let bytes = head.read(path)?.unwrap_or_default();
            self.files.insert(
                files::name_of(&root.join(path)),
                CallSource::Committed(bytes),
            );
        }
        Ok(found.len())
    }

    /// Deleting a call must not hide that the same change breaks it.
    pub fn add_deleted(&mut self, base: &Tree, head: &Tree, globs: &[Glob]) -> Result<()> {
        let mut paths: Vec<String> = globs
            .iter()
            .flat_map(|glob| committed(base, glob))
            .collect();
        paths.sort();
        paths.dedup();
        for path in paths {
            if !base.has_same_file(head, &path)? {
                let bytes = base.read(&path)?.unwrap_or_default();
                self.at_base.push((format!("{path} (at the base)"), bytes));
            }
        }
        Ok(())
    }

    /// `None` without any file.
    pub fn boxed(self) -> Option<Box<dyn RecordedCalls>> {
        if self.files.is_empty() && self.at_base.is_empty() {
            None
        } else {
            Some(Box::new(self))
        }
    }
}

pub fn no_match(glob: &Glob) -> Error {
    let glob = quoted(glob.as_str());
    Error::Usage(format!(
        "no file of recorded calls matches {glob}. Check the path."
    ))
}

impl RecordedCalls for CallFiles {
    fn for_each(&self, visit: &mut dyn FnMut(RecordedCall<'_>)) -> Result<()> {
        let mut at_head = HashSet::default();
        let mut visit_at_head = |call: RecordedCall<'_>| {
            if !self.at_base.is_empty() {
                at_head.insert(digest(&call));
            }
            visit(call);
        };
        for (name, source) in &self.files {
            match source {
                CallSource::Disk(path) => {
                    let file = File::open(path).map_err(|error| Error::io(path, error))?;
                    reader::read(name, file, &mut visit_at_head)?;
                }
                CallSource::Committed(bytes) => reader::read(name, &bytes[..], &mut visit_at_head)?,
            }
        }
        for (name, bytes) in &self.at_base {
            // A fault at the base ends only that file, since the change may be its repair.
            _ = reader::read(name, &bytes[..], &mut |call| {
                if !at_head.contains(&digest(&call)) {
                    visit(call);
                }
            });
        }
        Ok(())
    }
}

fn digest(call: &RecordedCall<'_>) -> u64 {
    FixedState::default().hash_one((call.tool, json::identity(call.arguments)))
}

fn committed(tree: &Tree, glob: &Glob) -> Vec<String> {
    let mut found = tree.paths();
    found.retain(|path| {
        let is_in_folder = glob.is_literal() && paths::is_below(path, glob.as_str());
        glob.matches(path) || (is_in_folder && !paths::file_name(path).starts_with('.'))
    });
    found
}

/// A glob without a wildcard may name a file, or a folder of them.
fn on_disk(root: &Path, glob: &Glob) -> Result<Vec<PathBuf>> {
    let folder = if glob.is_literal() {
        glob.as_str()
    } else {
        glob.fixed_folder()
    };
    let start = Path::new(".").join(root).join(folder);
    let mut found = Vec::new();
    if !start.exists() {
        return Ok(found);
    }
    for path in files::below(&start)? {
        let rest = files::slashed(path.strip_prefix(&start).unwrap_or(&path));
        if glob.is_literal() || glob.matches(&format!("{folder}{rest}")) {
            found.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(found)
}

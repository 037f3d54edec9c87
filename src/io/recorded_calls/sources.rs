//! The files of recorded calls. They are often kept out of git, so they are read from the disk.

use std::fs::File;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::reader;
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::gate::{RecordedCall, RecordedCalls};
use crate::io::files;
use crate::model::glob::Glob;

#[derive(Default)]
pub struct CallFiles {
    paths: IndexSet<PathBuf>,
}

impl CallFiles {
    /// Each glob must match a file below `root`.
    pub fn matching(root: &Path, globs: &[Glob]) -> Result<Self> {
        let mut calls = Self::default();
        for glob in globs {
            let found = on_disk(root, glob)?;
            if found.is_empty() {
                let glob = quoted(glob.as_str());
                return Err(Error::Usage(format!(
                    "no file of recorded calls matches {glob}. Check the path."
                )));
            }
            calls.paths.extend(found);
        }
        Ok(calls)
    }

    pub fn add_any(&mut self, root: &Path, glob: &Glob) -> Result<()> {
        self.paths.extend(on_disk(root, glob)?);
        Ok(())
    }

    /// `None` without any file.
    pub fn boxed(self) -> Option<Box<dyn RecordedCalls>> {
        if self.paths.is_empty() {
            None
        } else {
            Some(Box::new(self))
        }
    }
}

impl RecordedCalls for CallFiles {
    fn for_each(&self, visit: &mut dyn FnMut(RecordedCall<'_>)) -> Result<()> {
        for path in &self.paths {
            let file = File::open(path).map_err(|error| Error::io(path, error))?;
            reader::read(&files::name_of(path), file, visit)?;
        }
        Ok(())
    }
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

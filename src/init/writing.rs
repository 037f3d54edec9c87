//! Writes several files, or none of them.

use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::io::files;

pub struct PlannedFile {
    pub path: PathBuf,
    pub text: String,
    /// Whether it takes the place of one that is there. Only the last file may.
    pub replaces: bool,
}

pub fn write_all(planned: &[PlannedFile]) -> Result<()> {
    let mut made: Vec<&Path> = Vec::new();
    for file in planned {
        let mut missing: Vec<&Path> = file
            .path
            .ancestors()
            .take_while(|path| path.symlink_metadata().is_err())
            .collect();
        missing.reverse();
        made.extend(missing);
        let written = if file.replaces {
            files::write(&file.path, &file.text)
        } else {
            files::create(&file.path, &file.text)
        };
        if written.is_err() {
            for path in made.iter().rev() {
                // The first error is the one to report.
                _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir(path));
            }
            return written;
        }
    }
    Ok(())
}

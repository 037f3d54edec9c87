//! Copies a checkout, since packing runs build scripts, and those write where they stand.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::io::files;

/// Ignored files are copied too, since the build's output is among them. Installed packages are
/// linked instead.
pub fn copy_checkout(from: &Path, to: &Path, scratch: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        let kind = entry.file_type()?;
        if entry.file_name() == ".git" || source == scratch {
            continue;
        }
        if entry.file_name() == "node_modules" {
            link(&source, &target)?;
        } else if kind.is_symlink() {
            link(&fs::read_link(&source)?, &target)?;
        } else if kind.is_file() {
            fs::copy(&source, &target)?;
        } else if kind.is_dir() && !is_leftover(&source) {
            copy_checkout(&source, &target, scratch)?;
        }
    }
    Ok(())
}

/// An environment, a cache, or what an earlier build by setuptools left, which could hide a missing file.
fn is_leftover(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_of_setuptools = name == "build"
        && folder.join("lib").is_dir()
        && folder.with_file_name("pyproject.toml").exists();
    is_of_setuptools
        || name == "__pycache__"
        || name.ends_with(".egg-info")
        || ["pyvenv.cfg", "CACHEDIR.TAG"]
            .iter()
            .any(|mark| folder.join(mark).exists())
}

pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link);
    #[cfg(windows)]
    if link.with_file_name(original).is_dir() {
        std::os::windows::fs::symlink_dir(original, link)
    } else {
        std::os::windows::fs::symlink_file(original, link)
    }
}

/// The paths from `folder` to its files, without those of installed packages.
pub fn files_below(folder: &Path) -> Vec<String> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker.standard_filters(false).sort_by_file_name(Ord::cmp);
    walker.filter_entry(|entry| {
        ![".git", "node_modules"]
            .iter()
            .any(|name| entry.file_name() == *name)
    });
    let paths = walker.build().flatten().map(ignore::DirEntry::into_path);
    let relative = |path: PathBuf| Some(files::slashed(path.strip_prefix(folder).ok()?));
    paths
        .filter(|path| path.is_file())
        .filter_map(relative)
        .collect()
}

/// The files directly in a folder whose names end so.
pub fn with_ending(folder: &Path, ending: &str) -> Vec<String> {
    let names = files::names_in(folder).unwrap_or_default().into_iter();
    let matching = names.filter(|name| name.ends_with(ending));
    matching
        .map(|name| folder.join(name).display().to_string())
        .collect()
}

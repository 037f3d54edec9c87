//! Copies a checkout, since packing runs build scripts, and those write where they stand.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::io::files;
use crate::live::interrupts::Interrupts;
use crate::package::Ecosystem;

const INSTALLED: &str = "node_modules";

/// Ignored files are copied too, since the build's output and its tools are among them. Nothing in
/// the copy leads back to the user's files, which a script such as `npm ci` would change.
pub fn copy_checkout(
    from: &Path,
    to: &Path,
    scratch: &Path,
    ecosystem: Ecosystem,
) -> io::Result<()> {
    let mut copier = Copier {
        ecosystem,
        scratch,
        copied: vec![(from.canonicalize()?, to.to_owned())],
    };
    copier.copy_folder(from, to, false)
}

struct Copier<'c> {
    ecosystem: Ecosystem,
    scratch: &'c Path,
    /// The checkout and the folders outside it that were taken in, each with its copy.
    copied: Vec<(PathBuf, PathBuf)>,
}

impl Copier<'_> {
    /// `is_installed` says that the folder lies in a `node_modules`.
    fn copy_folder(&mut self, from: &Path, to: &Path, is_installed: bool) -> io::Result<()> {
        let entries = fs::read_dir(from)?;
        fs::create_dir_all(to)?;
        for entry in entries {
            let entry = entry?;
            let (source, target) = (entry.path(), to.join(entry.file_name()));
            let kind = entry.file_type()?;
            if entry.file_name() == ".git" || source == self.scratch {
                continue;
            }
            let is_installed = is_installed || entry.file_name() == INSTALLED;
            let copied = if kind.is_symlink() {
                self.copy_link(&source, &target, is_installed)
            } else if kind.is_file() {
                fs::copy(&source, &target).map(drop)
            } else if kind.is_dir() && (is_installed || !is_leftover(&source, self.ecosystem)) {
                self.copy_folder(&source, &target, is_installed)
            } else {
                Ok(())
            };
            match copied {
                // A release cannot ship what its user may not read, such as a container's database.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
                other => other?,
            }
            if Interrupts::came() {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        Ok(())
    }

    /// What a link leads to outside the checkout is copied in its place.
    fn copy_link(&mut self, source: &Path, target: &Path, is_installed: bool) -> io::Result<()> {
        let written = fs::read_link(source)?;
        let Ok(real) = source.canonicalize() else {
            // It may lead to a file that the build is about to write.
            return if written.is_relative() {
                link(&written, target)
            } else {
                Ok(())
            };
        };
        if let Some(in_copy) = self.copy_of(&real) {
            let same_way = std::path::absolute(target.with_file_name(&written))?;
            let stays_inside = written.is_relative() && without_steps_up(&same_way) == in_copy;
            return link(if stays_inside { &written } else { &in_copy }, target);
        }
        let holds_checkout = self
            .copied
            .iter()
            .any(|(folder, _)| folder.starts_with(&real));
        if real.is_file() {
            fs::copy(&real, target)?;
        } else if real.is_dir() && !holds_checkout {
            self.copied.push((real.clone(), target.to_owned()));
            self.copy_folder(&real, target, is_installed)?;
        }
        Ok(())
    }

    fn copy_of(&self, real: &Path) -> Option<PathBuf> {
        let mut copied = self.copied.iter();
        copied.find_map(|(folder, copy)| Some(copy.join(real.strip_prefix(folder).ok()?)))
    }
}

fn without_steps_up(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// An environment, a cache, or what an earlier build by setuptools left, which could hide a missing file.
fn is_leftover(folder: &Path, ecosystem: Ecosystem) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_of_setuptools = ecosystem == Ecosystem::Python
        && name == "build"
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
        ![".git", INSTALLED]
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

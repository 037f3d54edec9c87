//! Turns a server as it runs here into an entry that runs in any clone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use url::Url;

use super::concern::Concern;
use crate::base::error::Result;
use crate::base::text::words;
use crate::io::git::History;
use crate::io::tree::Tree;
use crate::io::{files, net, workspace};
use crate::model::config::{DEFAULT_SNAPSHOT, Declaration};

const ON_EVERY_RUNNER: [&str; 6] = [
    "/",
    "/tmp",
    "/dev/null",
    "/bin/sh",
    "/bin/bash",
    "/usr/bin/env",
];

/// Where `init` runs.
pub struct WorkingPlace {
    /// Both are absolute, without links.
    pub root: PathBuf,
    pub here: PathBuf,
    pub is_in_repository: bool,
    /// The paths of the files in the last commit, from the root.
    committed: BTreeSet<String>,
}

impl WorkingPlace {
    pub fn current() -> Result<Self> {
        let here = workspace::real_folder(Path::new(""))?;
        let root = workspace::up_to_repository(&here)
            .last()
            .unwrap_or(&here)
            .to_owned();
        Ok(Self {
            is_in_repository: root.join(".git").exists(),
            committed: committed_files(&root).unwrap_or_default(),
            root,
            here,
        })
    }

    /// The path from the root of something that exists there.
    pub fn path_inside(&self, path: &Path) -> Option<String> {
        let real = path.canonicalize().ok()?;
        Some(files::slashed(real.strip_prefix(&self.root).ok()?))
    }

    /// Whether anything has this path from the root, even a broken link.
    pub fn is_taken(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn is_committed(&self, path: &Path) -> bool {
        self.path_inside(path)
            .is_some_and(|path| self.committed.contains(&path))
    }

    /// Whether a word leads from `folder` to a committed file. A folder counts only if it is written
    /// as a path, since a password may be the name of one.
    pub fn tracks(&self, folder: &Path, word: &str) -> bool {
        let path = folder.join(word);
        let is_written_as_path = word == "." || word.contains('/');
        match self.path_inside(&path) {
            Some(inside) if is_written_as_path && path.is_dir() => {
                let start = format!("{inside}/");
                inside.is_empty() || self.committed.iter().any(|file| file.starts_with(&start))
            }
            Some(inside) => self.committed.contains(&inside),
            None => false,
        }
    }

    /// A path from the root, for one from the current folder.
    pub fn stored(&self, path: &str) -> String {
        let absolute: PathBuf = self.here.join(path).components().collect();
        files::slashed(absolute.strip_prefix(&self.root).unwrap_or(&absolute))
    }

    /// A path from the current folder, for one from the root.
    pub fn shown(&self, path: &str) -> String {
        files::slashed(&relative(&self.root.join(path), &self.here))
            .trim_start_matches("./")
            .to_owned()
    }

    /// Its paths then start at the root, and none of this machine's is left that leads into the repository.
    pub fn portable(&self, mut entry: Declaration) -> Declaration {
        let cwd = entry.cwd.take().unwrap_or_default();
        let start: PathBuf = self.here.join(&cwd).components().collect();
        let relative_value = |value: &str| match Path::new(value) {
            path if path.starts_with(&self.root) && start.starts_with(&self.root) => {
                files::slashed(&relative(path, &start))
            }
            _ => value.to_owned(),
        };
        for word in entry.command.iter_mut().chain(entry.env.values_mut()) {
            *word = match word.split_once('=') {
                Some((flag, value)) if flag.starts_with('-') => {
                    format!("{flag}={}", relative_value(value))
                }
                _ => relative_value(word),
            };
        }
        let stored = if cwd.starts_with("${") {
            cwd
        } else {
            self.stored(&cwd)
        };
        entry.cwd = (!stored.is_empty() && !entry.command.is_empty()).then_some(stored);
        entry
    }

    /// The usual place for a lone server, and else a folder by its name. `taken` are paths from the root.
    pub fn snapshot_for(&self, name: &str, is_alone: bool, taken: &[String]) -> String {
        let usual = self.stored(DEFAULT_SNAPSHOT);
        if is_alone && !taken.contains(&usual) {
            return usual;
        }
        let label = words(name).join("-");
        let label = if label.is_empty() { "server" } else { &label };
        let mut path = self.stored(&format!("mcp/{label}/{DEFAULT_SNAPSHOT}"));
        let mut number = 1;
        while taken.contains(&path) {
            number += 1;
            path = self.stored(&format!("mcp/{label}-{number}/{DEFAULT_SNAPSHOT}"));
        }
        path
    }
}

fn committed_files(root: &Path) -> Result<BTreeSet<String>> {
    let history = Rc::new(History::open(root, None)?);
    let Some(head) = history.local("HEAD") else {
        return Ok(BTreeSet::new());
    };
    Ok(Tree::at(&history, Some(head))?
        .paths()
        .into_iter()
        .collect())
}

/// Both are absolute. The result starts with `./` or `../`.
fn relative(path: &Path, from: &Path) -> PathBuf {
    for (levels, above) in from.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(above) {
            let lead = if levels == 0 {
                ".".to_owned()
            } else {
                vec![".."; levels].join("/")
            };
            return Path::new(&lead)
                .components()
                .chain(rest.components())
                .collect();
        }
    }
    path.to_owned()
}

/// What in an entry only works on this machine.
pub fn concerns(entry: &Declaration) -> Vec<Concern> {
    let mut found = Vec::new();
    for word in entry
        .command
        .iter()
        .chain(entry.env.values())
        .chain(&entry.cwd)
    {
        let value = word
            .split_once('=')
            .filter(|(flag, _)| flag.starts_with('-'))
            .map_or(word.as_str(), |(_, value)| value);
        let has_drive = value
            .get(1..3)
            .is_some_and(|mark| mark == ":\\" || mark == ":/")
            && !value.contains("://");
        let is_absolute =
            value.starts_with('/') && (Path::new(value).exists() || value.matches('/').count() > 1);
        if has_drive
            || value.starts_with("~/")
            || (is_absolute && !ON_EVERY_RUNNER.contains(&value))
        {
            found.push(Concern::AbsolutePath(value.to_owned()));
        } else if value.contains('\\') {
            found.push(Concern::Backslash(value.to_owned()));
        }
    }
    if needs_starting(entry) {
        found.push(Concern::LoopbackWithoutCommand);
    }
    found
}

pub fn needs_starting(entry: &Declaration) -> bool {
    let url = entry.url.as_deref().and_then(|url| Url::parse(url).ok());
    entry.command.is_empty() && url.is_some_and(|url| net::is_loopback(&url))
}

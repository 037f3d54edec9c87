//! Commits and their files: from the local repository where it has them, else through the API.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use gix::ObjectId as Sha;

use crate::base::encoding::{MAX_BYTES, too_large};
use crate::base::error::{Error, Result};
use crate::base::text::quoted;
use crate::io::github::Api;

const FETCH_MORE: &str = "Fetch it (`git fetch --unshallow`, or `fetch-depth: 0` on actions/checkout), or name another ref.";

#[derive(Clone, Copy)]
pub struct Entry {
    pub id: Sha,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    File,
    Link,
    Submodule,
}

impl Entry {
    /// `None` for a folder.
    fn of(id: Sha, mode: u16) -> Option<Self> {
        let kind = match mode & 0o170_000 {
            0o040_000 => return None,
            0o120_000 => EntryKind::Link,
            0o160_000 => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        Some(Self { id, kind })
    }
}

/// Only objects and refs are read and nothing is run, so who owns the repository does not matter.
fn options() -> gix::open::Options {
    gix::open::Options::isolated().with_enforced_trust(gix::sec::Trust::Full)
}

pub struct History {
    repository: Option<gix::Repository>,
    api: Option<Rc<Api>>,
    pub root: PathBuf,
    /// The root of the outermost repository, from which all paths start.
    top: PathBuf,
}

impl History {
    /// Without an API, `folder` must be inside a repository.
    pub fn open(folder: &Path, api: Option<Rc<Api>>) -> Result<Self> {
        let root = folder
            .ancestors()
            .find(|folder| folder.join(".git").exists());
        let repository = root.map(|root| gix::open_opts(root, options()));
        if api.is_none() && !matches!(repository, Some(Ok(_))) {
            let cause = repository
                .and_then(Result::err)
                .map_or("it is not in a git repository".into(), |it| {
                    crate::base::error::with_causes(&it)
                });
            let way_out = "To compare two files instead, pass --base FILE --head FILE.";
            return Err(Error::Usage(format!(
                "cannot read the history of {}: {cause}. {way_out}",
                folder.display()
            )));
        }
        let root = root.unwrap_or(folder).to_owned();
        Ok(Self {
            repository: repository.and_then(Result::ok),
            api,
            top: root.clone(),
            root,
        })
    }

    /// A submodule, if it is checked out or was fetched.
    pub fn submodule(&self, path: &str) -> Option<Self> {
        let root = self.top.join(path);
        let stored = self
            .repository
            .as_ref()?
            .common_dir()
            .join("modules")
            .join(root.strip_prefix(&self.root).ok()?);
        let place = if root.join(".git").exists() {
            root.clone()
        } else {
            stored
        };
        Some(Self {
            repository: Some(gix::open_opts(place, options()).ok()?),
            api: None,
            root,
            top: self.top.clone(),
        })
    }

    /// Asks the API for what is not in the local repository.
    fn or_remote<T>(
        &self,
        local: Option<T>,
        what: &str,
        remote: impl FnOnce(&Api) -> Result<T>,
    ) -> Result<T> {
        let missing = |more: String| {
            Error::Unavailable(format!(
                "cannot find {what} in this clone{more}. {FETCH_MORE}"
            ))
        };
        match (local, &self.api) {
            (Some(found), _) => Ok(found),
            (None, Some(api)) => remote(api).map_err(|error| missing(format!(", and {error}"))),
            (None, None) => Err(missing(String::new())),
        }
    }

    pub fn local(&self, name: &str) -> Option<Sha> {
        let repository = self.repository.as_ref()?;
        let find = |name: &str| {
            Some(
                repository
                    .rev_parse_single(name)
                    .ok()?
                    .object()
                    .ok()?
                    .peel_to_commit()
                    .ok()?
                    .id,
            )
        };
        find(name).or_else(|| {
            find(&format!(
                "refs/remotes/origin/{}",
                name.trim_start_matches("refs/heads/")
            ))
        })
    }

    pub fn resolve(&self, name: &str) -> Result<Sha> {
        if let Some(found) = self.local(name).or_else(|| name.parse().ok()) {
            return Ok(found);
        }
        // A shallow clone lacks the ancestors, though its last commit still names its parents.
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let count = name[stem.len()..].parse().unwrap_or(1usize);
        let parent = |commit, index: usize| {
            self.parents(commit)?.get(index).copied().ok_or_else(|| {
                Error::Unavailable(format!("{} goes back past the first commit.", quoted(name)))
            })
        };
        match (stem.strip_suffix('~'), stem.strip_suffix('^')) {
            (Some(start), _) if count <= 100 => {
                (0..count).try_fold(self.resolve(start)?, |commit, _| parent(commit, 0))
            }
            (_, Some(start)) if count > 0 => parent(self.resolve(start)?, count - 1),
            _ => self.or_remote(None, &format!("the ref {}", quoted(name)), |api| {
                Ok(api.commit(name.trim_start_matches("origin/"))?.0)
            }),
        }
    }

    pub fn parents(&self, commit: Sha) -> Result<Vec<Sha>> {
        let local = || {
            Some(
                self.repository
                    .as_ref()?
                    .find_commit(commit)
                    .ok()?
                    .parent_ids()
                    .map(gix::Id::detach)
                    .collect(),
            )
        };
        self.or_remote(local(), &format!("the commit {commit}"), |api| {
            Ok(api.commit(&commit.to_string())?.1)
        })
    }

    /// Whether nothing has been committed yet.
    pub fn is_unborn(&self) -> bool {
        self.repository
            .as_ref()
            .is_some_and(|repository| repository.head().is_ok_and(|head| head.is_unborn()))
    }

    fn is_complete(&self) -> bool {
        self.repository
            .as_ref()
            .is_some_and(|repository| matches!(repository.is_shallow(), Ok(false)))
    }

    pub fn merge_base(&self, base: Sha, head: Sha) -> Result<Sha> {
        let local = if base == head {
            Some(base)
        } else {
            self.repository
                .as_ref()
                .and_then(|it| Some(it.merge_base(base, head).ok()??.detach()))
        };
        // A shallow clone may know a common ancestor without knowing the best one.
        let is_best = self.is_complete() || local == Some(base) || self.api.is_none();
        let what = format!("a common ancestor of {} and {}", short(base), short(head));
        self.or_remote(local.filter(|_| is_best), &what, |api| {
            api.merge_base(base, head)
        })
        .or_else(|error| local.ok_or(error))
    }

    /// The name and tip of the branch that work is merged into.
    pub fn default_branch(&self) -> Option<(&'static str, Sha)> {
        let names = [
            "origin/HEAD",
            "origin/main",
            "origin/master",
            "main",
            "master",
            "trunk",
        ];
        names
            .into_iter()
            .find_map(|name| Some((name, self.local(name)?)))
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        let local = || {
            let references = self.repository.as_ref()?.references().ok()?;
            Some(
                references
                    .tags()
                    .ok()?
                    .flatten()
                    .map(|tag| tag.name().shorten().to_string())
                    .collect::<Vec<_>>(),
            )
        };
        let local = local().unwrap_or_default();
        match self
            .api
            .as_ref()
            .filter(|_| !self.is_complete() || local.len() < 2)
            .map(|api| api.tags())
        {
            Some(Ok(remote)) => Ok([local, remote].concat()),
            Some(Err(error)) if local.len() < 2 => Err(Error::Unavailable(format!(
                "cannot list the earlier tags: {error}. Set base-ref."
            ))),
            _ => Ok(local),
        }
    }

    pub(super) fn entries(&self, commit: Sha) -> Result<BTreeMap<String, Entry>> {
        let local = || {
            let files = self
                .repository
                .as_ref()?
                .find_commit(commit)
                .ok()?
                .tree()
                .ok()?
                .traverse()
                .breadthfirst
                .files()
                .ok()?;
            Some(
                files
                    .into_iter()
                    .filter_map(|file| {
                        Some((
                            file.filepath.to_string(),
                            Entry::of(file.oid, file.mode.value())?,
                        ))
                    })
                    .collect(),
            )
        };
        self.or_remote(local(), &format!("the commit {commit}"), |api| {
            Ok(api
                .files(commit)?
                .into_iter()
                .filter_map(|(path, id, mode)| Some((path, Entry::of(id, mode)?)))
                .collect())
        })
    }

    pub(super) fn blob(&self, id: Sha, path: &str) -> Result<Vec<u8>> {
        let size = self
            .repository
            .as_ref()
            .and_then(|repository| Some(repository.find_header(id).ok()?.size()));
        if size.is_some_and(|size| size > MAX_BYTES as u64) {
            return Err(too_large(path));
        }
        let local = self
            .repository
            .as_ref()
            .and_then(|repository| Some(repository.find_blob(id).ok()?.take_data()));
        self.or_remote(local, &format!("the content of {path}"), |api| api.blob(id))
    }
}

pub fn short(commit: Sha) -> String {
    commit.to_hex_with_len(7).to_string()
}

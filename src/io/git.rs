//! Commits and their files: from the local repository where it has them, else through the API.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use foldhash::HashMap;
pub use gix::ObjectId as Sha;
use jiff::Timestamp;

use crate::base::encoding::{MAX_BYTES, too_large};
use crate::base::error::{Error, Result, with_causes};
use crate::base::text::quoted;
use crate::io::github::{Api, Commit, ListedFile};

const FETCH_MORE: &str = "Fetch it (`git fetch --unshallow`, or `fetch-depth: 0` on actions/checkout), or name another ref.";

const REFTABLE: &str = "it keeps its refs in the reftable format, which cannot be read yet. \
    Convert it with `git refs migrate --ref-format=files`";

/// In the order in which they are tried.
const DEFAULT_BRANCHES: [&str; 6] = [
    "origin/HEAD",
    "origin/main",
    "origin/master",
    "main",
    "master",
    "trunk",
];
/// Each step of `REF~N` in a shallow clone is a request to the API.
const MAX_ANCESTORS: usize = 100;

/// What a commit has at a path.
#[derive(Clone, Copy)]
pub struct Object {
    pub id: Sha,
    pub kind: ObjectKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ObjectKind {
    File,
    Link,
    Submodule,
}

impl Object {
    /// `None` for a folder.
    fn of(id: Sha, mode: u16) -> Option<Self> {
        let kind = match mode & 0o170_000 {
            0o040_000 => return None,
            0o120_000 => ObjectKind::Link,
            0o160_000 => ObjectKind::Submodule,
            _ => ObjectKind::File,
        };
        Some(Self { id, kind })
    }
}

/// Only objects and refs are read and nothing is run, so who owns the repository does not matter.
fn options() -> gix::open::Options {
    gix::open::Options::isolated().with_enforced_trust(gix::sec::Trust::Full)
}

/// A linked worktree has a file in place of `.git`, which names its own folder of refs.
fn has_reftable(root: &Path) -> bool {
    let git = root.join(".git");
    let link = std::fs::read_to_string(&git).unwrap_or_default();
    let folder = link
        .strip_prefix("gitdir:")
        .map_or(git, |path| root.join(path.trim()));
    folder.join("reftable").is_dir()
}

pub struct History {
    repository: Option<gix::Repository>,
    api: Option<Rc<Api>>,
    pub root: PathBuf,
    /// The root of the outermost repository, from which all paths start.
    outermost_root: PathBuf,
    fetched: Fetched,
}

/// What the API has answered. Neighbouring commits share most of their files.
#[derive(Default)]
struct Fetched {
    commits: RefCell<HashMap<Sha, Commit>>,
    listings: RefCell<HashMap<Sha, Rc<[ListedFile]>>>,
    blobs: RefCell<HashMap<Sha, Vec<u8>>>,
}

fn remembered<T: Clone>(
    cache: &RefCell<HashMap<Sha, T>>,
    id: Sha,
    fetch: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some(known) = cache.borrow().get(&id) {
        return Ok(known.clone());
    }
    let fetched = fetch()?;
    cache.borrow_mut().insert(id, fetched.clone());
    Ok(fetched)
}

impl History {
    /// Without an API, `folder` must be inside a repository.
    pub fn open(folder: &Path, api: Option<Rc<Api>>) -> Result<Self> {
        let root = folder
            .ancestors()
            .find(|folder| folder.join(".git").exists());
        let opened = match root {
            Some(root) if has_reftable(root) => Err(REFTABLE.to_owned()),
            Some(root) => gix::open_opts(root, options()).map_err(|error| with_causes(&error)),
            None => Err("it is not in a git repository".to_owned()),
        };
        if let (Err(cause), None) = (&opened, &api) {
            return Err(Error::Usage(format!(
                "cannot read the history of {}: {cause}. To compare two files instead, pass \
                 --base FILE --head FILE.",
                folder.display()
            )));
        }
        let root = root.unwrap_or(folder).to_owned();
        Ok(Self {
            repository: opened.ok(),
            api,
            outermost_root: root.clone(),
            fetched: Fetched::default(),
            root,
        })
    }

    /// A submodule, if it is checked out or was fetched.
    pub fn submodule(&self, path: &str) -> Option<Self> {
        let root = self.outermost_root.join(path);
        let modules = self.repository.as_ref()?.common_dir().join("modules");
        let fetched = modules.join(root.strip_prefix(&self.root).ok()?);
        let place = if root.join(".git").exists() {
            root.clone()
        } else {
            fetched
        };
        Some(Self {
            repository: Some(gix::open_opts(place, options()).ok()?),
            api: None,
            root,
            outermost_root: self.outermost_root.clone(),
            fetched: Fetched::default(),
        })
    }

    /// Asks the API for something that is not in the local repository. `what` names it in errors.
    fn ask_api<T>(&self, what: &str, request: impl FnOnce(&Api) -> Result<T>) -> Result<T> {
        let cause = match self.api.as_deref().map(request) {
            Some(Ok(found)) => return Ok(found),
            Some(Err(error)) => format!(", and {error}"),
            None => String::new(),
        };
        Err(Error::Unavailable(format!(
            "cannot find {what} in this clone{cause}. {FETCH_MORE}"
        )))
    }

    /// The commit that a name has in this clone, perhaps only as a branch of `origin`.
    pub fn local(&self, name: &str) -> Option<Sha> {
        let repository = self.repository.as_ref()?;
        let find = |name: &str| {
            let object = repository.rev_parse_single(name).ok()?.object().ok()?;
            Some(object.peel_to_commit().ok()?.id)
        };
        let branch = name.trim_start_matches("refs/heads/");
        find(name).or_else(|| find(&format!("refs/remotes/origin/{branch}")))
    }

    pub fn resolve(&self, name: &str) -> Result<Sha> {
        if let Some(found) = self.local(name).or_else(|| name.parse().ok()) {
            return Ok(found);
        }
        // A shallow clone lacks the ancestors, though its last commit still names its parents.
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let count: usize = name[stem.len()..].parse().unwrap_or(1);
        if let Some(start) = stem.strip_suffix('~')
            && count <= MAX_ANCESTORS
        {
            let mut commit = self.resolve(start)?;
            for _ in 0..count {
                commit = self.parent(commit, 0, name)?;
            }
            return Ok(commit);
        }
        if let Some(start) = stem.strip_suffix('^')
            && count > 0
        {
            return self.parent(self.resolve(start)?, count - 1, name);
        }
        self.ask_api(&format!("the ref {}", quoted(name)), |api| {
            Ok(api.commit(name.trim_start_matches("origin/"))?.id)
        })
    }

    fn parent(&self, commit: Sha, position: usize, name: &str) -> Result<Sha> {
        let parent = self.parents(commit)?.get(position).copied();
        parent.ok_or_else(|| {
            Error::Unavailable(format!("{} goes back past the first commit.", quoted(name)))
        })
    }

    pub fn parents(&self, commit: Sha) -> Result<Vec<Sha>> {
        Ok(self.commit(commit)?.parents)
    }

    pub fn commit(&self, id: Sha) -> Result<Commit> {
        if let Some(repository) = &self.repository
            && let Ok(found) = repository.find_commit(id)
        {
            let time = found
                .time()
                .ok()
                .and_then(|time| Timestamp::from_second(time.seconds).ok());
            let parents = found.parent_ids().map(gix::Id::detach).collect();
            return Ok(Commit::new(id, parents, time));
        }
        remembered(&self.fetched.commits, id, || {
            self.ask_api(&format!("the commit {id}"), |api| {
                api.commit(&id.to_string())
            })
        })
    }

    pub fn is_tag(&self, name: &str) -> bool {
        let name = name.trim_start_matches("refs/tags/");
        self.tags()
            .is_ok_and(|tags| tags.iter().any(|tag| tag == name))
    }

    /// Whether nothing has been committed yet.
    pub fn is_unborn(&self) -> bool {
        let Some(repository) = &self.repository else {
            return false;
        };
        repository.head().is_ok_and(|head| head.is_unborn())
    }

    pub fn is_complete(&self) -> bool {
        let Some(repository) = &self.repository else {
            return false;
        };
        matches!(repository.is_shallow(), Ok(false))
    }

    pub fn merge_base(&self, base: Sha, head: Sha) -> Result<Sha> {
        let local = self.local_merge_base(base, head);
        // A shallow clone may know a common ancestor without knowing the best one.
        if let Some(found) = local
            && (self.is_complete() || found == base)
        {
            return Ok(found);
        }
        let what = format!("a common ancestor of {} and {}", short(base), short(head));
        self.ask_api(&what, |api| api.merge_base(base, head))
            .or_else(|error| local.ok_or(error))
    }

    fn local_merge_base(&self, base: Sha, head: Sha) -> Option<Sha> {
        if base == head {
            return Some(base);
        }
        Some(
            self.repository
                .as_ref()?
                .merge_base(base, head)
                .ok()??
                .detach(),
        )
    }

    /// The branch that work is merged into.
    pub fn default_branch(&self) -> Option<&'static str> {
        DEFAULT_BRANCHES
            .into_iter()
            .find(|name| self.local(name).is_some())
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        let local = self.local_tags().unwrap_or_default();
        // The checkout of a tag fetches that one, and no other.
        let has_earlier_tags = local.len() > 1;
        let Some(api) = &self.api else {
            return Ok(local);
        };
        if self.is_complete() && has_earlier_tags {
            return Ok(local);
        }
        match api.tags() {
            Ok(remote) => Ok([local, remote].concat()),
            Err(_) if has_earlier_tags => Ok(local),
            Err(error) => Err(Error::Unavailable(format!(
                "cannot list the earlier tags: {error}. Set base-ref."
            ))),
        }
    }

    fn local_tags(&self) -> Option<Vec<String>> {
        let references = self.repository.as_ref()?.references().ok()?;
        let tags = references.tags().ok()?.flatten();
        Some(tags.map(|tag| tag.name().shorten().to_string()).collect())
    }

    /// All that a commit holds, by path.
    pub(super) fn objects(&self, commit: Sha) -> Result<BTreeMap<String, Object>> {
        let listed = match self.local_files(commit) {
            Some(listed) => listed.into(),
            None => remembered(&self.fetched.listings, commit, || {
                self.ask_api(&format!("the commit {commit}"), |api| {
                    Ok(api.files(commit)?.into())
                })
            })?,
        };
        let mut objects = BTreeMap::new();
        for ListedFile { path, id, mode } in listed.iter() {
            if let Some(object) = Object::of(*id, *mode) {
                objects.insert(path.clone(), object);
            }
        }
        Ok(objects)
    }

    fn local_files(&self, commit: Sha) -> Option<Vec<ListedFile>> {
        let tree = self
            .repository
            .as_ref()?
            .find_commit(commit)
            .ok()?
            .tree()
            .ok()?;
        let files = tree.traverse().breadthfirst.files().ok()?.into_iter();
        Some(
            files
                .map(|file| ListedFile {
                    path: file.filepath.to_string(),
                    id: file.oid,
                    mode: file.mode.value(),
                })
                .collect(),
        )
    }

    /// `path` names the file in errors.
    pub(super) fn blob(&self, id: Sha, path: &str) -> Result<Vec<u8>> {
        if let Some(repository) = &self.repository {
            if repository
                .find_header(id)
                .is_ok_and(|header| header.size() > MAX_BYTES as u64)
            {
                return Err(too_large(path));
            }
            if let Ok(mut blob) = repository.find_blob(id) {
                return Ok(blob.take_data());
            }
        }
        remembered(&self.fetched.blobs, id, || {
            self.ask_api(&format!("the content of {path}"), |api| api.blob(id))
        })
    }
}

pub fn short(commit: Sha) -> String {
    commit.to_hex_with_len(7).to_string()
}

/// The id that a file on the disk would get. `None` if there is no such file.
pub fn id_of_file(path: &Path) -> Result<Option<Sha>> {
    let Ok(mut file) = File::open(path) else {
        return Ok(None);
    };
    let size = file
        .metadata()
        .map_err(|error| Error::io(path, error))?
        .len();
    let id = gix::objs::compute_stream_hash(
        gix::hash::Kind::Sha1,
        gix::objs::Kind::Blob,
        &mut file,
        size,
        &mut gix::progress::Discard,
        &AtomicBool::new(false),
    );
    Ok(id.ok())
}

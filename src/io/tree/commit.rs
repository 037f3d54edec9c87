//! The files of a commit, with its links and submodules followed as a checkout would.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::io::git::{History, Object, ObjectKind, Sha};
use crate::model::glob::Glob;

/// How long a chain of links may be, and how deep links and submodules may nest.
const MAX_LINKS: usize = 8;

#[derive(Clone, Default)]
pub struct CommitTree {
    nodes: BTreeMap<String, TreeNode>,
}

#[derive(Clone)]
struct TreeNode {
    object: Object,
    /// That of the submodule, for a file inside one.
    history: Rc<History>,
    /// Where it is committed. That differs from its path if it is reached through a linked folder.
    real_path: String,
}

/// Where a path leads once its links are followed.
enum Destination<'t> {
    File(&'t TreeNode),
    Submodule(&'t TreeNode),
    /// A path without a node of its own. It may not exist at all.
    Folder(String),
    /// Out of the repository, or around in a circle.
    Nowhere,
}

impl CommitTree {
    pub fn of(history: &Rc<History>, commit: Sha) -> Result<Self> {
        Ok(Self {
            nodes: nodes_of(history, commit, "")?,
        })
    }

    pub fn paths(&self) -> Vec<String> {
        let files = self
            .nodes
            .iter()
            .filter(|(_, node)| node.object.kind != ObjectKind::Submodule);
        files.map(|(path, _)| path.clone()).collect()
    }

    /// `None` if there is no such folder.
    pub fn names_in(&self, folder: &str) -> Option<Vec<String>> {
        self.below(folder).next()?;
        let names = self
            .below(folder)
            .map(|(rest, _)| rest)
            .filter(|rest| !rest.contains('/'));
        Some(names.map(str::to_owned).collect())
    }

    pub fn id_of(&self, path: &str) -> Option<Sha> {
        self.nodes.get(path).map(|node| node.object.id)
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if !self.nodes.contains_key(path) {
            return Ok(None);
        }
        let Destination::File(file) = self.follow(path)? else {
            let cause =
                "is a link to something that is not in the repository. Commit the file itself.";
            return Err(Error::malformed(path, None, cause));
        };
        file.history.blob(file.object.id, path).map(Some)
    }

    /// Replaces each linked folder and submodule that `globs` lead into with its files. Returns
    /// those that could not be entered, each with its id.
    pub fn enter(&mut self, globs: &[Glob]) -> Result<BTreeMap<String, String>> {
        let mut unentered = BTreeMap::new();
        let mut tried = foldhash::HashSet::default();
        // What is entered may hold more of either.
        for _ in 0..MAX_LINKS {
            for (path, id) in self.links_and_submodules_on(globs) {
                if !tried.insert(path.clone()) {
                    continue;
                }
                let inner = match self.follow(&path)? {
                    Destination::File(_) => continue,
                    Destination::Submodule(submodule) => files_of_submodule(submodule, &path),
                    Destination::Folder(folder) => self.files_of_linked_folder(&folder, &path),
                    Destination::Nowhere => BTreeMap::new(),
                };
                if inner.is_empty() {
                    unentered.insert(path, id.to_string());
                } else {
                    self.nodes.remove(&path);
                    self.nodes.extend(inner);
                }
            }
        }
        Ok(unentered)
    }

    fn links_and_submodules_on(&self, globs: &[Glob]) -> Vec<(String, Sha)> {
        let mut found = Vec::new();
        for (path, node) in &self.nodes {
            if node.object.kind != ObjectKind::File
                && globs.iter().any(|glob| glob.leads_into(path))
            {
                found.push((path.clone(), node.object.id));
            }
        }
        found
    }

    fn follow(&self, start: &str) -> Result<Destination<'_>> {
        let mut path = start.to_owned();
        for _ in 0..=MAX_LINKS {
            let Some(node) = self.nodes.get(&path) else {
                return Ok(Destination::Folder(path));
            };
            let target = match node.object.kind {
                ObjectKind::File => return Ok(Destination::File(node)),
                ObjectKind::Submodule => return Ok(Destination::Submodule(node)),
                ObjectKind::Link => node.history.blob(node.object.id, &path)?,
            };
            match paths::normalized(
                paths::folder_of(&node.real_path),
                &String::from_utf8_lossy(&target),
            ) {
                Some(next) => path = next,
                None => break,
            }
        }
        Ok(Destination::Nowhere)
    }

    /// What is below a folder, by its path from there.
    fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &TreeNode)> {
        let prefix = paths::join(folder, "");
        let from_there = self.nodes.range(prefix.clone()..);
        from_there.map_while(move |(path, node)| Some((path.strip_prefix(&prefix)?, node)))
    }

    fn files_of_linked_folder(&self, folder: &str, link: &str) -> BTreeMap<String, TreeNode> {
        self.below(folder)
            .map(|(rest, node)| (paths::join(link, rest), node.clone()))
            .collect()
    }
}

/// Empty if the submodule was not fetched at its commit.
fn files_of_submodule(submodule: &TreeNode, path: &str) -> BTreeMap<String, TreeNode> {
    let Some(history) = submodule.history.submodule(&submodule.real_path) else {
        return BTreeMap::new();
    };
    nodes_of(&Rc::new(history), submodule.object.id, path).unwrap_or_default()
}

fn nodes_of(
    history: &Rc<History>,
    commit: Sha,
    folder: &str,
) -> Result<BTreeMap<String, TreeNode>> {
    let mut nodes = BTreeMap::new();
    for (path, object) in history.objects(commit)? {
        let path = paths::join(folder, &path);
        nodes.insert(
            path.clone(),
            TreeNode {
                object,
                history: history.clone(),
                real_path: path,
            },
        );
    }
    Ok(nodes)
}

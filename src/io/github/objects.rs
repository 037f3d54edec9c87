//! Commits, trees, blobs and tags.

use base64::Engine;
use gix::ObjectId;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::api::Api;
use crate::base::error::{Error, Result};

const IN_REF: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
/// Trees to ask for, one by one, when the whole is too large for one answer.
const MAX_TREES: usize = 300;

#[derive(Deserialize)]
struct Object {
    sha: String,
    #[serde(default)]
    parents: Vec<Object>,
}

impl Object {
    fn id(&self) -> Result<ObjectId> {
        parse_id(&self.sha)
    }
}

fn parse_id(sha: &str) -> Result<ObjectId> {
    sha.parse()
        .map_err(|_| Error::Unavailable("GitHub's API sent an invalid object id".into()))
}

#[derive(Deserialize)]
struct Tree {
    tree: Vec<TreeEntry>,
    #[serde(default)]
    truncated: bool,
}

#[derive(Deserialize)]
struct TreeEntry {
    path: String,
    #[serde(default)]
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    sha: String,
}

impl Api {
    /// The commit that a ref names, and its parents.
    pub fn commit(&self, name: &str) -> Result<(ObjectId, Vec<ObjectId>)> {
        let commit: Object = self.get(&format!("commits/{}", utf8_percent_encode(name, IN_REF)))?;
        Ok((
            commit.id()?,
            commit
                .parents
                .iter()
                .map(Object::id)
                .collect::<Result<_>>()?,
        ))
    }

    pub fn merge_base(&self, base: ObjectId, head: ObjectId) -> Result<ObjectId> {
        #[derive(Deserialize)]
        struct Comparison {
            merge_base_commit: Object,
        }
        self.get::<Comparison>(&format!("compare/{base}...{head}?per_page=1"))?
            .merge_base_commit
            .id()
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Tag {
            name: String,
        }
        Ok(self
            .get_all::<Tag>("tags")?
            .into_iter()
            .map(|tag| tag.name)
            .collect())
    }

    /// Each file's path, id and mode.
    pub fn files(&self, commit: ObjectId) -> Result<Vec<(String, ObjectId, u16)>> {
        let mut files = Vec::new();
        let mut pending = vec![(String::new(), commit.to_string())];
        for _ in 0..MAX_TREES {
            let Some((folder, id)) = pending.pop() else {
                return Ok(files);
            };
            let mut tree: Tree = self.get(&format!("git/trees/{id}?recursive=1"))?;
            if tree.truncated {
                tree = self.get(&format!("git/trees/{id}"))?;
                let folders = tree.tree.iter().filter(|entry| entry.kind == "tree");
                pending.extend(
                    folders.map(|entry| (format!("{folder}{}/", entry.path), entry.sha.clone())),
                );
            }
            if tree.truncated {
                break;
            }
            for entry in tree.tree.iter().filter(|entry| entry.kind != "tree") {
                files.push((
                    format!("{folder}{}", entry.path),
                    parse_id(&entry.sha)?,
                    u16::from_str_radix(&entry.mode, 8).unwrap_or(0),
                ));
            }
        }
        Err(Error::Unavailable(
            "its tree is too large to list through GitHub's API".into(),
        ))
    }

    /// Unlike the contents endpoint, this one serves files over 1 MB.
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct Blob {
            content: String,
        }
        let encoded = self
            .get::<Blob>(&format!("git/blobs/{id}"))?
            .content
            .replace(['\n', '\r'], "");
        let bytes = base64::engine::general_purpose::STANDARD
            .decode(encoded)
            .ok();
        let is_intact = |bytes: &Vec<u8>| {
            gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, bytes)
                .is_ok_and(|hash| hash == id)
        };
        bytes
            .filter(is_intact)
            .ok_or_else(|| Error::Unavailable("GitHub's API sent a damaged file".into()))
    }
}

//! Commits, trees, blobs and tags.

use base64::Engine;
use gix::ObjectId;
use jiff::Timestamp;
use jiff::civil::Date;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::api::Api;
use crate::base::error::{Error, Result};
use crate::base::paths;

const IN_REF: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
/// Trees to ask for, one by one, when the whole is too large for one answer.
const MAX_TREES: usize = 300;

#[derive(Clone)]
pub struct Commit {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    /// When it was committed, in UTC.
    pub day: Option<Date>,
}

impl Commit {
    pub fn new(id: ObjectId, parents: Vec<ObjectId>, time: Option<Timestamp>) -> Self {
        let day = time.map(|time| jiff::tz::Offset::UTC.to_datetime(time).date());
        Self { id, parents, day }
    }
}

pub struct ListedFile {
    pub path: String,
    pub id: ObjectId,
    /// As git stores it, which tells a file from a link or a submodule.
    pub mode: u16,
}

#[derive(Deserialize)]
struct CommitAnswer {
    sha: String,
    #[serde(default)]
    parents: Vec<CommitAnswer>,
    #[serde(default)]
    commit: serde_json::Value,
}

#[derive(Deserialize)]
struct TreeAnswer {
    tree: Vec<TreeMember>,
    #[serde(default)]
    truncated: bool,
}

#[derive(Deserialize)]
struct TreeMember {
    path: String,
    #[serde(default)]
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    sha: String,
}

fn parse_id(sha: &str) -> Result<ObjectId> {
    sha.parse()
        .map_err(|_| Error::Unavailable("GitHub's API sent an invalid object id".into()))
}

impl Api {
    /// The commit that a ref names.
    pub fn commit(&self, name: &str) -> Result<Commit> {
        let answer: CommitAnswer =
            self.get(&format!("commits/{}", utf8_percent_encode(name, IN_REF)))?;
        let parents = answer.parents.iter().map(|parent| parse_id(&parent.sha));
        let time = answer.commit["committer"]["date"]
            .as_str()
            .and_then(|text| text.parse().ok());
        Ok(Commit::new(
            parse_id(&answer.sha)?,
            parents.collect::<Result<_>>()?,
            time,
        ))
    }

    pub fn merge_base(&self, base: ObjectId, head: ObjectId) -> Result<ObjectId> {
        #[derive(Deserialize)]
        struct CompareAnswer {
            merge_base_commit: CommitAnswer,
        }
        let answer: CompareAnswer = self.get(&format!("compare/{base}...{head}?per_page=1"))?;
        parse_id(&answer.merge_base_commit.sha)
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

    pub fn files(&self, commit: ObjectId) -> Result<Vec<ListedFile>> {
        let mut files = Vec::new();
        let mut pending_folders = vec![(String::new(), commit.to_string())];
        for _ in 0..MAX_TREES {
            let Some((folder, id)) = pending_folders.pop() else {
                return Ok(files);
            };
            let mut answer: TreeAnswer = self.get(&format!("git/trees/{id}?recursive=1"))?;
            // A tree that is too large for one answer is listed a level at a time.
            let is_one_level = answer.truncated;
            if is_one_level {
                answer = self.get(&format!("git/trees/{id}"))?;
            }
            if answer.truncated {
                break;
            }
            for member in answer.tree {
                let path = paths::join(&folder, &member.path);
                if member.kind != "tree" {
                    let mode = u16::from_str_radix(&member.mode, 8).unwrap_or(0);
                    files.push(ListedFile {
                        path,
                        id: parse_id(&member.sha)?,
                        mode,
                    });
                } else if is_one_level {
                    pending_folders.push((path, member.sha));
                }
            }
        }
        Err(Error::Unavailable(
            "its tree is too large to list through GitHub's API".into(),
        ))
    }

    /// Unlike the contents endpoint, this one serves files over 1 MB.
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct BlobAnswer {
            content: String,
        }
        let answer: BlobAnswer = self.get(&format!("git/blobs/{id}"))?;
        let encoded = answer.content.replace(['\n', '\r'], "");
        if let Ok(bytes) = base64::engine::general_purpose::STANDARD.decode(encoded)
            && let Ok(hash) = gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, &bytes)
            && hash == id
        {
            return Ok(bytes);
        }
        Err(Error::Unavailable(
            "GitHub's API sent a damaged file".into(),
        ))
    }
}

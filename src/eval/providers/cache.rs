//! Answers kept on disk, so that a repeated or interrupted run pays only for what is new.

use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Outside the repository, where a pull request cannot plant answers.
    pub fn default_folder() -> Option<PathBuf> {
        let variable = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let root = variable("XDG_CACHE_HOME")
            .or_else(|| variable("LOCALAPPDATA"))
            .or_else(|| Some(variable("HOME")?.join(".cache")));
        root.map(|root| root.join("mcp-evolution"))
    }

    pub fn open(folder: PathBuf) -> Result<Self> {
        let unusable = |error| {
            Error::io(
                &folder,
                format!("cannot hold the cache: {error}. Pass --cache-dir or --no-cache."),
            )
        };
        std::fs::create_dir_all(&folder).map_err(unusable)?;
        Ok(Self { folder })
    }

    pub fn key(url: &str, body: &Value, repeat: usize) -> String {
        format!(
            "{:x}.json",
            Sha256::digest(format!("{url}\n{repeat}\n{body}"))
        )
    }

    /// A damaged entry is a miss.
    pub fn get(&self, key: &str) -> Option<Value> {
        serde_json::from_slice(&std::fs::read(self.folder.join(key)).ok()?).ok()
    }

    /// An entry that cannot be written costs a request next time, and nothing else.
    pub fn put(&self, key: &str, answer: &Value) {
        if let Ok(mut draft) = tempfile::NamedTempFile::new_in(&self.folder)
            && draft.write_all(answer.to_string().as_bytes()).is_ok()
        {
            _ = draft.persist(self.folder.join(key));
        }
    }
}

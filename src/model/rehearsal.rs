//! `[server.rehearsal]`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RehearsalSettings {
    /// Variables for the sandbox, in place of the entry's.
    pub env: BTreeMap<String, String>,
    /// Globs of the tools that are not called.
    pub skip: Vec<String>,
    /// Globs of files that git ignores and the server needs, from the root of the repository.
    pub show: Vec<String>,
    pub replies: Vec<GivenReply>,
}

/// What the stand-in answers to some requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GivenReply {
    /// A glob for `METHOD HOST/PATH`.
    pub request: String,
    pub json: Option<Value>,
    pub status: Option<u16>,
}

impl RehearsalSettings {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// With the variables and replies of `more`, which come first.
    pub fn helped_by(&self, more: &Self) -> Self {
        let mut both = self.clone();
        both.env.extend(more.env.clone());
        let added = more
            .replies
            .iter()
            .filter(|reply| !self.replies.contains(reply));
        both.replies.splice(0..0, added.cloned());
        both
    }
}

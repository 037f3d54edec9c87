//! The two commits of a comparison.

use super::git::{History, Sha, short};
use crate::base::error::{Error, Result};

/// A commit, and what the report calls it.
#[derive(Clone)]
pub struct GitRevision {
    pub commit: Sha,
    pub label: String,
    /// The ref by which it was named, if it was.
    pub name: Option<String>,
}

impl GitRevision {
    pub fn new(commit: Sha) -> Self {
        Self {
            commit,
            label: short(commit),
            name: None,
        }
    }

    pub fn named(history: &History, name: &str) -> Result<Self> {
        let commit = history.resolve(name)?;
        let is_commit_id = commit.to_string().starts_with(name);
        if is_commit_id {
            return Ok(Self::new(commit));
        }
        Ok(Self {
            commit,
            label: format!("{name} ({})", short(commit)),
            name: Some(name.to_owned()),
        })
    }

    /// `REF` itself, or for `REF...` its merge base with `head`.
    pub fn base(history: &History, name: &str, head: impl FnOnce() -> Result<Sha>) -> Result<Self> {
        let Some(branch) = name.strip_suffix("...") else {
            return Self::named(history, name);
        };
        let commit = history.merge_base(history.resolve(branch)?, head()?)?;
        Ok(Self {
            commit,
            label: format!("{} (merge base with {branch})", short(commit)),
            name: Some(branch.to_owned()),
        })
    }
}

/// Without a base, everything is new. Without a head, the working tree is it.
pub struct Range {
    pub base: Option<GitRevision>,
    pub head: Option<GitRevision>,
    /// A ref whose commits have all been merged or released.
    pub trunk: Option<String>,
}

impl Range {
    pub fn has_head_checked_out(&self, history: &History) -> bool {
        self.head
            .as_ref()
            .is_none_or(|head| history.local("HEAD") == Some(head.commit))
    }

    /// With no refs: the working tree against its merge base on the default branch.
    pub fn local(history: &History, base: Option<&str>, head: Option<&str>) -> Result<Self> {
        let tip = || history.resolve(head.unwrap_or("HEAD"));
        let base = match (base, history.default_branch()) {
            (Some(name), _) => Some(GitRevision::base(history, name, tip)?),
            (None, Some(name)) => Some(GitRevision::base(history, &format!("{name}..."), tip)?),
            (None, None) if head.is_none() && history.is_unborn() => None,
            (None, None) => {
                return Err(Error::Usage(
                    "cannot tell the default branch: there is no origin/HEAD, main or master. Pass --base-ref REF."
                        .into(),
                ));
            }
        };
        let released_head = head.filter(|name| history.is_tag(name));
        Ok(Self {
            trunk: released_head
                .or(history.default_branch())
                .map(str::to_owned),
            base,
            head: head
                .map(|name| GitRevision::named(history, name))
                .transpose()?,
        })
    }
}

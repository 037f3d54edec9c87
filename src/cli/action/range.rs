//! Chooses the two commits to compare for an event.

use super::event::{Event, Push, Trigger};
use super::inputs::input;
use crate::base::error::{Error, Result};
use crate::gate::SkipReason;
use crate::io::console::variable;
use crate::io::git::{History, Sha, short};
use crate::io::github::PullRequest;
use crate::io::revision::{GitRevision, Range};
use crate::package::version::Version;

pub enum EventPlan {
    Compare(Range),
    Skip(SkipReason),
}

pub fn plan(event: &Event, history: &History) -> Result<EventPlan> {
    let base_ref = input("base-ref");
    let head_ref = input("head-ref");
    match &event.trigger {
        Trigger::Push(push) if push.deleted => return Ok(EventPlan::Skip(SkipReason::DeletedRef)),
        Trigger::RunWithoutPullRequest if base_ref.is_none() => {
            return Ok(EventPlan::Skip(SkipReason::NoOpenPullRequest));
        }
        _ => {}
    }
    let chooser = CommitChooser { event, history };
    let head = match &head_ref {
        Some(name) => GitRevision::named(history, name)?,
        None => GitRevision::new(chooser.head()?),
    };
    let base = match &base_ref {
        Some(name) => Some(GitRevision::base(history, name, || Ok(head.commit))?),
        None => chooser.base(head.commit)?,
    };

    let is_same_commit = base.as_ref().is_some_and(|base| base.commit == head.commit);
    let are_both_named = base_ref.is_some() && head_ref.is_some();
    if !is_same_commit || are_both_named {
        let trunk = match &event.trigger {
            Trigger::Push(push) if push.tag().is_some() && head_ref.is_none() => {
                Some(head.commit.to_string())
            }
            _ => event.default_branch.clone(),
        };
        return Ok(EventPlan::Compare(Range {
            trunk,
            base,
            head: Some(head),
        }));
    }
    match &event.trigger {
        Trigger::Push(push) if push.branch().is_some() && base_ref.is_none() => {
            Ok(EventPlan::Skip(SkipReason::NoCommitsOfItsOwn))
        }
        // A daily run on the default branch is there for what `probe` found.
        Trigger::Other if base_ref.is_none() && input("probe-report").is_some() => {
            Ok(EventPlan::Skip(SkipReason::OnlyProbing))
        }
        _ => Err(Error::Usage(format!(
            "the base and the head are the same commit, {}, so no break could show. Set base-ref \
             to an earlier one.",
            short(head.commit)
        ))),
    }
}

/// `None` also for forty zeros, which stand for a ref that did not exist.
fn commit_id(sha: &Option<String>) -> Option<Sha> {
    let commit: Sha = sha.as_ref()?.parse().ok()?;
    if commit.is_null() { None } else { Some(commit) }
}

struct CommitChooser<'c> {
    event: &'c Event,
    history: &'c History,
}

impl CommitChooser<'_> {
    /// `field` names it in the error.
    fn required(&self, sha: &Option<String>, field: &str) -> Result<Sha> {
        commit_id(sha).ok_or_else(|| {
            Error::Usage(format!(
                "the {} event has no {field}. Set base-ref and head-ref.",
                self.event.name
            ))
        })
    }

    fn head(&self) -> Result<Sha> {
        let triggering = commit_id(&variable("GITHUB_SHA"));
        let checked_out = self.history.local("HEAD");
        match &self.event.trigger {
            Trigger::PullRequest(pull) => match checked_out.or(triggering) {
                Some(commit) if self.target_of_test_merge(pull, commit).is_some() => Ok(commit),
                _ => self.required(&pull.head.sha, "pull_request.head.sha"),
            },
            Trigger::PrivilegedPullRequest(pull) => {
                self.required(&pull.head.sha, "pull_request.head.sha")
            }
            Trigger::MergeGroup(group) => self.required(&group.head_sha, "merge_group.head_sha"),
            // For an annotated tag, `after` is the tag's object and not a commit.
            Trigger::Push(push) if push.tag().is_none() && commit_id(&push.after).is_some() => {
                self.required(&push.after, "after")
            }
            Trigger::Push(_) | Trigger::RunWithoutPullRequest | Trigger::Other => {
                triggering.or(checked_out).ok_or_else(|| {
                    Error::Usage("nothing is checked out. Run actions/checkout first.".into())
                })
            }
        }
    }

    /// The first parent of `commit`, if that is the pull request's test merge. The payload's
    /// `base.sha` may be hours older.
    fn target_of_test_merge(&self, pull: &PullRequest, commit: Sha) -> Option<Sha> {
        let tip = commit_id(&pull.head.sha)?;
        if commit == tip {
            return None;
        }
        match self.history.parents(commit).ok()?[..] {
            [target, merged] if merged == tip => Some(target),
            _ => None,
        }
    }

    /// `None` where there is no earlier commit.
    fn base(&self, head: Sha) -> Result<Option<GitRevision>> {
        let commit = match &self.event.trigger {
            Trigger::PullRequest(pull) => match self.target_of_test_merge(pull, head) {
                Some(target) => target,
                None => self.fork_point(pull, head)?,
            },
            Trigger::PrivilegedPullRequest(pull) => self.fork_point(pull, head)?,
            Trigger::MergeGroup(group) => self.required(&group.base_sha, "merge_group.base_sha")?,
            Trigger::Push(push) => return self.base_of_push(push, head),
            Trigger::RunWithoutPullRequest | Trigger::Other => {
                return self.merge_base_with_default_branch(head).map(Some);
            }
        };
        Ok(Some(GitRevision::new(commit)))
    }

    fn base_of_push(&self, push: &Push, head: Sha) -> Result<Option<GitRevision>> {
        if let Some(tag) = push.tag() {
            return earlier_tag(self.history, tag, head).map(Some);
        }
        let default_branch = self.event.default_branch.as_deref();
        let is_other_branch = default_branch.is_some() && push.branch() != default_branch;
        match commit_id(&push.before) {
            // After a rebase, the overwritten commit differs by the default branch's work too.
            Some(before) if !(is_other_branch && push.forced) => Ok(Some(GitRevision::new(before))),
            _ if is_other_branch => self.merge_base_with_default_branch(head).map(Some),
            // The push created the default branch, with however many commits.
            _ if default_branch.is_some()
                || push.created
                || self.history.parents(head)?.is_empty() =>
            {
                Ok(None)
            }
            _ => Err(self.no_earlier_commit()),
        }
    }

    fn merge_base_with_default_branch(&self, head: Sha) -> Result<GitRevision> {
        let Some(branch) = &self.event.default_branch else {
            return Err(self.no_earlier_commit());
        };
        GitRevision::base(self.history, &format!("{branch}..."), || Ok(head))
    }

    fn no_earlier_commit(&self) -> Error {
        Error::Usage(format!(
            "this {} event has no earlier commit to compare with. Set base-ref.",
            self.event.name
        ))
    }

    fn fork_point(&self, pull: &PullRequest, head: Sha) -> Result<Sha> {
        let history = self.history;
        let recorded = history.merge_base(
            self.required(&pull.base.sha, "pull_request.base.sha")?,
            head,
        )?;
        // If the branch has merged a newer target since `base.sha`, that work is not its own.
        if let Some(target) = &pull.base.branch
            && let Ok(target_tip) = history.resolve(target)
            && let Ok(current) = history.merge_base(target_tip, head)
            && current != head
            && history
                .merge_base(recorded, current)
                .is_ok_and(|older| older == recorded)
        {
            return Ok(current);
        }
        Ok(recorded)
    }
}

/// The highest version below `tag`, among the tags with the same prefix.
fn earlier_tag(history: &History, tag: &str, head: Sha) -> Result<GitRevision> {
    let no_base = || {
        Error::Usage(format!(
            "no earlier version tag comes before {tag}. Set base-ref to the release to compare with."
        ))
    };
    let (prefix, own) = Version::of_tag(tag).ok_or_else(no_base)?;
    let mut earlier = Vec::new();
    for name in history.tags()? {
        let Some((other_prefix, other)) = Version::of_tag(&name) else {
            continue;
        };
        // A release is compared with the last release, not with its own candidates.
        let is_skipped = other.is_pre_release() && !own.is_pre_release();
        if other_prefix == prefix && other.compare(&own).is_lt() && !is_skipped {
            earlier.push((other, name));
        }
    }
    earlier.sort_by(|a, b| a.0.compare(&b.0));
    for (_, name) in earlier.iter().rev() {
        let revision = GitRevision::named(history, name)?;
        if revision.commit != head {
            return Ok(revision);
        }
    }
    Err(no_base())
}

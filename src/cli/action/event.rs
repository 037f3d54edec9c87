//! Chooses the two commits to compare from the event that started the workflow.

use serde_json::Value;

use super::runner::input;
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::io::console::variable;
use crate::io::git::{History, Sha, short};
use crate::io::github::Api;
use crate::io::revision::{Range, Revision};

pub struct Event {
    name: String,
    payload: Value,
}

pub enum Plan {
    Compare(Range),
    /// The event changes nothing that could break, for this reason.
    Skip(&'static str),
}

impl Event {
    pub fn from_runner() -> Result<Self> {
        let payload = match variable("GITHUB_EVENT_PATH") {
            Some(path) => {
                let bytes = crate::io::files::read_existing(path.as_ref())?;
                serde_json::from_slice(&bytes).map_err(|error| {
                    Error::malformed(&path, error.line(), "is not a JSON event payload.")
                })?
            }
            None => Value::Null,
        };
        Ok(Self {
            name: variable("GITHUB_EVENT_NAME").unwrap_or_default(),
            payload,
        })
    }

    /// A `workflow_run` event becomes that of its pull request, which is looked up: nothing that the run produced is used.
    pub fn following_run(self, api: Option<&Api>) -> Result<Self> {
        let run = &self.payload["workflow_run"];
        if self.name != "workflow_run"
            || !run["event"]
                .as_str()
                .is_some_and(|it| it.starts_with("pull_request"))
        {
            return Ok(self);
        }
        let api = api.ok_or_else(|| {
            Error::Usage(
                "a workflow_run event needs GITHUB_REPOSITORY, to find its pull request.".into(),
            )
        })?;
        let is_its = |pull: &Value| {
            let (own, ran) = (&pull["head"]["repo"], &run["head_repository"]);
            let is_same = |key: &&str| !ran[key].is_null() && own[key] == ran[key];
            run["head_sha"].is_string()
                && pull["head"]["sha"] == run["head_sha"]
                && ["id", "full_name"].iter().any(is_same)
        };
        let pull = api
            .pull_requests()?
            .into_iter()
            .filter(is_its)
            .min_by_key(|pull| pull["head"]["ref"] != run["head_branch"]);
        Ok(pull.map_or(self, |pull| Self {
            name: "pull_request_target".into(),
            payload: serde_json::json!({"pull_request": pull}),
        }))
    }

    pub fn pull_request(&self) -> Option<u64> {
        self.payload["pull_request"]["number"].as_u64().or_else(|| {
            self.payload["number"]
                .as_u64()
                .filter(|_| self.name.starts_with("pull_request"))
        })
    }

    fn text(&self, pointer: &str) -> Option<&str> {
        self.payload.pointer(pointer)?.as_str()
    }

    fn commit(&self, pointer: &str) -> Option<Sha> {
        self.text(pointer)?
            .parse()
            .ok()
            .filter(|commit: &Sha| !commit.is_null())
    }

    fn required(&self, pointer: &str) -> Result<Sha> {
        let field = pointer[1..].replace('/', ".");
        self.commit(pointer).ok_or_else(|| {
            Error::Usage(format!(
                "the {} event has no {field}. Set base-ref and head-ref.",
                self.name
            ))
        })
    }

    pub fn plan(&self, history: &History) -> Result<Plan> {
        if self.name == "push" && self.payload["deleted"] == true {
            return Ok(Plan::Skip("the push deleted a ref"));
        }
        let (base_ref, head_ref) = (input("base-ref"), input("head-ref"));
        if self.name == "workflow_run" && base_ref.is_none() {
            return Ok(Plan::Skip(
                "no open pull request has the commit of that run as its head",
            ));
        }
        let head = match &head_ref {
            Some(name) => Revision::named(history, name)?,
            None => Revision::new(self.head(history)?),
        };
        let base = match &base_ref {
            Some(name) => Some(Revision::base(history, name, || Ok(head.commit))?),
            None => self.base(history, head.commit)?,
        };
        if base.as_ref().is_some_and(|base| base.commit == head.commit)
            && (base_ref.is_none() || head_ref.is_none())
        {
            if base_ref.is_none()
                && self.name == "push"
                && self
                    .text("/ref")
                    .is_some_and(|name| name.starts_with("refs/heads/"))
            {
                return Ok(Plan::Skip("the pushed branch has no commits of its own"));
            }
            let commit = short(head.commit);
            return Err(Error::Usage(format!(
                "the base and the head are the same commit, {commit}, so no break could show. Set base-ref to an earlier one."
            )));
        }
        Ok(Plan::Compare(Range {
            base,
            head: Some(head),
        }))
    }

    fn head(&self, history: &History) -> Result<Sha> {
        let triggering = variable("GITHUB_SHA").and_then(|sha| sha.parse::<Sha>().ok());
        let checked_out = history.local("HEAD").or(triggering);
        match self.name.as_str() {
            // The checkout and GITHUB_SHA are the target branch, not the pull request.
            "pull_request_target" => self.required("/pull_request/head/sha"),
            "merge_group" => self.required("/merge_group/head_sha"),
            _ if self.payload["pull_request"].is_object() => {
                let tip = self.required("/pull_request/head/sha")?;
                Ok(checked_out
                    .filter(|commit| self.merged_into(history, *commit).is_some())
                    .unwrap_or(tip))
            }
            // For an annotated tag, `after` is the tag object.
            "push"
                if !self
                    .text("/ref")
                    .is_some_and(|name| name.starts_with("refs/tags/"))
                    && self.commit("/after").is_some() =>
            {
                self.required("/after")
            }
            _ => triggering.or(checked_out).ok_or_else(|| {
                Error::Usage("nothing is checked out. Run actions/checkout first.".into())
            }),
        }
    }

    /// The first parent of `commit`, if that is the pull request's test merge. `base.sha` may be hours older.
    fn merged_into(&self, history: &History, commit: Sha) -> Option<Sha> {
        let tip = self
            .commit("/pull_request/head/sha")
            .filter(|tip| *tip != commit && self.name != "pull_request_target")?;
        let [target, merged] = history.parents(commit).ok()?[..] else {
            return None;
        };
        (merged == tip).then_some(target)
    }

    fn base(&self, history: &History, head: Sha) -> Result<Option<Revision>> {
        let pushed = self.text("/ref").filter(|_| self.name == "push");
        if let Some(tag) = pushed.and_then(|name| name.strip_prefix("refs/tags/")) {
            return earlier_tag(history, tag, head).map(Some);
        }
        let default_branch = self.text("/repository/default_branch");
        let is_default =
            default_branch.is_none_or(|name| pushed == Some(&format!("refs/heads/{name}")));
        let before = self.commit("/before").filter(|_| pushed.is_some());
        let commit = match (before, default_branch) {
            _ if self.name == "merge_group" => self.required("/merge_group/base_sha")?,
            _ if self.payload["pull_request"].is_object() => {
                match self.merged_into(history, head) {
                    Some(target) => target,
                    None => self.fork_point(history, head)?,
                }
            }
            // After a rebase, the overwritten commit differs by the default branch's work too.
            (Some(before), _) if is_default || self.payload["forced"] != true => before,
            (_, Some(name)) if !is_default => {
                return Revision::base(history, &format!("{name}..."), || Ok(head)).map(Some);
            }
            // The push created the default branch, with however many commits.
            _ if pushed.is_some()
                && (default_branch.is_some()
                    || self.payload["created"] == true
                    || history.parents(head)?.is_empty()) =>
            {
                return Ok(None);
            }
            _ => {
                return Err(Error::Usage(format!(
                    "this {} event has no earlier commit to compare with. Set base-ref.",
                    self.name
                )));
            }
        };
        Ok(Some(Revision::new(commit)))
    }

    fn fork_point(&self, history: &History, head: Sha) -> Result<Sha> {
        let recorded = history.merge_base(self.required("/pull_request/base/sha")?, head)?;
        // If the branch has merged a newer target since `base.sha`, that work is not the pull request's.
        let current = || {
            history
                .merge_base(
                    history.resolve(self.text("/pull_request/base/ref")?).ok()?,
                    head,
                )
                .ok()
        };
        let is_later = |current: &Sha| {
            *current != head
                && history
                    .merge_base(recorded, *current)
                    .is_ok_and(|older| older == recorded)
        };
        Ok(current().filter(is_later).unwrap_or(recorded))
    }
}

/// The highest version below `tag`, among the tags with the same prefix.
fn earlier_tag(history: &History, tag: &str, head: Sha) -> Result<Revision> {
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
    while let Some((_, name)) = earlier.iter().max_by(|a, b| a.0.compare(&b.0)).cloned() {
        let revision = Revision::named(history, &name)?;
        if revision.commit != head {
            return Ok(revision);
        }
        earlier.retain(|(_, other)| *other != name);
    }
    Err(no_base())
}

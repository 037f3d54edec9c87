//! The commits between a base and a head.

use std::path::PathBuf;
use std::rc::Rc;

use super::gather::Repository;
use super::git::{History, Sha};
use super::revision::{GitRevision, Range};
use super::settings::Overrides;
use super::tree::Tree;
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::gate::{Inputs, Stop, Timeline};

const MAX_COMMITS: usize = 1_000;
/// Each commit that a shallow clone lacks costs requests, of which a job has 1,000 an hour.
const MAX_COMMITS_BY_API: usize = 200;

struct GitTimeline {
    history: Rc<History>,
    working_folder: PathBuf,
    overrides: Overrides,
    base: GitRevision,
    head: Option<Sha>,
    trunk: Option<String>,
}

/// All that a check of `range` depends on. Also returns the files of the head.
pub fn gather(repository: &Repository<'_>, range: &Range) -> Result<(Inputs, Tree)> {
    let (mut inputs, head) = repository.gather(range)?;
    if let Some(base) = &range.base {
        inputs.timeline = Some(Box::new(GitTimeline {
            history: repository.history.clone(),
            working_folder: repository.working_folder.to_owned(),
            overrides: repository.overrides.clone(),
            base: base.clone(),
            head: range.head.as_ref().map(|head| head.commit),
            trunk: range.trunk.clone(),
        }));
    }
    Ok((inputs, head))
}

impl Timeline for GitTimeline {
    fn starts_at_release(&self) -> bool {
        self.base
            .name
            .as_ref()
            .is_some_and(|name| self.history.is_tag(name))
    }

    fn stops(&self) -> Result<Vec<Stop>> {
        let tip = self.head.map_or_else(|| self.history.resolve("HEAD"), Ok)?;
        let mut last_landed = self.base.commit;
        if let Some(trunk) = self.trunk.as_ref().filter(|_| self.starts_at_release()) {
            last_landed = self.history.merge_base(self.history.resolve(trunk)?, tip)?;
        }
        let mut stops = vec![self.stop(self.base.commit, true)?];
        for (from, to, has_landed) in [
            (self.base.commit, last_landed, true),
            (last_landed, tip, false),
        ] {
            for commit in self.first_parents(from, to)? {
                // A merge of a long-lived branch holds several pull requests.
                if let [target, merged] = self.history.commit(commit)?.parents[..]
                    && stops.len() < self.limit()
                {
                    for inner in self.first_parents(target, merged).unwrap_or_default() {
                        stops.push(self.stop(inner, false)?);
                    }
                }
                stops.push(self.stop(commit, has_landed)?);
            }
        }
        if self.head.is_none() {
            stops.push(Stop {
                commit: None,
                has_landed: false,
                day: None,
            });
        } else if stops
            .last()
            .and_then(revision)
            .is_none_or(|last| last.commit != tip)
        {
            stops.push(self.stop(tip, false)?);
        }
        Ok(stops)
    }

    fn between(&self, stops: BeforeAfter<&Stop>) -> Result<Inputs> {
        let repository = Repository {
            history: &self.history,
            working_folder: &self.working_folder,
            overrides: &self.overrides,
        };
        repository.gather_step(&Range {
            base: revision(stops.before),
            head: revision(stops.after),
            trunk: None,
        })
    }
}

fn revision(stop: &Stop) -> Option<GitRevision> {
    stop.commit.as_ref()?.parse().ok().map(GitRevision::new)
}

impl GitTimeline {
    fn limit(&self) -> usize {
        if self.history.is_complete() {
            MAX_COMMITS
        } else {
            MAX_COMMITS_BY_API
        }
    }

    fn stop(&self, commit: Sha, has_landed: bool) -> Result<Stop> {
        Ok(Stop {
            commit: Some(commit.to_string()),
            has_landed,
            day: self.history.commit(commit)?.day,
        })
    }

    /// The commits that lead to `to` by first parents and that `from` lacks, the oldest first.
    fn first_parents(&self, from: Sha, to: Sha) -> Result<Vec<Sha>> {
        let mut fork = self.history.merge_base(from, to)?;
        let mut commits = Vec::new();
        let mut current = to;
        while current != fork {
            commits.push(current);
            if commits.len() > self.limit() {
                return Err(Error::Unavailable(format!(
                    "there are more than {} of them. The limit is {MAX_COMMITS} with `fetch-depth: 0`.",
                    self.limit()
                )));
            }
            let parents = self.history.commit(current)?.parents;
            let Some(first) = parents.first() else {
                break;
            };
            // A branch that merged its target in has the fork behind the second parent.
            if parents.len() > 1 && *first != fork {
                fork = self.history.merge_base(from, *first)?;
            }
            current = *first;
        }
        commits.reverse();
        Ok(commits)
    }
}

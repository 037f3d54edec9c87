//! The event that started the workflow.

use std::path::Path;

use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::io::console::variable;
use crate::io::files;
use crate::io::github::{Api, PullRequest, RepositoryName};

pub struct Event {
    /// As GitHub calls it.
    pub name: String,
    pub trigger: Trigger,
    pub default_branch: Option<String>,
}

pub enum Trigger {
    /// The checkout is usually its test merge.
    PullRequest(PullRequest),
    /// `pull_request_target` or `workflow_run`. The job has the repository's secrets, and the
    /// checkout is its default branch.
    PrivilegedPullRequest(PullRequest),
    /// A `workflow_run` that belongs to no open pull request.
    RunWithoutPullRequest,
    MergeGroup(MergeGroup),
    Push(Push),
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    number: Option<u64>,
    pull_request: Option<PullRequest>,
    merge_group: MergeGroup,
    workflow_run: WorkflowRun,
    repository: RepositorySettings,
}

#[derive(Default, Deserialize)]
pub struct MergeGroup {
    pub base_sha: Option<String>,
    pub head_sha: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Push {
    #[serde(rename = "ref")]
    pub reference: String,
    pub before: Option<String>,
    pub after: Option<String>,
    pub created: bool,
    pub deleted: bool,
    pub forced: bool,
}

#[derive(Default, Deserialize)]
struct WorkflowRun {
    event: Option<String>,
    head_sha: Option<String>,
    head_branch: Option<String>,
    head_repository: Option<RepositoryName>,
}

#[derive(Default, Deserialize)]
struct RepositorySettings {
    default_branch: Option<String>,
}

impl Push {
    pub fn tag(&self) -> Option<&str> {
        self.reference.strip_prefix("refs/tags/")
    }

    pub fn branch(&self) -> Option<&str> {
        self.reference.strip_prefix("refs/heads/")
    }
}

impl Event {
    pub fn from_runner(api: Option<&Api>) -> Result<Self> {
        let name = variable("GITHUB_EVENT_NAME").unwrap_or_default();
        let mut payload: Payload = read_payload()?;
        if let Some(pull) = &mut payload.pull_request {
            pull.number = pull.number.or(payload.number);
        }
        let trigger = match (name.as_str(), payload.pull_request) {
            ("push", _) => Trigger::Push(read_payload()?),
            ("merge_group", _) => Trigger::MergeGroup(payload.merge_group),
            ("workflow_run", _) => payload.workflow_run.trigger(api)?,
            ("pull_request_target", pull) => {
                Trigger::PrivilegedPullRequest(pull.unwrap_or_default())
            }
            (_, Some(pull)) => Trigger::PullRequest(pull),
            (_, None) => Trigger::Other,
        };
        Ok(Self {
            name,
            trigger,
            default_branch: payload.repository.default_branch,
        })
    }

    /// Its job can write to the repository, and the files of the earlier run may be a fork's.
    pub fn follows_another_run(&self) -> bool {
        self.name == "workflow_run"
    }

    pub fn pull_request_number(&self) -> Option<u64> {
        match &self.trigger {
            Trigger::PullRequest(pull) | Trigger::PrivilegedPullRequest(pull) => pull.number,
            _ => None,
        }
    }
}

fn read_payload<T: Default + serde::de::DeserializeOwned>() -> Result<T> {
    let Some(path) = variable("GITHUB_EVENT_PATH") else {
        return Ok(T::default());
    };
    let bytes = files::read_existing(Path::new(&path))?;
    serde_json::from_slice(&bytes)
        .map_err(|error| Error::malformed(&path, error.line(), "is not a JSON event payload."))
}

impl WorkflowRun {
    /// The pull request is looked up by its commit. A fork controls the run, so nothing that the
    /// run produced is used.
    fn trigger(&self, api: Option<&Api>) -> Result<Trigger> {
        if !self
            .event
            .as_ref()
            .is_some_and(|event| event.starts_with("pull_request"))
        {
            return Ok(Trigger::RunWithoutPullRequest);
        }
        let Some(api) = api else {
            return Err(Error::Usage(
                "a workflow_run event needs GITHUB_REPOSITORY, to find its pull request.".into(),
            ));
        };
        let mut pulls = api.open_pull_requests()?;
        pulls.retain(|pull| self.ran_on(pull));
        // Two branches may be at the same commit.
        let closest = pulls
            .into_iter()
            .min_by_key(|pull| pull.head.branch != self.head_branch);
        Ok(closest.map_or(
            Trigger::RunWithoutPullRequest,
            Trigger::PrivilegedPullRequest,
        ))
    }

    fn ran_on(&self, pull: &PullRequest) -> bool {
        let (Some(ran_in), Some(lives_in)) = (&self.head_repository, &pull.head.repo) else {
            return false;
        };
        self.head_sha.is_some() && self.head_sha == pull.head.sha && ran_in.is_same_as(lives_in)
    }
}

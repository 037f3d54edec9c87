//! Pull requests, as the API and event payloads both describe them.

use serde::Deserialize;

use super::api::Api;
use crate::base::error::Result;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PullRequest {
    pub number: Option<u64>,
    pub base: BranchTip,
    pub head: BranchTip,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct BranchTip {
    pub sha: Option<String>,
    #[serde(rename = "ref")]
    pub branch: Option<String>,
    /// `None` for a fork that was deleted.
    pub repo: Option<RepositoryName>,
}

#[derive(Clone, Deserialize)]
pub struct RepositoryName {
    id: Option<u64>,
    full_name: Option<String>,
}

impl RepositoryName {
    pub fn is_same_as(&self, other: &Self) -> bool {
        let has_same_id = self.id.is_some() && self.id == other.id;
        let has_same_name = self.full_name.is_some() && self.full_name == other.full_name;
        has_same_id || has_same_name
    }
}

impl Api {
    pub fn open_pull_requests(&self) -> Result<Vec<PullRequest>> {
        self.get_all("pulls")
    }
}

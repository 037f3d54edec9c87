//! What the rehearsal of one server came to. The JSON report holds it, and the gate reads it back.

use serde::{Deserialize, Serialize};

use super::reach::{Obstacle, ToolRun};
use crate::diff::Behaviour;
use crate::probe::AliasCheck;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rehearsal {
    pub snapshot: String,
    pub exclusion: Option<Exclusion>,
    pub base: BaseState,
    pub reached: Vec<String>,
    pub not_reached: Vec<NotReached>,
    /// The faults that the base has too, and those of new tools.
    pub old_faults: Vec<OldFault>,
    /// The tools that report success when the API refuses.
    pub swallowing: Vec<String>,
    pub aliases: Vec<AliasCheck>,
    pub differences: Vec<Behaviour>,
}

/// Why a server was not rehearsed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exclusion {
    Remote,
    Container,
    Vendor,
    /// A finding says why.
    NoStart,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaseState {
    Compared,
    /// It has no entry that starts this server.
    #[default]
    Absent,
    /// Each has the end of the log.
    NotBuilt(Vec<String>),
    NotStarted(Vec<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NotReached {
    pub tool: String,
    pub cause: Obstacle,
    /// What its first call came to.
    pub outcome: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OldFault {
    pub tool: String,
    pub outcome: String,
}

impl Rehearsal {
    /// `differences` must be there already, since a fault is listed only if it is none of them.
    pub fn add_reach(&mut self, runs: &[ToolRun]) {
        for run in runs {
            let tool = run.tool.clone();
            let is_reported = self.differences.iter().any(|each| {
                each.tells_of_failure() && (each.tool == tool || each.also.contains(&tool))
            });
            if !is_reported && let Some(take) = run.first_fault() {
                self.old_faults.push(OldFault {
                    tool: tool.clone(),
                    outcome: take.call.outcome_line(&take.record),
                });
            }
            if !is_reported && run.swallows_refusal() {
                self.swallowing.push(tool.clone());
            }
            match run.obstacle() {
                None => self.reached.push(tool),
                Some(cause) => {
                    let outcome = run
                        .takes
                        .first()
                        .map(|take| take.call.outcome_line(&take.record));
                    self.not_reached.push(NotReached {
                        tool,
                        cause,
                        outcome,
                    });
                }
            }
        }
    }

    pub fn tool_count(&self) -> usize {
        self.reached.len() + self.not_reached.len()
    }

    /// Whether the base's entry could be rehearsed, and the head's cannot.
    pub fn is_given_up(&self) -> bool {
        self.base == BaseState::Compared
            && matches!(
                self.exclusion,
                Some(Exclusion::Remote | Exclusion::Container)
            )
    }
}

impl BaseState {
    /// Empty unless the base is there and does not run.
    pub fn log(&self) -> &[String] {
        match self {
            Self::NotBuilt(log) | Self::NotStarted(log) => log,
            Self::Compared | Self::Absent => &[],
        }
    }
}

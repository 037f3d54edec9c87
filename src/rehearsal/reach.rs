//! How far the calls of one tool got.

use serde::{Deserialize, Serialize};

use super::calls::Aim;
use super::record::CallOutcome;
use super::take::Take;

/// Why a tool was not reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    Skipped,
    NoValidArguments,
    ClosedPort(u16),
    OnlyLogin,
    /// It answered with an error, and sent nothing.
    Rejected,
    Died,
    Hung,
    OutOfTime,
}

pub struct ToolRun {
    pub tool: String,
    pub takes: Vec<Take>,
    /// Why it has no takes, if it has none.
    pub cause: Obstacle,
}

impl ToolRun {
    pub fn without_calls(tool: &str, cause: Obstacle) -> Self {
        Self {
            tool: tool.to_owned(),
            takes: Vec::new(),
            cause,
        }
    }

    /// `None` if it was reached.
    pub fn obstacle(&self) -> Option<Obstacle> {
        if self.takes.iter().any(|take| take.record.is_reached()) {
            return None;
        }
        let Some(Take { record, .. }) = self.takes.first() else {
            return Some(self.cause);
        };
        Some(match (&record.outcome, record.traffic.closed_port) {
            (_, Some(port)) => Obstacle::ClosedPort(port),
            (CallOutcome::Died(_) | CallOutcome::NotRestarted, _) => Obstacle::Died,
            (CallOutcome::Hung, _) => Obstacle::Hung,
            _ if record.traffic.requests.is_empty() => Obstacle::Rejected,
            _ => Obstacle::OnlyLogin,
        })
    }

    /// Further calls would each cost a time-out or a restart.
    pub fn is_stuck(&self) -> bool {
        self.takes.last().is_some_and(|Take { record, .. }| {
            !record.has_answered() || (record.traffic.closed_port.is_some() && !record.is_reached())
        })
    }

    /// The first call that shows a fault of the program, which no made-up reply can have caused.
    pub fn first_fault(&self) -> Option<&Take> {
        self.takes
            .iter()
            .find(|Take { call, record }| match record.outcome {
                CallOutcome::Died(_) => true,
                _ => {
                    call.aim != Aim::Refusal
                        && record.traffic.requests.is_empty()
                        && record.shows_exception()
                }
            })
    }

    pub fn swallows_refusal(&self) -> bool {
        self.takes.iter().any(|Take { record, .. }| {
            record.reports_success() && record.work().any(|request| request.was_refused)
        })
    }
}

//! What a session with a server came to, as data. Its texts are already free of secrets.

use std::time::Duration;

use serde_json::Value;

use super::protocol::Violation;
use super::revision::Revision;
use super::{data, samples, settling};
use crate::base::before_after::BeforeAfter;
use crate::base::document::Place;
use crate::base::json;
use crate::diff::shortfall;
use crate::model::item::Kind;
use crate::model::results::ResultShape;

/// A server that repeats one fault without end must not fill the memory.
const MAX_VIOLATIONS: usize = 50;

pub enum Answer {
    Result(Value),
    Error(RpcError),
}

pub struct RpcError {
    pub code: i64,
    pub message: String,
}

impl RpcError {
    /// Stands for HTTP's refusal of one call, which has no JSON-RPC error.
    pub const INSUFFICIENT_SCOPE: i64 = 403;
}

/// Why a session could not go on.
#[derive(Clone, Debug, PartialEq)]
pub enum Breakdown {
    /// The server exited, or closed its output.
    Ended,
    Silent(Duration),
    /// The answer is past a limit, which the text names.
    TooLarge(&'static str),
    /// It answered, and would not open a session in this era.
    Refused(String),
    /// The cause lies on our side, as with a missing token.
    Misconfigured(String),
    /// HTTP 404 for a session that the server had opened. A client then opens another.
    SessionGone,
    /// The connection failed, or something in front of the server answered in its place.
    Unreachable(String),
    Other(String),
}

/// What a server left when it was stopped.
#[derive(Clone, Debug, Default)]
pub struct Aftermath {
    /// Such as `exit status: 1`, if it ended by itself.
    pub exit: Option<String>,
    pub has_failed: bool,
    /// The last lines of its standard error, if it had got no call.
    pub stderr: Vec<String>,
    /// The same once a call was sent. They may repeat any result, so no report has them.
    pub private_stderr: Vec<String>,
    /// The variables that its entry names and that are not set, in words.
    pub unset: Option<String>,
}

/// A start of the server, up to the end of its lists.
pub struct Opening {
    pub revision: Revision,
    pub failure: Option<(Breakdown, Aftermath)>,
    pub violations: Vec<Violation>,
}

/// One call, and what came of it.
pub struct Exchange {
    pub outcome: Result<Answer, (Breakdown, Aftermath)>,
    pub violations: Vec<Violation>,
}

impl Exchange {
    /// The result, if the call succeeded.
    pub fn success(&self) -> Option<&Value> {
        match &self.outcome {
            Ok(Answer::Result(result))
                if result["isError"] != true && result["resultType"] != "input_required" =>
            {
                Some(result)
            }
            _ => None,
        }
    }

    pub fn has_same_data_as(&self, other: &Self) -> bool {
        let data = |exchange: &Self| exchange.success().map(data::whole);
        json::equal_or_absent(data(self).as_ref(), data(other).as_ref())
    }

    /// For a result whose values vary. `None` if their shapes cannot tell.
    pub fn has_shape_of(&self, first: &Self) -> Option<bool> {
        let seen = samples::shape_of(first.success()?);
        let expected = settling::settled(seen, &ResultShape::default(), None);
        let own = samples::shape_of(self.success()?);
        if expected.has_json() && !own.has_json() {
            return Some(false);
        }
        // Keys that vary may be those of a map.
        let is_kept = shortfall(BeforeAfter::new(&expected, &own))
            .losses
            .is_empty();
        (is_kept && expected.has_json()).then_some(true)
    }
}

/// What a server sent that it should not have.
#[derive(Default)]
pub struct Wire {
    pub stray: Option<Stray>,
    pub violations: Vec<Violation>,
    pub concessions: Vec<Concession>,
    /// The line of the probe that was sent last.
    pub latest_probe: Option<Place>,
}

/// A fault that other clients bear with too. It is worth a warning, and is no finding.
#[derive(Clone, Copy, PartialEq)]
pub enum Concession {
    /// It declares a list, and does not know the method.
    MissingList(Kind),
    /// It opened only to a client without capabilities.
    NoCapabilities,
}

/// The lines on standard output that are no MCP messages.
pub struct Stray {
    pub first: String,
    pub is_json: bool,
    /// The probe after which the first one came. `None` before any call.
    pub after: Option<Place>,
    pub count: usize,
}

impl Wire {
    pub fn add(&mut self, violations: impl IntoIterator<Item = Violation>) {
        for violation in violations {
            if self.violations.len() < MAX_VIOLATIONS && !self.violations.contains(&violation) {
                self.violations.push(violation);
            }
        }
    }

    /// `excerpt` is asked only for the first line.
    pub fn add_stray(&mut self, is_json: bool, excerpt: impl FnOnce() -> String) {
        let stray = self.stray.get_or_insert_with(|| Stray {
            first: excerpt(),
            is_json,
            after: self.latest_probe.clone(),
            count: 0,
        });
        stray.count += 1;
    }

    /// For a process that goes on after an attempt to open it, so that what it has written counts.
    pub fn keep_stray_of(&mut self, attempt: &mut Self) {
        if self.stray.is_none() {
            self.stray = attempt.stray.take();
        }
    }

    pub fn concede(&mut self, concession: Concession) {
        if !self.concessions.contains(&concession) {
            self.concessions.push(concession);
        }
    }

    pub fn take_violations(&mut self) -> Vec<Violation> {
        std::mem::take(&mut self.violations)
    }
}

impl Breakdown {
    /// As a clause that starts in lower case. `goal` is such as `listed what it offers`.
    pub fn clause(&self, goal: &str) -> String {
        match self {
            Self::Ended => format!("the server stopped before it had {goal}"),
            Self::Silent(waited) => {
                format!(
                    "the server had not {goal} within {} s",
                    waited.as_secs_f64()
                )
            }
            Self::SessionGone => format!("the server dropped its session before it had {goal}"),
            Self::TooLarge(limit) => format!("the server sent a message past the limit of {limit}"),
            Self::Refused(cause)
            | Self::Misconfigured(cause)
            | Self::Unreachable(cause)
            | Self::Other(cause) => cause.clone(),
        }
    }
}

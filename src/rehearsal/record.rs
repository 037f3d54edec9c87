//! What one call came to in the sandbox.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::probe::{Answer, data};
use crate::traffic::ApiRequest;

const MAX_RESULT_BYTES: usize = 256 << 10;

/// How JavaScript and Python word the exceptions that no reply and no argument can cause.
static MISSING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let signs =
        r"[\w'] is not defined|Cannot find (module|package)|No module named|cannot import name";
    Regex::new(signs).expect("the pattern is valid")
});

/// How they and Go word any other fault of the program itself. Handlers often pass it on as a success.
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"\w is not (a function|iterable|a constructor)",
        r"Cannot (read|set) propert|Cannot destructure|before initialization",
        r"(object|module '[\w.]+') has no attribute|object is not (callable|subscriptable|iterable)",
        r"unexpected keyword argument|required (positional|keyword-only) argument|positional arguments? but",
        r"cannot access local variable|referenced before assignment",
        r"Traceback \(most recent call last\)|runtime error: ",
    ];
    Regex::new(&signs.join("|")).expect("the pattern is valid")
});

/// What the stand-in heard until the result came.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Traffic {
    pub requests: Vec<ApiRequest>,
    /// The first port at which a connection was refused.
    pub closed_port: Option<u16>,
}

#[derive(Serialize, Deserialize)]
pub struct Start {
    /// What it lists, or else the cause and the end of its log.
    pub tools: Result<Value, Vec<String>>,
    pub traffic: Traffic,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CallRecord {
    pub outcome: CallOutcome,
    pub traffic: Traffic,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum CallOutcome {
    Result(Value),
    /// A success that is too large to compare.
    Large,
    /// A JSON-RPC error, by its message.
    Error(String),
    /// With the end of its log.
    Died(Vec<String>),
    Hung,
    /// It sent all the requests that one call may.
    KeptAsking,
    /// An earlier call ended the server, and it did not start again.
    NotRestarted,
}

impl CallOutcome {
    pub fn of(answer: Answer) -> Self {
        match answer {
            Answer::Error(error) => Self::Error(error.message),
            Answer::Result(result) if result.to_string().len() <= MAX_RESULT_BYTES => {
                Self::Result(result)
            }
            Answer::Result(result) if result["isError"] == true => {
                Self::Error("A long error".into())
            }
            Answer::Result(_) => Self::Large,
        }
    }
}

impl CallRecord {
    pub fn result(&self) -> Option<&Value> {
        match &self.outcome {
            CallOutcome::Result(result) => Some(result),
            _ => None,
        }
    }

    /// All that the model would read.
    pub fn text(&self) -> String {
        match &self.outcome {
            CallOutcome::Result(result) => {
                let texts = Vec::from_iter(data::texts(result));
                match result.get("structuredContent") {
                    Some(structured) if texts.is_empty() => structured.to_string(),
                    _ => texts.join("\n"),
                }
            }
            CallOutcome::Error(message) => message.clone(),
            CallOutcome::Died(log) => log.last().cloned().unwrap_or_default(),
            _ => String::new(),
        }
    }

    pub fn reports_success(&self) -> bool {
        match &self.outcome {
            CallOutcome::Result(result) => {
                result["isError"] != true && result["resultType"] != "input_required"
            }
            other => matches!(other, CallOutcome::Large),
        }
    }

    pub fn shows_exception(&self) -> bool {
        self.lacks_name() || EXCEPTION.is_match(&self.text())
    }

    pub fn lacks_name(&self) -> bool {
        MISSING_NAME.is_match(&self.text())
    }

    pub fn has_succeeded(&self) -> bool {
        self.reports_success() && !self.shows_exception()
    }

    pub fn has_answered(&self) -> bool {
        matches!(
            self.outcome,
            CallOutcome::Result(_) | CallOutcome::Large | CallOutcome::Error(_)
        )
    }

    /// Its requests, but for logins, error reports and update checks.
    pub fn work(&self) -> impl Iterator<Item = &ApiRequest> + Clone {
        self.traffic
            .requests
            .iter()
            .filter(|request| !request.is_login() && !request.is_aside())
    }

    pub fn has_only_logged_in(&self) -> bool {
        self.work().next().is_none() && self.traffic.requests.iter().any(ApiRequest::is_login)
    }

    /// Some servers word a refused connection as a success.
    pub fn is_reached(&self) -> bool {
        let was_shut_out =
            self.traffic.closed_port.is_some() && self.text().to_lowercase().contains("refused");
        self.work().next().is_some() || (self.has_succeeded() && !was_shut_out)
    }
}

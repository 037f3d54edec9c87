//! What the head did otherwise than the base, when a rehearsal called both.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::loss::Loss;
use crate::base::before_after::BeforeAfter;
use crate::model::topic::{Category, CautionKind, Topic};

/// Its values are made up, and stand as `{NAME}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Behaviour {
    /// Empty for the server as a whole.
    pub tool: String,
    /// The further tools with the same caution.
    pub also: Vec<String>,
    pub deviation: Deviation,
    pub call: Option<Value>,
    /// The requests or the results that show it, a line each.
    pub evidence: BeforeAfter<Vec<String>>,
}

/// Its JSON is part of a fingerprint, so no name in it may change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Deviation {
    /// With the optional argument that it takes, if it takes one.
    CallFails(Breakage, Option<String>),
    ArgumentDropped(String),
    RefusalSwallowed,
    /// By its variable.
    CredentialExposed(String),
    /// With the method.
    ReadOnlyWrites(String),
    /// The files, from the home folder.
    OldDataFails(Vec<String>),
    ResultChanged(Loss),
    ResultDiffers(ResultDifference),
    RequestChanged(RequestChange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Breakage {
    Dies,
    Hangs,
    FailsAtOnce,
    LacksName,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ResultDifference {
    Lost(Loss),
    /// Each has a pointer into the data.
    EmptyList(String),
    OtherValue(String),
    Fails,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RequestChange {
    /// Only the part of `METHOD HOST/PATH` that differs, so that many tools can share it.
    Route(BeforeAfter<String>),
    NoLongerSent(String),
    NewlySent(String),
    /// Each has `?NAME` for a parameter, or a pointer into the body.
    FieldLost(String),
    FieldGained(String),
    FieldChanged(String),
    CredentialNotSent(String),
    CredentialToNewHost {
        variable: String,
        host: String,
    },
}

impl Deviation {
    pub fn topic(&self) -> Topic {
        Topic::Category(match self {
            Self::CallFails(..) => Category::CallFails,
            Self::ArgumentDropped(_) => Category::ArgumentDropped,
            Self::RefusalSwallowed => Category::RefusalSwallowed,
            Self::CredentialExposed(_) => Category::CredentialExposed,
            Self::ReadOnlyWrites(_) => Category::ReadOnlyWrites,
            Self::OldDataFails(_) => Category::OldDataFails,
            Self::ResultChanged(_) => Category::ResultChanged,
            Self::ResultDiffers(_) => return Topic::Caution(CautionKind::ResultDiffers),
            Self::RequestChanged(_) => return Topic::Caution(CautionKind::RequestChanged),
        })
    }

    pub fn is_break(&self) -> bool {
        matches!(self.topic(), Topic::Category(_))
    }
}

impl Behaviour {
    pub fn tells_of_failure(&self) -> bool {
        self.deviation.is_break()
            || self.deviation == Deviation::ResultDiffers(ResultDifference::Fails)
    }
}

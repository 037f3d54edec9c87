//! A check of `probe` that a change gives up.

use serde_json::Value;

/// Something that the base checked, and that the head does not. It could hide any break.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DroppedCheck {
    pub what: Dropped,
    /// Of the call that it is about.
    pub arguments: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Dropped {
    Probe,
    /// The probe has the opposite outcome.
    Outcome {
        now_fails: bool,
    },
    /// With what it expects now.
    Expectation(Option<Value>),
    /// The probe now writes, so it is sent in one spelling and under one revision.
    Repeats,
    Record,
    /// The entry no longer starts the server in a way that a sandbox can.
    Rehearsal,
    /// The pointer at which a recorded shape now allows more.
    Keys(String),
    /// A setting turns down this rule of `probe`, which the server breaks.
    Rule(&'static str),
}

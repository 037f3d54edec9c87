//! Judges what a running server said. Talking to it is the job of `io`.

mod admission;
mod clues;
mod coverage;
mod data;
mod draft;
mod examination;
mod file;
mod key_names;
mod old_spelling;
mod placeholders;
mod protocol;
mod request;
mod revision;
mod rules;
mod samples;
mod shipment;
mod transcript;

pub use self::admission::refuse_unasked_writes;
pub use self::coverage::{Coverage, SkipCause, SnapshotState};
pub use self::draft::{Draft, KnownCalls, draft};
pub use self::examination::{Conclusion, Examination, Recording, Subject, wire_findings};
pub use self::file::{DEFAULT_FILE, Probe, parse};
pub use self::old_spelling::respell;
pub use self::protocol::{Fault, Violation, message_violations, result_violations};
pub use self::request::Request;
pub use self::revision::{Era, Revision};
pub use self::rules::{RULES, Staleness, config_for_probing};
pub use self::transcript::{
    Aftermath, Answer, Breakdown, Concession, Exchange, Opening, RpcError, Wire,
};

pub use self::clues::{CommandFile, Delivery};
pub use self::rules::install_failed::{FailedStep, PackingStep};
pub use self::shipment::{Checkout, Shipment};

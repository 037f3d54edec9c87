//! Judges what a running server said. Talking to it is the job of `io`.

mod admission;
mod arguments;
mod clues;
mod conclusion;
mod confirmations;
mod coverage;
pub mod data;
mod declared;
mod draft;
mod examination;
mod file;
mod findings;
mod old_spelling;
mod placeholders;
mod protocol;
mod request;
mod revision;
mod rules;
mod samples;
mod settling;
mod shapes;
mod shipment;
mod transcript;

pub use self::conclusion::Conclusion;
pub use self::coverage::{ArtefactKind, Coverage, SkipCause, SnapshotState, Tolerance, Tolerated};
pub use self::draft::{DraftedProbes, KnownCalls, draft};
pub use self::examination::{Examination, Examinee, ReadyCall};
pub use self::file::parse;
pub use self::findings::wire_findings;
pub use self::old_spelling::{Control, OldCall};
pub use self::protocol::{Fault, Violation, message_violations, result_violations};
pub use self::request::Request;
pub use self::revision::{Era, Revision};
pub use self::rules::alias_broken::Symptom;
pub use self::rules::{RULES, Staleness, config_for_probing, listing_mismatch};
pub use self::shapes::Recording;
pub use self::transcript::{
    Aftermath, Answer, Breakdown, Concession, Exchange, Opening, RpcError, Wire,
};

pub use self::clues::{CommandFile, Delivery};
pub use self::coverage::AliasCheck;
pub use self::rules::install_failed::{FailedStep, PackingStep};
pub use self::rules::no_start::in_sandbox as no_start_in_sandbox;
pub use self::samples::{merge as merge_shapes, shape_of};
pub use self::settling::settled;
pub use self::shipment::{Checkout, Shipment};

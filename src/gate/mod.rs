//! The gate: the two sides of a change in, one verdict out.

mod acknowledgments;
mod calls;
mod facts;
mod findings;
mod freshness;
mod new_aliases;
mod policy;
mod run;
mod snapshots;
mod standing;

pub use self::acknowledgments::fingerprint::fingerprint;
pub use self::facts::ack_files::AcknowledgmentFiles;
pub use self::facts::entry::{Affected, Entry, Excuse, Standing};
pub use self::facts::inputs::{CallerFiles, Inputs, RecordedCall, RecordedCalls, Stop, Timeline};
pub use self::facts::side::{Side, VersionFile, VersionedServer};
pub use self::facts::verdict::{
    Command, Comparison, EvaluationOutcome, Failure, SnapshotStatus, SnapshotSummary,
    UnfinishedRun, Verdict,
};
pub use self::facts::version::{StatedVersion, VersionStep};
pub use self::facts::warning::{EntryChange, Loosening, SkipReason, Warning};
pub use self::freshness::{Freshness, freshness};
pub use self::policy::combine::{Commits, combine};
pub use self::policy::sides::{ConfigFile, Policy};
pub use self::run::{check, diff, lint, open_entries, rehearse};
pub use self::snapshots::search::{Places, Search, Wanted, places};

pub use self::facts::probe_report::ProbeReport;
pub use self::policy::rules::{all_rules, rule_ids, rule_named, rule_names};

pub use self::facts::ack;
pub use self::facts::retiring::{Retirement, RetirementCause};
pub use self::new_aliases::{AliasRequest, add_aliases};
pub use self::standing::compare::reject_rows_that_lead_nowhere;

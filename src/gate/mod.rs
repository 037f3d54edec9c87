//! The gate: the two sides of a change in, one verdict out.

pub mod ack;
mod ack_files;
mod calls;
mod combine;
mod compare;
mod config_file;
mod consequences;
mod ensemble;
mod entry;
mod findings;
mod fingerprint;
mod freshness;
mod inputs;
mod ledger;
mod loosening;
mod moves;
mod new_aliases;
mod novelty;
mod pair;
mod pairing;
mod policy;
mod probe_report;
mod rejections;
mod repairs;
mod retirement;
mod retiring;
mod roles;
mod rules;
mod run;
mod search;
mod side;
mod standing;
mod steps;
mod sunset;
mod tolerated;
mod validators;
mod verdict;
mod version;
mod warning;

pub use self::ack_files::AcknowledgmentFiles;
pub use self::combine::{Commits, combine};
pub use self::entry::{Affected, Entry, Excuse, Standing};
pub use self::fingerprint::fingerprint;
pub use self::freshness::{Freshness, freshness};
pub use self::inputs::{
    CallerFiles, Comparison, Inputs, RecordedCall, RecordedCalls, Stop, Timeline,
};
pub use self::loosening::{EntryChange, Loosening};
pub use self::policy::{ConfigFile, Policy};
pub use self::run::{check, diff, lint, open_entries};
pub use self::search::{Places, Search, Wanted, places};
pub use self::side::{Side, VersionFile, VersionedServer};
pub use self::verdict::{
    Command, EvaluationOutcome, Failure, SnapshotStatus, SnapshotSummary, Verdict,
};
pub use self::version::{StatedVersion, VersionStep};
pub use self::warning::{SkipReason, Warning};

pub use self::probe_report::ProbeReport;
pub use self::rules::{all_rules, rule_ids, rule_named, rule_names};

pub use self::compare::reject_rows_that_lead_nowhere;
pub use self::new_aliases::{AliasRequest, add_aliases};
pub use self::retiring::{Retirement, RetirementCause};

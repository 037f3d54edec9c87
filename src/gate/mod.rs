//! The gate: pairs of servers, acknowledgments and policy in, one verdict out.

pub mod ack;
mod calls;
mod entry;
mod fingerprint;
mod inputs;
mod ledger;
mod loosening;
mod novelty;
mod pairing;
mod run;
mod sunset;
mod verdict;
mod version;

pub use self::calls::Affected;
pub use self::entry::{Entry, Excuse};
pub use self::fingerprint::{fingerprint, substance};
pub use self::inputs::{Call, Callers, Circumstances, Inputs, Pair, Release};
pub use self::loosening::loosenings;
pub use self::novelty::differ as findings_differ;
pub use self::pairing::{Sides, pairs};
pub use self::run::{check, diff, lint};
pub use self::verdict::{Failure, Scope, Status, Summary, Verdict};
pub use self::version::{StatedVersion, VersionStep};

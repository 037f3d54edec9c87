//! Measures how well models use a set of tools, drafts cases for that, and improves descriptions.

mod bench;
mod case;
mod draft;
mod dry_run;
mod evaluation;
mod judge;
pub mod namesakes;
pub mod optimize;
mod play;
pub mod providers;
mod review;
mod score;
mod statistics;
mod suite;
mod toolbox;
mod trial;

pub use self::bench::{Bench, Settings};
pub use self::case::{Case, Criticality};
pub use self::draft::{Draft, draft};
pub use self::dry_run::{DryRun, ListedCase};
pub use self::evaluation::Evaluation;
pub use self::review::{Flip, ModelComparison, Review};
pub use self::score::{Score, unscored};
pub use self::suite::Suite;
pub use self::toolbox::Toolbox;
pub use self::trial::{Grade, Trial};

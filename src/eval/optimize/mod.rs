//! Improves descriptions by trial: rewrite, measure on cases that the rewriter never sees, keep or revert.

mod edit;
mod rewrite;
mod search;
mod split;

pub use self::edit::DescriptionEdit;
pub use self::search::{Gain, Optimization, Optimizer, Round};
pub use self::split::MIN_CASES_FOR_TEST;

//! Finds a value that satisfies some schemas and fails others, or proves that there is none.
//!
//! The search builds the smallest value that its plain constraints allow, looks for a clause that this value
//! violates, and splits on that clause alone. Unions that the value already satisfies are never multiplied out.

mod array;
mod clauses;
mod evaluate;
mod keys;
mod naming;
mod number;
mod object;
mod outcome;
mod solver;
mod state;
mod string;

pub use self::outcome::{Outcome, Sample, Truth};
pub use self::solver::{Meter, Solver};

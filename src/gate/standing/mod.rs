//! The changes, and whether each is open, excused or acknowledged.

pub mod compare;
pub mod consequences;
pub mod excuses;
pub mod steps;
pub mod sunset;

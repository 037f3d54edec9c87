//! The recorded calls that a break hits.

pub mod rejections;
pub mod tally;
pub mod validators;

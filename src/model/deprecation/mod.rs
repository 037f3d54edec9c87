//! Deprecation notices, and the dates in them.

mod notice;
mod own_text;
mod reading;
pub mod sunset;

pub use self::reading::Deprecation;

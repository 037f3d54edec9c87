//! Finds and streams recorded calls. Their values are private, so no error repeats one.

mod array;
mod reader;
mod sources;

pub use self::sources::{CallFiles, no_match};

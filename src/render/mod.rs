//! A file for each format, the library's public types, and all the wording.

pub mod acknowledgment;
pub mod aliases;
pub mod annotations;
mod categories;
mod changelog;
mod comment;
mod contents;
mod diagnostics;
pub mod evaluation;
pub mod explain;
mod groups;
mod markdown;
pub mod optimization;
mod output;
pub mod probing;
pub mod rehearsal;
mod reports;
mod sarif;
mod sections;
pub mod setup;
pub mod snapshot;
mod style;
mod summary;
mod text;
mod upgrade;
mod views;
mod wording;
pub mod workflow;

pub use self::comment::{MAX_COMMENT_BYTES, comment, failure};
pub use self::contents::Contents;
pub use self::output::{Format, error_json, json};
pub use self::reports::{Diff, Lint, Options, Report, left_out, render};
pub use self::style::Style;
pub use self::views::{Caution, Change, Evidence, Finding, Migration, Severity, Witness};

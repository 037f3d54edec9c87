//! A file for each format, the public views, and all the wording of changes.

pub mod acknowledgment;
mod categories;
mod changelog;
mod comment;
mod diagnostics;
pub mod evaluation;
pub mod explain;
mod field_wording;
mod groups;
mod markdown;
pub mod optimization;
mod output;
mod reports;
mod sarif;
pub mod setup;
mod style;
mod summary;
mod text;
mod views;
pub mod wording;

pub use self::comment::{MAX_COMMENT_BYTES, comment, failure};
pub use self::output::{Format, json};
pub use self::reports::{Diff, Lint, Options, Report, render};
pub use self::sarif::sarif;
pub use self::style::Style;
pub use self::summary::version_fault;
pub use self::views::{Change, Evidence, Finding, Migration, Severity, Side, Witness};

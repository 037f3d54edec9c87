//! The pull-request gate for MCP servers, as a library: [`load`] two snapshots, then [`diff`], [`lint`] or
//! [`check`] them, and `render` the result. Nothing here prints, panics or uses the network.
//!
//! ```
//! use mcp_evolution::{Bump, Config, Format, Snapshot, check, diff};
//!
//! let tool = |maximum: u32| {
//!     let limit = format!(r#"{{"type": "integer", "maximum": {maximum}}}"#);
//!     format!(r#"[{{"name": "search", "inputSchema": {{"type": "object", "properties": {{"limit": {limit}}}}}}}]"#)
//! };
//! let (old, new) = (Snapshot::parse("old.json", tool(100))?, Snapshot::parse("new.json", tool(50))?);
//!
//! let changes = diff(&old, &new, &Config::default())?;
//! assert_eq!(changes.bump, Bump::Major);
//! assert_eq!(changes.changes[0].witness.as_ref().unwrap().value["limit"], 51);
//!
//! let report = check(&old, &new, "search|constraint_changed|pages are smaller now", &Config::default())?;
//! assert!(report.ok);
//! assert!(report.render(Format::GithubMarkdown)?.contains("pages are smaller now"));
//! # Ok::<(), mcp_evolution::Error>(())
//! ```

mod ack;
mod action;
mod check;
mod cli;
mod config;
mod console;
mod decimal;
mod diff;
mod encoding;
mod error;
mod eval;
mod explanation;
mod github;
mod json;
mod lint;
mod llm;
mod net;
mod optimize;
mod parallel;
mod render;
mod schema;
mod similarity;
mod snapshot;
mod source;
mod text;
mod tokens;
mod yaml;

pub use crate::check::{Report, check};
#[doc(hidden)]
pub use crate::cli::main as run_command_line;
pub use crate::config::{Config, Level};
pub use crate::diff::{Bump, Category, Change, ChangeType, Diff, Evidence, Migration, Severity, Side, Witness, diff};
pub use crate::error::{Error, Result};
pub use crate::lint::{Finding, Lint, lint};
pub use crate::render::Format;
pub use crate::snapshot::Snapshot;
pub use crate::source::files::load;

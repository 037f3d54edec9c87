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

mod api;
mod base;
mod cli;
mod diff;
mod eval;
mod gate;
mod init;
mod io;
mod lint;
mod live;
mod model;
mod package;
mod probe;
mod rehearsal;
mod render;
mod schema;
mod snapshot;
mod traffic;

pub use crate::api::{Snapshot, check, diff, lint, load};
pub use crate::base::error::{Error, Result};
#[doc(hidden)]
pub use crate::cli::main as run_command_line;
pub use crate::diff::{Bump, ChangeType};
pub use crate::model::config::{Config, Level};
pub use crate::model::item::Kind;
pub use crate::model::topic::Category;
pub use crate::render::{
    Caution, Change, Diff, Evidence, Finding, Format, Lint, Migration, Report, Severity, Witness,
};
pub use crate::schema::Flow;

//! What was checked of one server, and what was not.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Coverage {
    pub snapshot: String,
    /// The name of the package, if that was probed in place of the checkout.
    pub package: Option<String>,
    pub snapshot_state: SnapshotState,
    /// The revisions under which it listed. The calls were sent under the first.
    pub revisions: Vec<String>,
    /// `None` if there is no such file.
    pub probes_file: Option<String>,
    /// How many were sent.
    pub calls: usize,
    /// The tools that answered with success.
    pub reached: Vec<String>,
    pub not_reached: Vec<String>,
    /// How many of the reached tools were held against a recorded shape.
    pub shapes_compared: usize,
    pub skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<AliasCheck>,
}

/// A row of the alias table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AliasCheck {
    pub tool: String,
    pub line: usize,
    /// Whether calls with each of its arguments gave the same data in both spellings.
    #[serde(rename = "confirmed")]
    pub is_confirmed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SnapshotState {
    Fresh,
    Stale,
    /// There is no file, or the server did not list.
    #[default]
    NotCompared,
}

/// A probe that was not sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub file: String,
    pub line: usize,
    pub cause: SkipCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipCause {
    /// It needs a value from a call that did not give one.
    MissingValue,
    /// Only the snapshot has its tool or prompt.
    NotListed,
    ServerDown,
}

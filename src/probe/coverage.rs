//! What was checked of one server, and what was not.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Coverage {
    pub snapshot: String,
    /// The name of the package, if that was probed in place of the checkout.
    pub package: Option<String>,
    pub artefact: ArtefactKind,
    /// The listing and the Dockerfile by which it was started too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_started: Vec<String>,
    pub snapshot_state: SnapshotState,
    /// The revisions under which it listed. Calls that write were sent under the first only.
    pub revisions: Vec<String>,
    /// `None` if there is no such file.
    pub probes_file: Option<String>,
    /// How many were sent.
    pub calls: usize,
    /// The tools that answered with success.
    pub reached: Vec<String>,
    pub not_reached: Vec<String>,
    /// How many results were held against a recorded shape. Prose does not count.
    pub shapes_compared: usize,
    pub skipped: Vec<Skipped>,
    /// The probes whose result is only prose, and that expect nothing of it.
    pub not_checked: Vec<ProbePlace>,
    /// The variables that its entry names and that are not set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerated: Vec<Tolerated>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<AliasCheck>,
}

/// What was started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArtefactKind {
    /// The checkout, or its package if one is named.
    #[default]
    Local,
    FreshDependencies,
    /// With its version.
    Published(String),
    Unpublished,
}

/// A row of the alias table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AliasCheck {
    pub tool: String,
    pub line: usize,
    /// Whether the outcome of calls showed that its name and each of its arguments arrive.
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProbePlace {
    pub file: String,
    pub line: usize,
}

/// A breach of a rule that was no error under the settings of the run. Those are the change's own,
/// so `check` judges it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tolerated {
    pub rule: String,
    pub tool_name: String,
    pub message: String,
    /// Without any setting.
    #[serde(rename = "usuallyError")]
    pub is_usually_error: bool,
    pub tolerance: Tolerance,
}

/// What lets a breach pass, besides the level of its rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tolerance {
    BySettings,
    OfVendors,
    /// Of a vendor's item that `tools` leaves out.
    WhileUnused,
}

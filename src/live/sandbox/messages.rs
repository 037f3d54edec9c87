//! What goes through the pipes to a sandbox and back, as one line of JSON each.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::view::View;
use crate::model::config::Declaration;
use crate::rehearsal::{CallRecord, Start};
use crate::traffic::ReplyKind;

/// The first argument of each stage.
pub const ENTER: &str = "--sandbox-enter";

/// By their paths from the home folder, in base64.
pub type HomeFiles = BTreeMap<PathBuf, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub view: View,
    /// With placeholders for its variables, and an absolute `cwd`.
    pub entry: Declaration,
    pub home_files: HomeFiles,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// The first one. It also starts the server.
    Start(Box<Setup>, Duration),
    Call {
        tool: String,
        arguments: Value,
        reply: ReplyKind,
        timeout: Duration,
    },
    /// Lets the server save its data and end.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Feedback {
    /// The step of the set-up that failed, with its cause. Nothing was started.
    NotSealed(String),
    Started(Start),
    Called(CallRecord),
    Stopped(HomeFiles),
}

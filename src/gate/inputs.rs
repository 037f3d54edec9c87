//! All that a verdict depends on.

use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;

use super::ack::Line;
use super::version::StatedVersion;
use crate::base::document::Document;
use crate::base::error::Result;
use crate::model::config::Config;
use crate::model::definition::Definition;
use crate::model::server::Server;

/// One server on both sides.
pub struct Pair {
    /// `None` where the snapshot is new.
    pub base: Option<Result<Arc<Server>>>,
    /// Without items where the snapshot is gone.
    pub head: Arc<Server>,
    pub is_gone: bool,
    pub is_moved: bool,
    /// Items that it took over from other snapshots, as they were there.
    pub adopted: Vec<Server>,
}

impl Pair {
    pub fn new(base: Arc<Server>, head: Arc<Server>) -> Self {
        Self {
            base: Some(Ok(base)),
            head,
            is_gone: false,
            is_moved: false,
            adopted: Vec::new(),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        fn definitions(server: &Server) -> impl Iterator<Item = &Definition> {
            server
                .listed()
                .chain([&server.itself])
                .map(|item| &item.definition)
        }
        self.readable_base()
            .is_some_and(|base| definitions(base).eq(definitions(&self.head)))
    }

    pub fn readable_base(&self) -> Option<&Arc<Server>> {
        self.base.as_ref()?.as_ref().ok()
    }
}

/// A recorded `tools/call`.
pub struct Call<'c> {
    pub file: &'c str,
    pub line: usize,
    pub tool: &'c str,
    pub arguments: &'c Value,
}

/// What uses the servers. It is read only as far as the changes call for.
pub trait Callers {
    fn replay(&self, each: &mut dyn FnMut(Call<'_>)) -> Result<()>;

    /// The files that may name items.
    fn files(&self) -> Result<Vec<Arc<Document>>>;
}

/// A version file on both sides.
pub struct Release {
    /// The server that it belongs to, or `None` for all.
    pub snapshot: Option<String>,
    pub file: String,
    pub versions: [StatedVersion; 2],
}

#[derive(Default)]
pub struct Inputs {
    pub pairs: Vec<Pair>,
    pub config: Config,
    pub acknowledgments: Vec<Line>,
    /// Lines that were already at the base.
    pub spent: Vec<Line>,
    pub callers: Option<Box<dyn Callers>>,
    pub has_calls: bool,
    /// Whether the user named the files that may name items, so that they are read even without lint.
    pub has_named_references: bool,
    pub releases: Vec<Release>,
    pub today: Date,
    pub circumstances: Circumstances,
    pub warnings: Vec<String>,
}

/// What was compared.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Circumstances {
    pub base: String,
    pub head: String,
    pub acknowledgment_file: String,
    pub acknowledgments_edited: bool,
    pub configuration_edited: bool,
    /// Where new lines go, if the repository keeps them in a folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledgment_folder: Option<String>,
    /// Whether there may be other servers than one, so that a line must name its own.
    #[serde(skip)]
    pub scopes_lines: bool,
}

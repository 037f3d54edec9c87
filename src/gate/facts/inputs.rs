//! All that a verdict depends on.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::civil::Date;
use serde_json::Value;

use super::ack::Acknowledgment;
use super::pair::{Baseline, Pair};
use super::probe_report::ProbeReport;
use super::verdict::Comparison;
use super::version::StatedVersion;
use super::warning::Warning;
use crate::base::before_after::BeforeAfter;
use crate::base::document::Document;
use crate::base::error::Result;
use crate::model::config::Config;
use crate::model::server::Server;

#[derive(Default)]
pub struct Inputs {
    pub comparison: Comparison,
    pub pairs: Vec<Pair>,
    /// The same pairs with the head as the workspace has it, where that differs from the commit.
    pub refreshed: Vec<Pair>,
    pub config: Config,
    /// The settings of each side alone, if the change edits them.
    pub of_each_side: Option<BeforeAfter<Config>>,
    /// What `probe` found at the head.
    pub probed: ProbeReport,
    /// The lines that count.
    pub acknowledgments: Vec<Acknowledgment>,
    /// The lines that were already at the base.
    pub spent: Vec<Acknowledgment>,
    pub recorded_calls: Option<Box<dyn RecordedCalls>>,
    pub caller_files: Option<Box<dyn CallerFiles>>,
    pub releases: Vec<Release>,
    pub timeline: Option<Box<dyn Timeline>>,
    pub today: Date,
    /// The day on which callers could first read the head's notices, if that was before today.
    pub announced_on: Option<Date>,
    pub warnings: Vec<Warning>,
}

impl Inputs {
    /// For one server, with nothing but a configuration.
    pub fn of_servers(servers: BeforeAfter<Arc<Server>>, config: Config) -> Self {
        let pair = Pair {
            owner: config.owner(&servers.after.name),
            ..Pair::new(Baseline::InPlace(servers.before), servers.after)
        };
        Self {
            pairs: vec![pair],
            config,
            ..Self::default()
        }
    }

    /// Each server as it is now: as the workspace has it, where that differs from the commit.
    pub fn heads(&self) -> impl Iterator<Item = &Server> {
        let refreshed: HashMap<&str, &Pair> = self
            .refreshed
            .iter()
            .map(|pair| (pair.head.name.as_str(), pair))
            .collect();
        self.pairs.iter().map(move |pair| {
            &*refreshed
                .get(pair.head.name.as_str())
                .copied()
                .unwrap_or(pair)
                .head
        })
    }

    /// Whether the base has any snapshot, readable or not.
    pub fn has_baseline(&self) -> bool {
        self.pairs
            .iter()
            .any(|pair| !matches!(pair.base, Baseline::Absent))
    }

    /// `on_disk` are snapshots of the head, as they are in the workspace.
    pub fn add_refreshed(&mut self, on_disk: Vec<Server>) {
        let pairs: HashMap<&str, &Pair> = self
            .pairs
            .iter()
            .map(|pair| (pair.head.name.as_str(), pair))
            .collect();
        for mut server in on_disk {
            let Some(pair) = pairs.get(server.name.as_str()) else {
                continue;
            };
            server.aliases.clone_from(&pair.head.aliases);
            server.probes.clone_from(&pair.head.probes);
            if !pair.head.says_the_same_as(&server) {
                self.warnings
                    .push(Warning::DiffersInWorkspace(server.name.clone()));
                self.refreshed.push(Pair {
                    head: Arc::new(server),
                    ..Pair::clone(pair)
                });
            }
        }
    }
}

/// A recorded `tools/call`.
pub struct RecordedCall<'c> {
    pub file: &'c str,
    pub line: usize,
    pub tool: &'c str,
    pub arguments: &'c Value,
}

/// The calls come one at a time, since there may be millions.
pub trait RecordedCalls {
    fn for_each(&self, visit: &mut dyn FnMut(RecordedCall<'_>)) -> Result<()>;
}

/// The files that may name items. They are read only once a rule needs them.
pub trait CallerFiles {
    fn read(&self) -> Vec<Arc<Document>>;
}

/// The commits between the base and the head. They are read only if a break is open.
pub trait Timeline {
    /// Whether the base is a tag, so that the range may hold changes that have already merged.
    fn starts_at_release(&self) -> bool;
    /// From the base to the head, both included.
    fn stops(&self) -> Result<Vec<Stop>>;
    fn between(&self, stops: BeforeAfter<&Stop>) -> Result<Inputs>;
}

pub struct Stop {
    /// `None` for the working tree.
    pub commit: Option<String>,
    /// Whether it is the base, or has been merged since a release.
    pub has_landed: bool,
    pub day: Option<Date>,
}

/// A version file on both sides.
pub struct Release {
    /// The server that it belongs to, or `None` for all.
    pub snapshot: Option<String>,
    pub file: String,
    pub versions: BeforeAfter<StatedVersion>,
}

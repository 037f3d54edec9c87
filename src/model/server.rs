//! All that a snapshot says about one server.

use std::collections::BTreeMap;

use serde_json::json;

use super::alias::Alias;
use super::definition::Definition;
use super::item::{Item, ItemId, Kind, Origin};
use super::probe::Probe;
use super::results::Results;
use super::start::StartContract;
use crate::base::document::{Document, Place};
use crate::base::outline::Outline;

#[derive(Clone, Debug)]
pub struct Server {
    /// Its snapshot's file or folder.
    pub name: String,
    /// Only the lists that the snapshot recorded. The tools are always among them.
    pub lists: BTreeMap<Kind, Vec<Item>>,
    /// Holds `instructions` and `capabilities` where they were recorded. It also keeps any list
    /// that could not be read, so that an edit to one is noticed.
    pub itself: Item,
    /// Whether the file is a bare list of tools.
    pub is_array: bool,
    pub gaps: Vec<Gap>,
    /// From the table beside its snapshot, where that was read.
    pub aliases: Vec<Alias>,
    /// From its probes file, where that was read.
    pub probes: Vec<Probe>,
    pub results: Results,
    /// From its entry and its listing, where those were read.
    pub start: StartContract,
}

/// A part of a snapshot that a comparison cannot look into.
#[derive(Clone, Debug)]
pub enum Gap {
    /// The list under `key` holds something other than items of its kind.
    UnreadableList {
        place: Place,
        key: String,
        kind: Kind,
    },
    /// Tools stand under a key other than `tools`.
    ToolsUnderOtherKey { place: Place, key: String },
    MissingInputSchemas {
        snapshot: String,
        tools: Vec<String>,
    },
    /// Data files below a snapshot's folder that are no part of it.
    UnreadFiles(Vec<String>),
}

impl Server {
    pub fn empty(name: &str) -> Self {
        let origin = Origin::root(Document::outlined(name, String::new(), Outline::default()));
        Self {
            name: name.to_owned(),
            lists: BTreeMap::from([(Kind::Tool, Vec::new())]),
            itself: Item::new(ItemId::server(), Definition(json!({})), origin),
            is_array: true,
            gaps: Vec::new(),
            aliases: Vec::new(),
            probes: Vec::new(),
            start: StartContract::default(),
            results: Results::default(),
        }
    }

    pub fn records(&self, kind: Kind) -> bool {
        self.lists.contains_key(&kind)
    }

    pub fn items(&self, kind: Kind) -> &[Item] {
        self.lists.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// The list of a kind, which counts as recorded from now on.
    pub fn list_mut(&mut self, kind: Kind) -> &mut Vec<Item> {
        self.lists.entry(kind).or_default()
    }

    /// The tools, prompts, resources and templates.
    pub fn listed(&self) -> impl Iterator<Item = &Item> + Clone {
        self.lists.values().flatten()
    }

    pub fn listed_and_itself(&self) -> impl Iterator<Item = &Item> + Clone {
        self.listed().chain([&self.itself])
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let own = self.listed_and_itself().map(|item| &item.definition);
        own.eq(other.listed_and_itself().map(|item| &item.definition))
            && self.results == other.results
    }

    /// One for each name, without feature-flag variants.
    pub fn tools(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items(Kind::Tool)
            .iter()
            .filter(|tool| tool.variant.is_none())
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.tools().any(|tool| *tool.id.name == *name)
    }

    pub fn instructions(&self) -> &str {
        self.itself
            .definition
            .text("instructions")
            .unwrap_or_default()
    }

    /// Only some of its items, and nothing about the server itself.
    pub fn part(&self, is_wanted: impl Fn(&ItemId) -> bool) -> Self {
        let mut part = Self::empty(&self.name);
        for (kind, items) in &self.lists {
            let wanted = items.iter().filter(|item| is_wanted(&item.id));
            part.list_mut(*kind).extend(wanted.cloned());
        }
        let probes = self
            .probes
            .iter()
            .filter(|probe| is_wanted(&probe.call.item));
        part.probes = probes.cloned().collect();
        part.results = self.results.of_items(is_wanted);
        part
    }
}

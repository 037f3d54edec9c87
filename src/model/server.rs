//! All that a snapshot says about one server.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::alias::{Alias, Chain};
use super::definition::Definition;
use super::item::{Item, ItemId, Kind, Origin};
use super::shape::ResultShape;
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
    /// The recorded shapes of tools that it no longer lists, by their names.
    pub unlisted_results: BTreeMap<String, Arc<ResultShape>>,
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
            unlisted_results: BTreeMap::new(),
        }
    }

    /// A tool that a row only renames takes over the shape that was recorded under its old name.
    /// Otherwise a change could rename a tool and alter its result unnoticed.
    pub fn set_aliases(&mut self, rows: Vec<Alias>) {
        for (old_name, shape) in self.unlisted_results.clone() {
            let chain = Chain::of(&old_name, &rows);
            // A row with `set` merges tools, so the old shape is that of one action among several.
            let is_merged = chain.rows.iter().any(|row| !row.set.is_empty());
            if chain.rows.is_empty() || is_merged {
                continue;
            }
            for tool in self.list_mut(Kind::Tool) {
                if *tool.id.name == *chain.target && tool.result.is_none() {
                    tool.result = Some(shape.clone());
                }
            }
        }
        self.aliases = rows;
    }

    /// Whether a listed tool has taken over the shape that was recorded under a name.
    pub fn has_handed_shape_over(&self, old_name: &str) -> bool {
        let Some(shape) = self.unlisted_results.get(old_name) else {
            return false;
        };
        let mut shapes = self.tools().filter_map(|tool| tool.result.as_ref());
        shapes.any(|own| Arc::ptr_eq(own, shape))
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
        let own = self
            .listed_and_itself()
            .map(|item| (&item.definition, &item.result));
        own.eq(other
            .listed_and_itself()
            .map(|item| (&item.definition, &item.result)))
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
        part
    }
}

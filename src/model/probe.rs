//! A call that `probe` sends, and what must come of it.

use std::cmp::Ordering;

use serde_json::Value;

use super::alias::{Alias, Chain};
use super::item::{ItemId, Kind};
use crate::base::document::Place;
use crate::base::json;

pub const DEFAULT_FILE: &str = "mcp-probes.yaml";

#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    pub place: Place,
    pub call: Call,
    /// The call as the file has it, if an alias has made another of it.
    pub old_spelling: Option<Call>,
    /// Each name, with a pointer into the result's data.
    pub save: Vec<(String, String)>,
    pub expect: Option<Value>,
    /// Pointers to the objects whose keys are data. Outer ones come first.
    pub maps: Vec<String>,
    pub fails: bool,
    pub writes: bool,
    /// The names of the saved values that it uses.
    pub needs: Vec<String>,
}

/// As a probe writes it, so its arguments and its URI may hold placeholders.
#[derive(Clone, Debug)]
pub struct Call {
    pub item: ItemId,
    /// An object.
    pub arguments: Value,
    /// The same for any order of the keys.
    identity: String,
}

impl Call {
    pub fn new(item: ItemId, arguments: Value) -> Self {
        Self {
            item,
            identity: json::identity(&arguments),
            arguments,
        }
    }

    /// What the server's hook makes of it.
    pub fn through(&self, table: &[Alias]) -> Self {
        if self.item.kind != Kind::Tool || table.is_empty() {
            return self.clone();
        }
        let chain = Chain::of(&self.item.name, table);
        let item = ItemId::new(Kind::Tool, chain.target);
        Self::new(item, chain.applied_to(&self.arguments))
    }
}

impl Ord for Call {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.item, &self.identity).cmp(&(&other.item, &other.identity))
    }
}

impl PartialOrd for Call {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Call {}

impl Probe {
    /// Brings a probe that was written before a rename into today's spelling.
    pub fn respell(&mut self, table: &[Alias]) {
        let today = self.call.through(table);
        if today != self.call {
            self.old_spelling = Some(std::mem::replace(&mut self.call, today));
        }
    }

    /// The old spelling, where that is the only one that is sent.
    pub fn only_old_spelling(&self) -> Option<&Call> {
        if self.writes || self.fails {
            self.old_spelling.as_ref()
        } else {
            None
        }
    }
}

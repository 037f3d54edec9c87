//! All that a snapshot says about one server.

use serde_json::json;

use super::definition::Definition;
use super::item::{Item, ItemId, Kind, Origin};
use crate::base::document::Document;
use crate::base::outline::Outline;

#[derive(Clone, Debug)]
pub struct Server {
    /// Its snapshot's file or folder.
    pub name: String,
    /// In the order of [`Kind::LISTED`]. `None` where the snapshot did not record the list.
    pub sections: [Option<Vec<Item>>; 4],
    /// Holds `instructions` and `capabilities` where they were recorded, and any list that could not be read.
    pub itself: Item,
    /// Whether the file is a bare list of tools.
    pub is_array: bool,
    /// What a comparison cannot see in it.
    pub warnings: Vec<String>,
}

impl Server {
    pub fn empty(name: &str) -> Self {
        let origin = Origin::root(Document::outlined(name, String::new(), Outline::default()));
        Self {
            name: name.to_owned(),
            sections: [Some(Vec::new()), None, None, None],
            itself: Item::new(ItemId::server(), Definition(json!({})), origin),
            is_array: true,
            warnings: Vec::new(),
        }
    }

    pub fn records(&self, kind: Kind) -> bool {
        self.sections
            .get(kind as usize)
            .is_some_and(Option::is_some)
    }

    pub fn items(&self, kind: Kind) -> &[Item] {
        match self.sections.get(kind as usize) {
            Some(section) => section.as_deref().unwrap_or_default(),
            None => std::slice::from_ref(&self.itself),
        }
    }

    pub fn listed(&self) -> impl Iterator<Item = &Item> + Clone {
        self.sections.iter().flatten().flatten()
    }

    /// One for each name, without feature-flag variants.
    pub fn tools(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items(Kind::Tool)
            .iter()
            .filter(|tool| tool.variant.is_none())
    }

    pub fn instructions(&self) -> &str {
        self.itself
            .definition
            .text("instructions")
            .unwrap_or_default()
    }

    /// Only some of its items, and nothing about the server itself.
    pub fn part(&self, is_wanted: impl Fn(&ItemId) -> bool) -> Self {
        let wanted = |items: &Vec<Item>| {
            items
                .iter()
                .filter(|item| is_wanted(&item.id))
                .cloned()
                .collect()
        };
        Self {
            sections: self
                .sections
                .each_ref()
                .map(|section| section.as_ref().map(wanted)),
            ..Self::empty(&self.name)
        }
    }
}

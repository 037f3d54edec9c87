//! One place where a rule does not hold.

use super::rule::Rule;
use crate::base::document::Location;
use crate::model::config::Level;
use crate::model::item::{ItemId, Origin};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub level: Level,
    /// `None` for a finding about all the tools together.
    pub item: Option<ItemId>,
    /// Into the item's definition.
    pub pointer: String,
    pub message: String,
    pub help: String,
    pub site: Site,
    /// In a check: whether the change introduced it.
    pub is_new: Option<bool>,
}

#[derive(Clone, Debug)]
pub enum Site {
    /// The line is worked out only if it is shown.
    Item(Origin),
    Text(Location),
}

impl Finding {
    /// Empty for a finding about all the tools together.
    pub fn item_name(&self) -> &str {
        self.item.as_ref().map_or("", |item| &item.name)
    }

    /// Whether it is in a file that names items, rather than in a snapshot.
    pub fn is_in_other_file(&self) -> bool {
        matches!(self.site, Site::Text(_))
    }

    pub fn file(&self) -> &str {
        match &self.site {
            Site::Item(origin) => &origin.document.name,
            Site::Text(location) => location.file(),
        }
    }

    pub fn location(&self) -> Option<Location> {
        match &self.site {
            Site::Item(origin) => self.item.as_ref().map(|_| origin.locate(&self.pointer)),
            Site::Text(location) => Some(location.clone()),
        }
    }

    pub fn line(&self) -> usize {
        self.location().map_or(1, |location| location.line())
    }
}

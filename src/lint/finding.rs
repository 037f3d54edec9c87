//! One place where a rule does not hold.

use super::rule::{Group, Problem, Rule};
use crate::base::document::{Location, Place};
use crate::base::sentence::Sentence;
use crate::model::config::{Config, Level};
use crate::model::item::{ItemId, Origin};

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub level: Level,
    /// `None` for a finding about all the tools together.
    pub item: Option<ItemId>,
    /// Into the item's definition.
    pub pointer: String,
    pub message: Sentence,
    pub help: Sentence,
    pub details: Vec<String>,
    pub site: Site,
    pub age: Age,
}

#[derive(Clone, Debug)]
pub enum Site {
    /// In a snapshot. The line is worked out only if it is shown.
    Item(Origin),
    /// In a file that names items.
    Caller(Location),
    /// A line whose text is not at hand.
    Line(Place),
}

/// Whether the change under check introduced a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    /// There is no base to compare with.
    Unknown,
    New,
    Old,
}

/// What a problem is about, and where it is written.
pub struct Culprit<'c> {
    pub snapshot: &'c str,
    pub item: Option<&'c ItemId>,
    pub site: Site,
}

impl Finding {
    /// Every finding is made here, so that the configuration applies to all rules alike. `None` if
    /// the rule is off, the item is exempt from it, or it advises on the design of someone else's server.
    pub fn admit(
        rule: &'static Rule,
        problem: Problem,
        culprit: Culprit<'_>,
        config: &Config,
    ) -> Option<Self> {
        let name = culprit.item.map_or("", |item| &item.name);
        if !config.has_rule_on(rule.id) || config.is_exempt(rule.id, culprit.snapshot, name) {
            return None;
        }
        if rule.group == Group::Design && config.is_vendor(culprit.snapshot) {
            return None;
        }
        // A mere suggestion stays one, even where its rule is made an error.
        let level = match problem.level {
            Some(Level::Info) => Level::Info,
            own => config.level_for(rule.id).or(own).unwrap_or(rule.level),
        };
        Some(Self {
            rule: *rule,
            level,
            item: culprit.item.cloned(),
            pointer: problem.pointer,
            message: problem.message,
            help: problem.help,
            details: problem.details,
            site: culprit.site,
            age: Age::Unknown,
        })
    }

    /// Empty for a finding about all the tools together.
    pub fn item_name(&self) -> &str {
        self.item.as_ref().map_or("", |item| &item.name)
    }

    pub fn is_live(&self) -> bool {
        self.rule.group == Group::Live
    }

    pub fn is_in_caller(&self) -> bool {
        matches!(self.site, Site::Caller(_))
    }

    pub fn file(&self) -> &str {
        match &self.site {
            Site::Item(origin) => &origin.document.name,
            Site::Caller(location) => location.file(),
            Site::Line(place) => &place.file,
        }
    }

    /// The text to mark, where there is some.
    pub fn location(&self) -> Option<Location> {
        match &self.site {
            Site::Item(origin) if self.item.is_some() => Some(origin.locate(&self.pointer)),
            Site::Caller(location) => Some(location.clone()),
            Site::Item(_) | Site::Line(_) => None,
        }
    }

    pub fn place(&self) -> Place {
        match (&self.site, self.location()) {
            (Site::Line(place), _) => place.clone(),
            (_, Some(location)) => location.place(),
            (_, None) => Place::new(self.file(), 1),
        }
    }
}

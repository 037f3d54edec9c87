//! An index of resource templates, to find those that may serve a URI.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use regex::Regex;

use crate::base::uri_template::UriTemplate;
use crate::model::item::Item;

/// A template with the pattern of its URIs.
pub struct Matcher<'s> {
    pub item: &'s Item,
    pub template: UriTemplate,
    pub pattern: String,
    compiled: OnceCell<Option<Regex>>,
}

impl<'s> Matcher<'s> {
    /// `None` for a template that does not parse.
    pub fn of(item: &'s Item) -> Option<Self> {
        let template = UriTemplate::parse(&item.id.name).ok()?;
        let pattern = format!("^{}$", template.pattern());
        Some(Self {
            item,
            template,
            pattern,
            compiled: OnceCell::new(),
        })
    }

    pub fn matches(&self, uri: &str) -> bool {
        if !uri.starts_with(self.template.prefix()) {
            return false;
        }
        let compiled = self.compiled.get_or_init(|| Regex::new(&self.pattern).ok());
        compiled
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(uri))
    }
}

#[derive(Default)]
pub struct TemplateIndex<'s> {
    /// By the text before their first variable.
    by_prefix: BTreeMap<&'s str, Vec<&'s Matcher<'s>>>,
    by_pattern: HashMap<&'s str, &'s Matcher<'s>>,
    prefix_lengths: BTreeSet<usize>,
}

impl<'s> TemplateIndex<'s> {
    pub fn new(matchers: &'s [Matcher<'s>]) -> Self {
        let mut index = Self::default();
        for matcher in matchers {
            let prefix = matcher.template.prefix();
            index.by_prefix.entry(prefix).or_default().push(matcher);
            index.by_pattern.entry(&matcher.pattern).or_insert(matcher);
            index.prefix_lengths.insert(prefix.len());
        }
        index
    }

    pub fn with_pattern(&self, pattern: &str) -> Option<&'s Matcher<'s>> {
        self.by_pattern.get(pattern).copied()
    }

    /// The templates whose prefix `text` starts with, the longest prefix first.
    pub fn with_prefix_of(&self, text: &str) -> impl Iterator<Item = &'s Matcher<'s>> {
        let lengths = self.prefix_lengths.range(..=text.len()).rev();
        let prefixes = lengths.filter_map(|length| text.get(..*length));
        prefixes
            .filter_map(|prefix| self.by_prefix.get(prefix))
            .flatten()
            .copied()
    }

    /// The templates that may share a URI with one that has this prefix.
    pub fn overlapping(&self, prefix: &'s str) -> impl Iterator<Item = &'s Matcher<'s>> {
        let longer = self
            .by_prefix
            .range(prefix..)
            .take_while(move |(other, _)| other.starts_with(prefix))
            .filter(move |(other, _)| **other != prefix);
        self.with_prefix_of(prefix)
            .chain(longer.flat_map(|(_, matchers)| matchers).copied())
    }
}

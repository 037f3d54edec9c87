//! An index of resource templates, to find those that may serve a URI.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
// It compiles a hundred times faster than `regex`, and each pattern is used only a few times.
use regex_lite::Regex;

use crate::model::item::Item;
use crate::model::sdk::Sdk;
use crate::model::uri_template::UriTemplate;

/// A template with more variables, or longer `{name:length}` limits, is never compiled.
const MAX_WEIGHT: usize = 64;

/// A template with the pattern of its URIs under each SDK that counts.
pub struct Matcher<'s> {
    pub item: &'s Item,
    pub template: UriTemplate,
    patterns: BTreeMap<Sdk, LazyPattern>,
}

struct LazyPattern {
    source: String,
    compiled: OnceCell<Option<Regex>>,
}

impl<'s> Matcher<'s> {
    /// `None` for a template that does not parse.
    pub fn of(item: &'s Item, sdks: &[Sdk]) -> Option<Self> {
        let template = UriTemplate::parse(&item.id.name).ok()?;
        let mut patterns = BTreeMap::new();
        for sdk in sdks {
            let source = template.pattern(sdk.match_rules());
            patterns.insert(
                *sdk,
                LazyPattern {
                    source,
                    compiled: OnceCell::new(),
                },
            );
        }
        Some(Self {
            item,
            template,
            patterns,
        })
    }

    pub fn is_too_large(&self) -> bool {
        self.template.weight() > MAX_WEIGHT
    }

    pub fn pattern(&self, sdk: Sdk) -> &str {
        &self.patterns[&sdk].source
    }

    /// Two templates with the same signature match the same URIs.
    pub fn signature(&self) -> Vec<&str> {
        self.patterns
            .values()
            .map(|pattern| pattern.source.as_str())
            .collect()
    }

    pub fn matches(&self, uri: &str, sdk: Sdk) -> bool {
        if !self.template.has_its_literals_in(uri) || self.is_too_large() {
            return false;
        }
        let pattern = &self.patterns[&sdk];
        let compiled = pattern
            .compiled
            .get_or_init(|| Regex::new(&pattern.source).ok());
        compiled
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(uri))
    }

    /// Whether one URI could end as both templates do.
    pub fn may_end_like(&self, other: &Self) -> bool {
        let own = self.template.suffix();
        let theirs = other.template.suffix();
        own.ends_with(theirs) || theirs.ends_with(own)
    }

    /// Whether a URI of this template gives a variable of `other` the value of another one.
    pub fn has_variables_elsewhere_than(&self, other: &Self) -> bool {
        let own = self.template.positional_names();
        let theirs = other.template.positional_names();
        let places: HashMap<&str, usize> = theirs.iter().copied().zip(0..).collect();
        let mut moves = Vec::new();
        for (place, name) in own.iter().enumerate() {
            moves.extend(places.get(name).map(|new_place| (place, *new_place)));
        }
        if own == theirs {
            false
        } else if own.len() == theirs.len() {
            moves.iter().any(|(place, new_place)| place != new_place)
        } else {
            !moves.is_sorted_by_key(|(_, new_place)| *new_place)
        }
    }
}

#[derive(Default)]
pub struct TemplateIndex<'s> {
    /// By the text before their first variable.
    by_prefix: BTreeMap<&'s str, Vec<&'s Matcher<'s>>>,
    by_signature: HashMap<Vec<&'s str>, &'s Matcher<'s>>,
    prefix_lengths: BTreeSet<usize>,
}

impl<'s> TemplateIndex<'s> {
    pub fn new(matchers: &'s [Matcher<'s>]) -> Self {
        let mut index = Self::default();
        for matcher in matchers {
            let prefix = matcher.template.prefix();
            index.by_prefix.entry(prefix).or_default().push(matcher);
            index
                .by_signature
                .entry(matcher.signature())
                .or_insert(matcher);
            index.prefix_lengths.insert(prefix.len());
        }
        index
    }

    /// One that matches the same URIs.
    pub fn equivalent(&self, matcher: &'s Matcher<'s>) -> Option<&'s Matcher<'s>> {
        self.by_signature.get(&matcher.signature()).copied()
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

//! Finds the acknowledgments that cover a change, without trying every line on every change.

use foldhash::{HashMap, HashSet};

use super::fingerprint::accepted_fingerprints;
use crate::base::error::{Error, Result};
use crate::diff::Change;
use crate::gate::facts::ack::Acknowledgment;
use crate::gate::facts::entry::Entry;
use crate::model::glob::ItemGlob;
use crate::model::topic::{Category, Topic};
use crate::schema::Step;

/// Each wildcard is tried on every item that has a break.
const MAX_WILDCARDS: usize = 1_000;

/// The fields that a line covers.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Reach {
    AnyField,
    Field(String),
    /// A line that names fields also covers a change that has none.
    NoField,
}

/// The lines that have the same item glob and the same fingerprint, or none.
struct LineSet<'l> {
    items: &'l ItemGlob,
    /// Positions among all lines.
    lines: HashMap<(Topic, Reach), Vec<usize>>,
    used: HashSet<(Topic, Reach)>,
}

/// A position in `Ledger::sets`.
type SetId = usize;

#[derive(Default)]
pub struct Ledger<'l> {
    lines: &'l [Acknowledgment],
    sets: Vec<LineSet<'l>>,
    by_fingerprint: HashMap<&'l str, Vec<SetId>>,
    by_name: HashMap<&'l str, Vec<SetId>>,
    with_wildcard: Vec<SetId>,
    /// Remembers which sets without a fingerprint match a snapshot and an item's name.
    matched: HashMap<(String, String), Vec<SetId>>,
}

impl<'l> Ledger<'l> {
    pub fn new(lines: &'l [Acknowledgment]) -> Result<Self> {
        let mut ledger = Self {
            lines,
            ..Self::default()
        };
        let mut known_sets = HashMap::default();
        for (position, line) in lines.iter().enumerate() {
            let key = (line.items.as_str(), &line.fingerprint);
            let set = *known_sets
                .entry(key)
                .or_insert_with(|| ledger.add_set(line));
            if ledger.with_wildcard.len() > MAX_WILDCARDS {
                let cause = "is past the limit of 1,000 different wildcard patterns. \
                    Delete spent lines, or name the tools.";
                return Err(Error::malformed(&line.place.file, line.place.line, cause));
            }
            for reach in reaches_of(line) {
                for topic in &line.topics {
                    let positions = ledger.sets[set].lines.entry((*topic, reach.clone()));
                    positions.or_default().push(position);
                }
            }
        }
        Ok(ledger)
    }

    fn add_set(&mut self, line: &'l Acknowledgment) -> SetId {
        let set = self.sets.len();
        self.sets.push(LineSet {
            items: &line.items,
            lines: HashMap::default(),
            used: HashSet::default(),
        });
        if let Some(fingerprint) = &line.fingerprint {
            self.by_fingerprint
                .entry(fingerprint)
                .or_default()
                .push(set);
        } else if let Some(names) = line.items.literal_names() {
            for name in names {
                self.by_name.entry(name).or_default().push(set);
            }
        } else {
            self.with_wildcard.push(set);
        }
        set
    }

    /// The first line that covers an entry. All that do count as used.
    pub fn cover(&mut self, entry: &Entry) -> Option<&'l Acknowledgment> {
        if self.lines.is_empty() {
            return None;
        }
        let mut keys = Vec::new();
        for topic in topics_covering(entry.change.topic()) {
            keys.extend(
                reaches_covering(&entry.change)
                    .into_iter()
                    .map(|reach| (topic, reach)),
            );
        }
        let mut covering = Vec::new();
        for set in self.sets_matching(entry) {
            let set = &mut self.sets[set];
            for key in &keys {
                if let Some(positions) = set.lines.get(key) {
                    covering.extend(positions.first());
                    set.used.insert(key.clone());
                }
            }
        }
        covering
            .into_iter()
            .min()
            .map(|position: usize| &self.lines[position])
    }

    fn sets_matching(&mut self, entry: &Entry) -> Vec<SetId> {
        let name = &*entry.change.item.name;
        let matches = |set: &&SetId| self.sets[**set].items.matches(&entry.snapshot, name);
        let item = (entry.snapshot.clone(), name.to_owned());
        let general = self.matched.entry(item).or_insert_with(|| {
            let named = self.by_name.get(name).into_iter().flatten();
            named
                .chain(&self.with_wildcard)
                .filter(matches)
                .copied()
                .collect()
        });
        let mut sets = general.clone();
        for fingerprint in accepted_fingerprints(&entry.change) {
            let pinned = self.by_fingerprint.get(fingerprint.as_str());
            sets.extend(pinned.into_iter().flatten().filter(matches));
        }
        sets
    }

    /// The lines that covered something so far, and those that did not.
    pub fn used_and_idle(&self) -> (Vec<&'l Acknowledgment>, Vec<&'l Acknowledgment>) {
        let mut is_used = vec![false; self.lines.len()];
        for set in &self.sets {
            for position in set.used.iter().flat_map(|key| &set.lines[key]) {
                is_used[*position] = true;
            }
        }
        let mut used = Vec::new();
        let mut idle = Vec::new();
        for (line, is_used) in self.lines.iter().zip(is_used) {
            if is_used {
                used.push(line)
            } else {
                idle.push(line)
            }
        }
        (used, idle)
    }
}

fn reaches_of(line: &Acknowledgment) -> Vec<Reach> {
    // A fingerprint already says which field is meant.
    if line.fingerprint.is_some() || line.fields.is_empty() {
        return vec![Reach::AnyField];
    }
    let mut reaches: Vec<Reach> = line.fields.iter().cloned().map(Reach::Field).collect();
    reaches.push(Reach::NoField);
    reaches
}

/// A line may spell a field as `items[].size`, `items.size`, `size`, or as the change's path.
fn reaches_covering(change: &Change) -> Vec<Reach> {
    let Some(dotted) = Step::dotted(change.route()) else {
        return vec![Reach::AnyField, Reach::NoField];
    };
    let names: Vec<&str> = Step::names(change.route()).collect();
    let mut spellings = vec![dotted, names.join("."), change.path()];
    spellings.extend(change.field_name().map(str::to_owned));
    let mut reaches: Vec<Reach> = spellings.into_iter().map(Reach::Field).collect();
    reaches.push(Reach::AnyField);
    reaches
}

/// A line for a removal also covers a rename, since telling them apart is a guess.
fn topics_covering(topic: Topic) -> Vec<Topic> {
    let removal = match topic {
        Topic::Category(Category::ToolRenamed) => Category::ToolRemoved,
        Topic::Category(Category::PromptRenamed) => Category::PromptRemoved,
        Topic::Category(Category::FieldRenamed) => Category::FieldRemoved,
        _ => return vec![topic],
    };
    vec![topic, Topic::Category(removal)]
}

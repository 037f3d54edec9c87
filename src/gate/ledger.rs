//! Finds the lines that cover a change, without trying every line on every change.

use foldhash::{HashMap, HashSet};

use super::ack::Line;
use super::entry::Entry;
use super::fingerprint::fingerprint;
use crate::base::error::{Error, Result};
use crate::model::glob::ItemGlob;
use crate::model::topic::{Category, Topic};
use crate::schema::Step;

/// Each of these is tried on every item that has a break.
const MAX_WILDCARDS: usize = 1_000;

/// What a line says about fields, or what a change offers to match that.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Fingerprint(String),
    AnyField,
    Field(String),
    /// A line that names fields also covers a change that has none.
    NoField,
}

type Key = (usize, Topic, Subject);

pub struct Ledger<'l> {
    lines: &'l [Line],
    globs: Vec<&'l ItemGlob>,
    by_name: HashMap<&'l str, Vec<usize>>,
    by_fingerprint: HashMap<&'l str, Vec<usize>>,
    wildcards: Vec<usize>,
    /// The globs without a fingerprint that match a snapshot's item.
    matched: HashMap<(String, String), Vec<usize>>,
    shelves: HashMap<Key, Vec<usize>>,
    used: HashSet<Key>,
}

impl<'l> Ledger<'l> {
    pub fn new(lines: &'l [Line]) -> Result<Self> {
        let (mut globs, mut wildcards, mut known) = (Vec::new(), Vec::new(), HashMap::default());
        let [mut by_name, mut by_fingerprint] =
            [(); 2].map(|()| HashMap::<&str, Vec<usize>>::default());
        let mut shelves = HashMap::<Key, Vec<usize>>::default();
        for (index, line) in lines.iter().enumerate() {
            let glob = *known
                .entry((line.items.as_str(), &line.fingerprint))
                .or_insert_with(|| {
                    match (&line.fingerprint, line.items.literal_names()) {
                        (Some(fingerprint), _) => by_fingerprint
                            .entry(fingerprint)
                            .or_default()
                            .push(globs.len()),
                        (None, Some(names)) => names
                            .for_each(|name| by_name.entry(name).or_default().push(globs.len())),
                        (None, None) => wildcards.push(globs.len()),
                    }
                    globs.push(&line.items);
                    globs.len() - 1
                });
            if wildcards.len() > MAX_WILDCARDS {
                let cause = "is past the limit of 1,000 different wildcard patterns. Delete spent lines, or name the tools.";
                return Err(Error::malformed(&line.file, line.number, cause));
            }
            let subjects = match &line.fingerprint {
                Some(fingerprint) => vec![Subject::Fingerprint(fingerprint.clone())],
                None if line.fields.is_empty() => vec![Subject::AnyField],
                None => line
                    .fields
                    .iter()
                    .cloned()
                    .map(Subject::Field)
                    .chain([Subject::NoField])
                    .collect(),
            };
            for (topic, subject) in line
                .topics
                .iter()
                .flat_map(|topic| subjects.iter().map(move |it| (*topic, it.clone())))
            {
                shelves
                    .entry((glob, topic, subject))
                    .or_default()
                    .push(index);
            }
        }
        Ok(Self {
            lines,
            globs,
            by_name,
            by_fingerprint,
            wildcards,
            matched: HashMap::default(),
            shelves,
            used: HashSet::default(),
        })
    }

    /// The first line that covers an entry. All that do count as used.
    pub fn covering(&mut self, entry: &Entry) -> Option<&'l Line> {
        self.lines.first()?;
        let (change, name) = (&entry.change, &*entry.change.item.name);
        let matches = |glob: &&usize| self.globs[**glob].matches(&entry.snapshot, name);
        let own = fingerprint(change);
        let pinned: Vec<usize> = self
            .by_fingerprint
            .get(&*own)
            .into_iter()
            .flatten()
            .filter(matches)
            .copied()
            .collect();
        let general = self
            .matched
            .entry((entry.snapshot.clone(), name.to_owned()))
            .or_insert_with(|| {
                self.by_name
                    .get(name)
                    .into_iter()
                    .flatten()
                    .chain(&self.wildcards)
                    .filter(matches)
                    .copied()
                    .collect()
            });

        let names: Vec<&str> = Step::names(change.route()).collect();
        let mut subjects = vec![Subject::AnyField, Subject::Fingerprint(own)];
        match Step::dotted(change.route()) {
            Some(field) => {
                let path = [vec![name.to_owned()], change.keys()].concat().join(".");
                let spellings = [field, names.join("."), path]
                    .into_iter()
                    .chain(names.last().map(|it| (*it).to_owned()));
                subjects.extend(spellings.map(Subject::Field));
            }
            None => subjects.push(Subject::NoField),
        }
        let removal = match change.topic() {
            Topic::Category(Category::ToolRenamed) => Some(Category::ToolRemoved),
            Topic::Category(Category::PromptRenamed) => Some(Category::PromptRemoved),
            Topic::Category(Category::FieldRenamed) => Some(Category::FieldRemoved),
            _ => None,
        };
        let mut first = None::<usize>;
        for topic in [change.topic()]
            .into_iter()
            .chain(removal.map(Topic::Category))
        {
            for key in pinned
                .iter()
                .chain(&*general)
                .flat_map(|glob| subjects.iter().map(move |it| (*glob, topic, it.clone())))
            {
                if let Some(shelf) = self.shelves.get(&key) {
                    first = first.into_iter().chain(shelf.first().copied()).min();
                    self.used.insert(key);
                }
            }
        }
        first.map(|index| &self.lines[index])
    }

    /// Each line, and whether it covered anything.
    pub fn usage(&self) -> impl Iterator<Item = (&'l Line, bool)> {
        let used: HashSet<usize> = self
            .used
            .iter()
            .flat_map(|key| &self.shelves[key])
            .copied()
            .collect();
        self.lines
            .iter()
            .enumerate()
            .map(move |(index, line)| (line, used.contains(&index)))
    }
}

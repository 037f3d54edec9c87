//! Resources and templates, compared by the URIs that they serve.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use regex::Regex;

use super::change::{Change, Edit};
use super::common;
use super::tools::breaks_if;
use crate::base::uri_template::UriTemplate;
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{self, Effect, Proof};

/// How many templates are tried for the URIs of a template that is gone, and for a resource. Past that, it is a break.
const MAX_RIVALS: usize = 50;
const MAX_CANDIDATES: usize = 500;

struct Served<'s> {
    item: &'s Item,
    template: UriTemplate,
    pattern: String,
    compiled: OnceCell<Option<Regex>>,
}

impl<'s> Served<'s> {
    fn of(item: &'s Item) -> Option<Self> {
        let template = UriTemplate::parse(&item.id.name).ok()?;
        Some(Self {
            item,
            pattern: format!("^{}$", template.pattern()),
            template,
            compiled: OnceCell::new(),
        })
    }

    fn matches(&self, uri: &str) -> bool {
        let compiled = || self.compiled.get_or_init(|| Regex::new(&self.pattern).ok());
        uri.starts_with(self.template.prefix())
            && compiled().as_ref().is_some_and(|it| it.is_match(uri))
    }
}

/// The templates of the head, by the text before their first variable.
#[derive(Default)]
struct Shelf<'s> {
    by_prefix: BTreeMap<&'s str, Vec<&'s Served<'s>>>,
    by_pattern: HashMap<&'s str, &'s Served<'s>>,
    lengths: BTreeSet<usize>,
}

impl<'s> Shelf<'s> {
    fn new(all: &'s [Served<'s>]) -> Self {
        let mut shelf = Self::default();
        for served in all {
            shelf
                .by_prefix
                .entry(served.template.prefix())
                .or_default()
                .push(served);
            shelf.by_pattern.entry(&served.pattern).or_insert(served);
            shelf.lengths.insert(served.template.prefix().len());
        }
        shelf
    }

    /// Those whose prefix `text` starts with, the longest first.
    fn above(&self, text: &str) -> impl Iterator<Item = &'s Served<'s>> {
        self.lengths
            .range(..=text.len())
            .rev()
            .filter_map(|end| self.by_prefix.get(text.get(..*end)?))
            .flatten()
            .copied()
    }

    /// Those that may share a URI with a template that has this prefix.
    fn rivals(&self, prefix: &'s str) -> impl Iterator<Item = &'s Served<'s>> {
        let below = self
            .by_prefix
            .range(prefix..)
            .take_while(move |(other, _)| other.starts_with(prefix));
        self.above(prefix).chain(
            below
                .filter(move |(other, _)| **other != prefix)
                .flat_map(|(_, all)| all)
                .copied(),
        )
    }
}

/// What ties a new template to an old one, from the surest to the least sure.
#[derive(PartialEq, Eq, Hash)]
enum Tie<'s> {
    Address(&'s str),
    Name(&'s str),
    Prefix(&'s str),
}

fn ties<'s>(address: Option<&'s str>, item: &'s Item) -> impl Iterator<Item = Tie<'s>> {
    let (name, prefix) = (item.definition.text("name"), item.id.name.split('{').next());
    [
        address.map(Tie::Address),
        name.map(Tie::Name),
        prefix.map(Tie::Prefix),
    ]
    .into_iter()
    .flatten()
}

pub fn mime_type(pair: [&Item; 2]) -> Option<Change> {
    let types = pair.map(|item| item.definition.text("mimeType"));
    let [old, new] = types.map(|it| it.map(|it| it.replace(' ', "").to_lowercase()));
    let edit = Edit::MimeType(types.map(|it| it.map(str::to_owned)));
    (old != new).then(|| Change::between(pair, "/mimeType", edit, breaks_if(old.is_some())))
}

/// `heir` is the template that serves its URIs from now on.
fn removal(old: &Item, heir: Option<&Item>, effect: Effect) -> impl Iterator<Item = Change> {
    // A template without a MIME type may serve any.
    let retyped = heir
        .filter(|it| it.definition.text("mimeType").is_some())
        .and_then(|heir| mime_type([old, heir]));
    [Change::removal(
        old,
        heir.map(|it| it.id.name.to_string()),
        effect,
    )]
    .into_iter()
    .chain(retyped)
}

/// The changes for resources and templates whose address is gone, and for the templates that are new.
pub fn departures(
    resources: &[&Item],
    templates: &[&Item],
    added: Vec<&Item>,
    head: &Server,
) -> Vec<Change> {
    let served: Vec<Served<'_>> = head
        .items(Kind::ResourceTemplate)
        .iter()
        .filter_map(Served::of)
        .collect();
    let (shelf, mut changes) = (Shelf::new(&served), Vec::new());
    let mut tied = HashMap::<Tie<'_>, Vec<usize>>::default();
    for (index, new) in added.iter().enumerate().rev() {
        ties(Some(&new.id.name), new).for_each(|tie| tied.entry(tie).or_default().push(index));
    }
    let mut added: Vec<Option<&Item>> = added.iter().copied().map(Some).collect();
    for old in resources {
        let heir = shelf
            .above(&old.id.name)
            .take(MAX_CANDIDATES)
            .find(|it| it.matches(&old.id.name))
            .map(|it| it.item);
        changes.extend(removal(old, heir, breaks_if(heir.is_none())));
    }
    for item in templates {
        let Some(old) = Served::of(item) else {
            changes.push(Change::removal(item, None, breaks_if(true)));
            continue;
        };
        let twin = shelf.by_pattern.get(&*old.pattern).copied();
        let prefix = item.id.name.split('{').next().unwrap_or_default();
        let rivals: Vec<&Served<'_>> = twin
            .into_iter()
            .chain(shelf.rivals(prefix))
            .take(MAX_RIVALS)
            .collect();
        let patterns: Vec<&str> = rivals.iter().map(|it| it.pattern.as_str()).collect();
        let examples = [old.template.example(false), old.template.example(true)];
        let effect = match twin
            .is_none()
            .then(|| schema::unmatched(&old.pattern, &patterns, &examples))
        {
            None => Effect::Cosmetic,
            Some(Ok(None)) => Effect::Compatible,
            Some(Ok(Some(uri))) => Effect::Breaking(Proof::Witness(uri)),
            Some(Err(doubt)) => Effect::Breaking(Proof::Unproven(doubt)),
        };
        let successor = ties(twin.map(|it| &*it.item.id.name), item).find_map(|tie| {
            let waiting = tied.get_mut(&tie)?;
            std::iter::from_fn(|| waiting.pop()).find_map(|index| added[index].take())
        });
        match successor.map(|new| [*item, new]) {
            Some(pair) => {
                changes.push(Change::between(
                    pair,
                    "/uriTemplate",
                    Edit::Template {
                        to: pair[1].id.name.to_string(),
                    },
                    effect,
                ));
                changes.extend(mime_type(pair).into_iter().chain(common::descriptive(pair)));
            }
            None => {
                let is_served = !matches!(effect, Effect::Breaking(_));
                let heir = rivals
                    .iter()
                    .find(|it| is_served && it.matches(&examples[0]))
                    .map(|it| it.item);
                changes.extend(removal(item, heir, effect));
            }
        }
    }
    changes.extend(added.into_iter().flatten().map(Change::addition));
    changes
}

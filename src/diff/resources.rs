//! Resources and templates, compared by the URIs that they serve.

use foldhash::{HashMap, HashSet};

use super::change::{Change, Edit};
use super::common::{self, breaks_if};
use super::lost_uris::UriSearch;
use super::template_pairs::continuations;
use super::templates::{Matcher, TemplateIndex};
use crate::base::before_after::BeforeAfter;
use crate::model::deprecation::Deprecation;
use crate::model::item::{Item, ItemId, Kind};
use crate::model::sdk::Sdk;
use crate::model::server::Server;
use crate::model::uri_template::SampleUri;
use crate::schema::{Effect, Proof};

/// How many templates of the head are tried for what is gone. Past that, it is a break.
const MAX_TRIED_FOR_TEMPLATE: usize = 50;
const MAX_TRIED_FOR_RESOURCE: usize = 500;

pub fn mime_type(items: BeforeAfter<&Item>) -> Option<Change> {
    let types = items.map(|item| item.definition.text("mimeType").map(str::to_owned));
    let normalized = types.as_ref().map(|text| {
        text.as_ref()
            .map(|text| text.replace(' ', "").to_lowercase())
    });
    if !normalized.differ() {
        return None;
    }
    let effect = breaks_if(types.before.is_some());
    Some(Change::between(
        items,
        "/mimeType",
        Edit::MimeType(types),
        effect,
    ))
}

/// A resource that is no longer listed breaks nobody while a template serves its URI.
pub fn removed_resources(resources: &[&Item], head: &Server, sdks: &[Sdk]) -> Vec<Change> {
    if resources.is_empty() {
        return Vec::new();
    }
    let at_head = matchers(head.items(Kind::ResourceTemplate), sdks);
    let index = TemplateIndex::new(&at_head);
    let mut changes = Vec::new();
    for resource in resources {
        let uri = &resource.id.name;
        let mut successor = None;
        let mut lost_under = Vec::new();
        for sdk in sdks {
            let mut candidates = index.with_prefix_of(uri).take(MAX_TRIED_FOR_RESOURCE);
            match candidates.find(|candidate| candidate.matches(uri, *sdk)) {
                Some(found) => successor = Some(found.item),
                None => lost_under.push(*sdk),
            }
        }
        if lost_under.is_empty() {
            changes.extend(removal(resource, successor, Effect::Compatible));
        } else {
            let mut change = Change::removal(resource, None, breaks_if(true));
            if successor.is_some() {
                change.lost_under = lost_under;
            }
            changes.push(change);
        }
    }
    changes
}

/// The changes for the templates whose address is gone, and for the new ones.
///
/// Only a new template can take a job over. `db://{table}/{id}` matches `db://users/schema`, but
/// while `db://{table}/schema` stood beside it, its handler never had to serve that.
pub fn replaced_templates(removed: &[&Item], added: &[&Item], sdks: &[Sdk]) -> Vec<Change> {
    let gone = matchers(removed.iter().copied(), sdks);
    let new = matchers(added.iter().copied(), sdks);
    let index = TemplateIndex::new(&new);
    let continuations = continuations(&gone, &new, &index);
    let mut comparer = TemplateComparer {
        index: &index,
        predecessors: HashMap::default(),
        search: UriSearch::new(sdks),
        sdks,
    };
    for (old, continuation) in gone.iter().zip(&continuations) {
        comparer
            .predecessors
            .extend(continuation.map(|new| (&new.item.id, old)));
    }

    let mut changes = Vec::new();
    for (old, continuation) in gone.iter().zip(continuations) {
        changes.extend(comparer.departure(old, continuation));
    }
    let readable: HashSet<&ItemId> = gone.iter().map(|old| &old.item.id).collect();
    for item in removed.iter().filter(|item| !readable.contains(&item.id)) {
        changes.push(Change::removal(item, None, breaks_if(true)));
    }
    for item in added
        .iter()
        .filter(|item| !comparer.predecessors.contains_key(&item.id))
    {
        changes.push(Change::addition(item));
    }
    changes
}

fn matchers<'s>(templates: impl IntoIterator<Item = &'s Item>, sdks: &[Sdk]) -> Vec<Matcher<'s>> {
    templates
        .into_iter()
        .filter_map(|item| Matcher::of(item, sdks))
        .collect()
}

struct TemplateComparer<'s> {
    /// Of the new templates.
    index: &'s TemplateIndex<'s>,
    /// What each new template continues.
    predecessors: HashMap<&'s ItemId, &'s Matcher<'s>>,
    search: UriSearch<'s>,
    sdks: &'s [Sdk],
}

impl<'s> TemplateComparer<'s> {
    fn departure(
        &mut self,
        old: &'s Matcher<'s>,
        continuation: Option<&'s Matcher<'s>>,
    ) -> Vec<Change> {
        let example = old.template.example(SampleUri::Names);
        let is_equivalent = |new: &Matcher<'_>| new.signature() == old.signature();
        let mut candidates = Vec::from_iter(continuation);
        let mut effect = Effect::Cosmetic;
        if !continuation.is_some_and(is_equivalent) {
            candidates.extend(self.other_candidates(old, &example));
            effect = self.search.effect(old, &candidates);
        }
        let serves_example = |new: &&Matcher<'_>| is_equivalent(new) || self.matches(new, &example);
        let successor = candidates.iter().copied().find(serves_example);
        if !matches!(effect, Effect::Breaking(_))
            && successor.is_some_and(|new| old.has_variables_elsewhere_than(new))
        {
            effect = Effect::Breaking(Proof::Rule);
        }

        let Some(new) = continuation else {
            let successor = successor.filter(|_| !matches!(effect, Effect::Breaking(_)));
            return removal(old.item, successor.map(|found| found.item), effect);
        };
        let items = BeforeAfter::new(old.item, new.item);
        let edit = Edit::Template {
            to: new.item.id.name.to_string(),
        };
        let mut change = Change::between(items, "/uriTemplate", edit, effect);
        change.deprecation.before = Deprecation::of(&old.item.definition.0);
        if let Some(uri) = change.witness().and_then(|witness| witness.as_str()) {
            let losing: Vec<Sdk> = self.search.losing(uri, old, &candidates).collect();
            if losing.len() < Sdk::ALL.len() {
                change.lost_under = losing;
            }
        }
        let mut changes = vec![change];
        changes.extend(mime_type(items));
        changes.extend(common::descriptive(items));
        changes
    }

    fn matches(&self, template: &Matcher<'_>, uri: &str) -> bool {
        self.sdks.iter().any(|sdk| template.matches(uri, *sdk))
    }

    /// The new templates that may share a URI with `old`, apart from those that only continue a
    /// template which matched its URIs all along. That leaves out its own continuation too.
    fn other_candidates(&self, old: &'s Matcher<'s>, example: &str) -> Vec<&'s Matcher<'s>> {
        let overlapping = self.index.overlapping(old.template.prefix());
        let mut candidates = Vec::new();
        for new in self
            .index
            .equivalent(old)
            .into_iter()
            .chain(overlapping)
            .take(MAX_TRIED_FOR_TEMPLATE)
        {
            let predecessor = self.predecessors.get(&new.item.id);
            if new.may_end_like(old)
                && !predecessor.is_some_and(|earlier| self.matches(earlier, example))
            {
                candidates.push(new);
            }
        }
        candidates
    }
}

/// `successor` is the template that serves its URIs from now on.
fn removal(old: &Item, successor: Option<&Item>, effect: Effect) -> Vec<Change> {
    let name = successor.map(|template| template.id.name.to_string());
    let mut changes = vec![Change::removal(old, name, effect)];
    // A template without a MIME type may serve any.
    if let Some(successor) = successor
        && successor.definition.text("mimeType").is_some()
    {
        changes.extend(mime_type(BeforeAfter::new(old, successor)));
    }
    changes
}

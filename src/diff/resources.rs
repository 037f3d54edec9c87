//! Resources and templates, compared by the URIs that they serve.

use foldhash::HashMap;

use super::change::{Change, Edit};
use super::common::{self, breaks_if};
use super::templates::{Matcher, TemplateIndex};
use crate::base::before_after::BeforeAfter;
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{self, Effect, Proof};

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

/// The changes for resources and templates whose address is gone, and for the new templates.
pub fn departures(
    resources: &[&Item],
    templates: &[&Item],
    added: &[&Item],
    head: &Server,
) -> Vec<Change> {
    let at_head: Vec<Matcher<'_>> = head
        .items(Kind::ResourceTemplate)
        .iter()
        .filter_map(Matcher::of)
        .collect();
    let index = TemplateIndex::new(&at_head);
    let mut changes = Vec::new();
    for resource in resources {
        let uri = &resource.id.name;
        let mut candidates = index.with_prefix_of(uri).take(MAX_TRIED_FOR_RESOURCE);
        let successor = candidates
            .find(|candidate| candidate.matches(uri))
            .map(|found| found.item);
        changes.extend(removal(resource, successor, breaks_if(successor.is_none())));
    }
    let mut unpaired = NewTemplates::new(added);
    for template in templates {
        changes.extend(template_departure(template, &index, &mut unpaired));
    }
    changes.extend(
        unpaired
            .templates
            .into_iter()
            .flatten()
            .map(Change::addition),
    );
    changes
}

fn template_departure<'s>(
    item: &'s Item,
    index: &TemplateIndex<'s>,
    unpaired: &mut NewTemplates<'s>,
) -> Vec<Change> {
    let Some(old) = Matcher::of(item) else {
        return removal(item, None, breaks_if(true));
    };
    let equivalent = index.with_pattern(&old.pattern);
    let overlapping = index.overlapping(prefix_of(item));
    let candidates: Vec<&Matcher<'_>> = equivalent
        .into_iter()
        .chain(overlapping)
        .take(MAX_TRIED_FOR_TEMPLATE)
        .collect();
    let effect = match equivalent {
        Some(_) => Effect::Cosmetic,
        None => effect_on_uris(&old, &candidates),
    };
    if let Some(new) = unpaired.take_for(item, equivalent.map(|found| found.item)) {
        let items = BeforeAfter::new(item, new);
        let edit = Edit::Template {
            to: new.id.name.to_string(),
        };
        let mut changes = vec![Change::between(items, "/uriTemplate", edit, effect)];
        changes.extend(mime_type(items));
        changes.extend(common::descriptive(items));
        return changes;
    }
    if matches!(effect, Effect::Breaking(_)) {
        return removal(item, None, effect);
    }
    let example = old.template.example(false);
    let successor = candidates
        .iter()
        .find(|candidate| candidate.matches(&example));
    removal(item, successor.map(|found| found.item), effect)
}

fn effect_on_uris(old: &Matcher<'_>, candidates: &[&Matcher<'_>]) -> Effect {
    let patterns: Vec<&str> = candidates
        .iter()
        .map(|candidate| candidate.pattern.as_str())
        .collect();
    let examples = [old.template.example(false), old.template.example(true)];
    match schema::unmatched(&old.pattern, &patterns, &examples) {
        Ok(None) => Effect::Compatible,
        Ok(Some(uri)) => Effect::Breaking(Proof::Witness(uri)),
        Err(doubt) => Effect::Breaking(Proof::Unproven(doubt)),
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

fn prefix_of(template: &Item) -> &str {
    template.id.name.split('{').next().unwrap_or_default()
}

/// What a new template may have in common with the one that it continues.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'s> {
    Address(&'s str),
    Name(&'s str),
    Prefix(&'s str),
}

/// From the surest to the least sure.
fn likenesses<'s>(
    address: Option<&'s Item>,
    template: &'s Item,
) -> impl Iterator<Item = Likeness<'s>> {
    let address = address.map(|item| Likeness::Address(&item.id.name));
    let name = template.definition.text("name").map(Likeness::Name);
    address
        .into_iter()
        .chain(name)
        .chain([Likeness::Prefix(prefix_of(template))])
}

/// The new templates that continue no old one so far.
struct NewTemplates<'s> {
    templates: Vec<Option<&'s Item>>,
    /// Positions in `templates`, the first one last.
    by_likeness: HashMap<Likeness<'s>, Vec<usize>>,
}

impl<'s> NewTemplates<'s> {
    fn new(added: &[&'s Item]) -> Self {
        let mut by_likeness = HashMap::<_, Vec<usize>>::default();
        for (position, template) in added.iter().enumerate().rev() {
            for likeness in likenesses(Some(template), template) {
                by_likeness.entry(likeness).or_default().push(position);
            }
        }
        Self {
            templates: added.iter().copied().map(Some).collect(),
            by_likeness,
        }
    }

    /// The one that continues `old`. `equivalent` matches the same URIs as `old`.
    fn take_for(&mut self, old: &'s Item, equivalent: Option<&'s Item>) -> Option<&'s Item> {
        for likeness in likenesses(equivalent, old) {
            let Some(positions) = self.by_likeness.get_mut(&likeness) else {
                continue;
            };
            while let Some(position) = positions.pop() {
                if let Some(template) = self.templates[position].take() {
                    return Some(template);
                }
            }
        }
        None
    }
}

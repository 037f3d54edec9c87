//! Resources and templates, compared by the URIs that they serve.

use std::cell::OnceCell;

use regex::Regex;

use super::change::{Change, Edit};
use super::common;
use super::tools::breaks_if;
use crate::base::uri_template::UriTemplate;
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{self, Effect, Proof};

/// Templates that may share the URIs of one that is gone.
const MAX_RIVALS: usize = 50;

struct Served<'s> {
    item: &'s Item,
    template: UriTemplate,
    pattern: String,
    compiled: OnceCell<Option<Regex>>,
}

impl<'s> Served<'s> {
    fn of(item: &'s Item) -> Option<Self> {
        let template = UriTemplate::parse(&item.id.name).ok()?;
        Some(Self { item, pattern: format!("^{}$", template.pattern()), template, compiled: OnceCell::new() })
    }

    fn matches(&self, uri: &str) -> bool {
        let compiled = || self.compiled.get_or_init(|| Regex::new(&self.pattern).ok());
        uri.starts_with(self.template.prefix()) && compiled().as_ref().is_some_and(|it| it.is_match(uri))
    }
}

pub fn mime_type(pair: [&Item; 2]) -> Option<Change> {
    let types = pair.map(|item| item.definition.text("mimeType"));
    let [old, new] = types.map(|it| it.map(|it| it.replace(' ', "").to_lowercase()));
    let edit = Edit::MimeType(types.map(|it| it.map(str::to_owned)));
    (old != new).then(|| Change::between(pair, "/mimeType", edit, breaks_if(old.is_some())))
}

/// The changes for resources and templates whose address is gone, and for the templates that are new.
pub fn departures(resources: &[&Item], templates: &[&Item], mut added: Vec<&Item>, head: &Server) -> Vec<Change> {
    let served: Vec<Served<'_>> = head.items(Kind::ResourceTemplate).iter().filter_map(Served::of).collect();
    let mut changes = Vec::new();
    for old in resources {
        let heir = served.iter().find(|it| it.matches(&old.id.name)).map(|it| it.item);
        changes.push(Change::removal(old, heir.map(|it| it.id.name.to_string()), breaks_if(heir.is_none())));
        // A template without a MIME type may serve any.
        changes
            .extend(heir.filter(|it| it.definition.text("mimeType").is_some()).and_then(|heir| mime_type([old, heir])));
    }
    for item in templates {
        let Some(old) = Served::of(item) else {
            changes.push(Change::removal(item, None, breaks_if(true)));
            continue;
        };
        let prefix = old.template.prefix();
        let is_rival =
            |it: &&Served<'_>| prefix.starts_with(it.template.prefix()) || it.template.prefix().starts_with(prefix);
        let mut rivals: Vec<&Served<'_>> = served.iter().filter(is_rival).collect();
        rivals.sort_by_key(|it| it.pattern != old.pattern);
        let twin = rivals.first().filter(|it| it.pattern == old.pattern);
        let patterns: Vec<&str> = rivals.iter().take(MAX_RIVALS).map(|it| it.pattern.as_str()).collect();
        let examples = [old.template.example(false), old.template.example(true)];
        let effect = match if twin.is_some() { Ok(None) } else { schema::unmatched(&old.pattern, &patterns, &examples) }
        {
            Ok(None) if twin.is_some() => Effect::Cosmetic,
            Ok(None) => Effect::Compatible,
            Ok(Some(uri)) => Effect::Breaking(Proof::Witness(uri)),
            Err(doubt) => Effect::Breaking(Proof::Unproven(doubt)),
        };
        let position = |is_it: &dyn Fn(&Item) -> bool| added.iter().position(|new| is_it(new));
        let successor = position(&|new| twin.is_some_and(|it| it.item.id == new.id))
            .or_else(|| position(&|new| new.definition.text("name").is_some_and(|it| it == item.definition.name())))
            .or_else(|| position(&|new| new.id.name.split('{').next() == Some(prefix)));
        match successor.map(|at| [*item, added.remove(at)]) {
            Some(pair) => {
                changes.push(Change::between(
                    pair,
                    "/uriTemplate",
                    Edit::Template { to: pair[1].id.name.to_string() },
                    effect,
                ));
                changes.extend(mime_type(pair).into_iter().chain(common::descriptive(pair)));
            }
            None => {
                let is_served = !matches!(effect, Effect::Breaking(_));
                let heir = rivals.iter().find(|it| is_served && it.matches(&examples[0])).map(|it| it.item);
                changes.push(Change::removal(item, heir.map(|it| it.id.name.to_string()), effect));
                changes.extend(
                    heir.filter(|it| it.definition.text("mimeType").is_some()).and_then(|heir| mime_type([item, heir])),
                );
            }
        }
    }
    changes.extend(added.into_iter().map(Change::addition));
    changes
}

//! Decides which item of the head continues which of the base, by name or as a rename.

use foldhash::HashSet;

use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::base::ordered::grouped;
use crate::base::similarity::{Profile, Renaming};
use crate::base::text::words;
use crate::base::{json, parallel, paths};
use crate::model::item::{Item, ItemId, Kind};
use crate::model::server::Server;

/// How many new files are compared with a variant whose own file is gone.
const MAX_FILES_FOR_VARIANT: usize = 100;
/// How many of an item's arguments count toward telling whether it was renamed.
const MAX_PROFILED_ARGUMENTS: usize = 200;

/// The items of one kind.
#[derive(Default)]
pub struct Matching<'s> {
    pub pairs: Vec<BeforeAfter<&'s Item>>,
    pub removed: Vec<&'s Item>,
    pub added: Vec<&'s Item>,
}

impl<'s> Matching<'s> {
    /// A list that the old snapshot did not record is a first baseline, in which nothing changed.
    pub fn by_name(servers: BeforeAfter<&'s Server>, kind: Kind) -> Self {
        let mut matching = Self::default();
        if !servers.before.records(kind) {
            return matching;
        }
        let mut by_name =
            servers.map(|server| grouped(server.items(kind), |item| item.id.name.clone()));
        for (name, old) in by_name.before {
            match by_name.after.swap_remove(&name) {
                Some(new) => matching.pair_namesakes(&old, &new),
                None => matching.removed.extend(main_variant(&old)),
            }
        }
        for new in by_name.after.values() {
            matching.added.extend(main_variant(new));
        }
        // The order of a file must never decide a tie between renames.
        matching.removed.sort_by_key(|item| &item.id);
        matching.added.sort_by_key(|item| (&item.id, &item.variant));
        matching
    }

    /// Items of one name are a tool's variants, which pair by file, or an item that is listed twice,
    /// whose copies pair in order.
    fn pair_namesakes(&mut self, old: &[&'s Item], new: &[&'s Item]) {
        if let ([old], [new]) = (old, new) {
            self.pairs.push(BeforeAfter::new(old, new));
            return;
        }
        let file_of = |item: &&'s Item| match item.id.kind {
            Kind::Tool => paths::file_name(&item.origin.document.name),
            _ => "",
        };
        let mut by_file = grouped(new.iter().copied().rev(), file_of);
        let mut without_file = Vec::new();
        for item in old {
            match by_file.get_mut(file_of(item)).and_then(Vec::pop) {
                Some(new) => self.pairs.push(BeforeAfter::new(item, new)),
                None => without_file.push(*item),
            }
        }
        let mut unpaired: Vec<&Item> = by_file.into_values().flatten().collect();
        if without_file.is_empty() {
            self.add_namesakes(old[0], unpaired);
            return;
        }
        // A variant whose file is gone is continued by the new files, or else by the main one.
        if unpaired.is_empty() {
            unpaired.extend(main_variant(new));
        }
        let may_be_renamed = unpaired.len() <= old.len();
        unpaired.truncate(MAX_FILES_FOR_VARIANT);
        for item in without_file {
            match unpaired
                .iter()
                .find(|new| new.definition == item.definition)
            {
                Some(copy) if may_be_renamed => self.pairs.push(BeforeAfter::new(item, copy)),
                _ => self
                    .pairs
                    .extend(unpaired.iter().map(|new| BeforeAfter::new(item, new))),
            }
        }
    }

    fn add_namesakes(&mut self, first: &'s Item, further: Vec<&'s Item>) {
        for item in further {
            if item.variant.is_some() {
                self.added.push(item);
            } else if item.id.kind != Kind::Tool {
                // A client may get either of two items with one name, so a second one must fit
                // what the first was.
                self.pairs.push(BeforeAfter::new(first, item));
            }
        }
    }

    /// Makes a pair of each removed and added item that are alike enough.
    pub fn pair_renames(&mut self, renaming: &Renaming) -> Result<()> {
        if self.removed.is_empty() || self.added.is_empty() {
            return Ok(());
        }
        let removed = parallel::map(&self.removed, |item| profile(item))?;
        let added = parallel::map(&self.added, |item| profile(item))?;
        let mut paired = HashSet::<&ItemId>::default();
        for (old, new) in renaming.pairs(&removed, &added) {
            let pair = BeforeAfter::new(self.removed[old], self.added[new]);
            paired.extend([&pair.before.id, &pair.after.id]);
            self.pairs.push(pair);
        }
        self.removed.retain(|item| !paired.contains(&item.id));
        self.added.retain(|item| !paired.contains(&item.id));
        Ok(())
    }
}

fn main_variant<'s>(namesakes: &[&'s Item]) -> Option<&'s Item> {
    namesakes
        .iter()
        .copied()
        .min_by_key(|item| item.variant.is_some())
}

fn profile(item: &Item) -> Profile {
    let definition = &item.definition;
    let of_tool = json::members(&definition.input()["properties"]).map(|(name, _)| name.as_str());
    let of_prompt = definition
        .arguments()
        .iter()
        .filter_map(|argument| argument["name"].as_str());
    let arguments = of_tool.chain(of_prompt).take(MAX_PROFILED_ARGUMENTS);
    Profile::new(
        &item.id.name,
        Some(definition.description()),
        arguments.map(|name| words(name).concat()),
    )
}

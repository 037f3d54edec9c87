//! Pairs the items of two servers, and compares each pair.

use foldhash::HashSet;

use super::budget::{Budget, Compared};
use super::change::{Change, Edit};
use super::heirs::Heirs;
use super::{capabilities, common, prompts, resources, tools, wiped};
use crate::base::error::Result;
use crate::base::ordered::grouped;
use crate::base::parallel;
use crate::base::similarity::{Profile, Renaming};
use crate::base::text::words;
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{Allowance, Effect, Proof, Step};

#[derive(Default)]
struct Matching<'s> {
    pairs: Vec<[&'s Item; 2]>,
    removed: Vec<&'s Item>,
    added: Vec<&'s Item>,
}

/// Breaks first, then by item. Cautions come last.
pub fn changes(
    old: &Server,
    new: &Server,
    rename_threshold: f64,
    budget: &mut Budget,
) -> Result<Vec<Change>> {
    let renaming = Renaming {
        threshold: rename_threshold,
        precedents: HashSet::default(),
    };
    // A list that the old snapshot did not record is a first baseline.
    let [mut tools, mut prompts, resources, templates] = Kind::LISTED.map(|kind| {
        if old.records(kind) {
            by_name(old.items(kind), new.items(kind))
        } else {
            Matching::default()
        }
    });
    take_renames(&mut tools, &renaming)?;
    take_renames(&mut prompts, &renaming)?;

    let is_edited = |[old, new]: &[&Item; 2]| old.definition != new.definition;
    let edited: Vec<_> = [&tools, &prompts, &resources, &templates]
        .iter()
        .flat_map(|it| &it.pairs)
        .copied()
        .filter(is_edited)
        .collect();
    let mut changes = compare_all(&edited, new, renaming, budget)?;
    let heirs = Heirs::new(&tools.removed, &tools.added, &edited, new);
    let removed = tools.removed.iter().chain(&prompts.removed);
    changes.extend(
        removed.map(|item| Change::removal(item, heirs.of(item), Effect::Breaking(Proof::Rule))),
    );
    changes.extend(
        [tools.added, prompts.added, resources.added]
            .concat()
            .into_iter()
            .map(Change::addition),
    );
    changes.extend(parallel::deep(|| {
        resources::departures(&resources.removed, &templates.removed, templates.added, new)
    })?);
    changes.extend(capabilities::compare([&old.itself, &new.itself]));
    changes.extend(wiped::cautions(&tools.pairs));
    changes.sort_by(|a, b| {
        b.change_type()
            .cmp(&a.change_type())
            .then_with(|| a.item.cmp(&b.item))
    });
    Ok(changes)
}

fn by_name<'s>(old: &'s [Item], new: &'s [Item]) -> Matching<'s> {
    let mut matching = Matching::default();
    let mut new = grouped(new, |item| item.id.name.clone());
    for (name, old) in grouped(old, |item| item.id.name.clone()) {
        match new.swap_remove(&name) {
            Some(new) => pair_variants(&old, new, &mut matching),
            None => matching
                .removed
                .extend(old.into_iter().min_by_key(|item| item.variant.is_some())),
        }
    }
    matching.added.extend(
        new.into_values()
            .filter_map(|all| all.into_iter().min_by_key(|item| item.variant.is_some())),
    );
    // So that the order of a file never decides a tie between renames.
    matching.removed.sort_by_key(|item| &item.id);
    matching.added.sort_by_key(|item| (&item.id, &item.variant));
    matching
}

/// Items of one name pair by file. One whose file is gone is continued by the new files, or else by the main one.
fn pair_variants<'s>(old: &[&'s Item], new: Vec<&'s Item>, matching: &mut Matching<'s>) {
    let file = |item: &&'s Item| item.origin.document.name.rsplit('/').next();
    if let ([old], [new]) = (old, &new[..]) {
        return matching.pairs.push([old, new]);
    }
    let main = new
        .iter()
        .copied()
        .min_by_key(|item| item.variant.is_some());
    let mut unpaired = grouped(new.into_iter().rev(), file);
    let mut orphans = Vec::new();
    for item in old {
        match unpaired.get_mut(&file(item)).and_then(Vec::pop) {
            Some(new) => matching.pairs.push([item, new]),
            None => orphans.push(*item),
        }
    }
    let mut rest: Vec<&Item> = unpaired.into_values().flatten().collect();
    if orphans.is_empty() {
        // A client may get either of two items with one name, so a second one must fit what the first was.
        let (variants, doubles): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|item| item.variant.is_some());
        let is_double = |item: &&Item| item.id.kind != Kind::Tool;
        matching.pairs.extend(
            doubles
                .into_iter()
                .filter(is_double)
                .map(|new| [old[0], new]),
        );
        return matching.added.extend(variants);
    }
    rest.extend(main.filter(|_| rest.is_empty()));
    for orphan in orphans {
        // A file that was only renamed has its copy among them.
        let copy = rest
            .iter()
            .take(100)
            .position(|new| new.definition == orphan.definition);
        let heirs = copy
            .filter(|_| rest.len() <= old.len())
            .map_or(&rest[..], |at| &rest[at..=at]);
        matching
            .pairs
            .extend(heirs.iter().take(100).map(|new| [orphan, new]));
    }
}

fn take_renames(matching: &mut Matching<'_>, renaming: &Renaming) -> Result<()> {
    let Matching {
        pairs,
        removed,
        added,
    } = matching;
    if removed.is_empty() || added.is_empty() {
        return Ok(());
    }
    let profile = |item: &&Item| {
        let definition = &item.definition;
        let fields = definition.input()["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str());
        let arguments = fields
            .chain(
                definition
                    .arguments()
                    .iter()
                    .filter_map(|it| it["name"].as_str()),
            )
            .take(200);
        Profile::new(
            &item.id.name,
            Some(definition.description()),
            arguments.map(|name| words(name).concat()),
        )
    };
    let renames = renaming.pairs(
        &parallel::map(removed, profile)?,
        &parallel::map(added, profile)?,
    );
    let renames: Vec<_> = renames
        .into_iter()
        .map(|(old, new)| [removed[old], added[new]])
        .collect();
    let taken: HashSet<_> = renames.iter().flatten().map(|item| &item.id).collect();
    removed.retain(|item| !taken.contains(&item.id));
    added.retain(|item| !taken.contains(&item.id));
    pairs.extend(renames);
    Ok(())
}

fn compare_all(
    pairs: &[[&Item; 2]],
    head: &Server,
    mut renaming: Renaming,
    budget: &mut Budget,
) -> Result<Vec<Change>> {
    let listed: HashSet<&str> = head
        .items(Kind::Resource)
        .iter()
        .map(|it| &*it.id.name)
        .collect();
    let compare = |pair: [&Item; 2], renaming: &Renaming, allowance| {
        let mut compared = Compared::default();
        compared.changes.extend(common::rename(pair));
        match pair[0].id.kind {
            Kind::Tool => tools::compare(pair, &listed, renaming, allowance, &mut compared),
            Kind::Prompt => compared.changes.extend(prompts::compare(pair, renaming)),
            _ => compared.changes.extend(resources::mime_type(pair)),
        }
        compared.changes.extend(common::descriptive(pair));
        compared
    };
    let mut compared = parallel::map(pairs, |pair| compare(*pair, &renaming, Allowance::Ordinary))?;

    // A field that is renamed in one tool is renamed in the others too, however its description changed there.
    let field = |change: &Change| Step::names(change.route()).last().map(words);
    let renames = compared
        .iter()
        .flat_map(|it| &it.changes)
        .filter_map(|it| Some([field(it)?, words(it.renamed_to()?)]));
    renaming.precedents = renames.collect();
    let old_names: HashSet<_> = renaming.precedents.iter().map(|[old, _]| old).collect();
    let may_follow = |it: &Change| {
        matches!(it.edit, Edit::Schema(..))
            && it.is_departure()
            && it.renamed_to().is_none()
            && field(it).is_some_and(|name| old_names.contains(&name))
    };
    let again: Vec<usize> = (0..pairs.len())
        .filter(|index| compared[*index].changes.iter().any(may_follow))
        .collect();
    for (index, result) in again.iter().zip(parallel::map(&again, |index| {
        compare(pairs[*index], &renaming, Allowance::Ordinary)
    })?) {
        compared[*index] = result;
    }
    budget.retry(&mut compared, |index, allowance| {
        compare(pairs[index], &renaming, allowance)
    })?;
    Ok(compared.into_iter().flat_map(|it| it.changes).collect())
}

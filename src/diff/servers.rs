//! Compares two servers, item by item.

use std::cmp::Reverse;

use std::cell::LazyCell;

use foldhash::HashSet;

use super::alias_rows::{RowChecker, chain_since_base};
use super::aliased::AliasedTool;
use super::budget::{Budget, ItemChanges};
use super::change::{Change, Edit};
use super::matching::Matching;
use super::{alias_promises, capabilities, checks, common, prompts, resources, tools, wiped};
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::similarity::Renaming;
use crate::base::text::words;
use crate::model::alias::{Alias, Chain};
use crate::model::deprecation::Deprecation;
use crate::model::item::{Item, ItemId, Kind};
use crate::model::sdk::Sdk;
use crate::model::server::Server;
use crate::schema::{Allowance, Effect, Proof};

/// Breaks first, then by item. Cautions come last. `possible_sdks` are those that the server's
/// entry leaves open.
pub fn changes(
    servers: BeforeAfter<&Server>,
    rename_threshold: f64,
    possible_sdks: &[Sdk],
    budget: &mut Budget,
) -> Result<Vec<Change>> {
    let head = servers.after;
    let renaming = Renaming {
        threshold: rename_threshold,
        precedents: HashSet::default(),
    };
    let mut tools = Matching::by_name(servers, Kind::Tool);
    let mut prompts = Matching::by_name(servers, Kind::Prompt);
    let resources = Matching::by_name(servers, Kind::Resource);
    let templates = Matching::by_name(servers, Kind::ResourceTemplate);
    let tables = servers.map(|server| RowChecker::new(server).sound_rows());
    let tables = tables.as_ref().map(Vec::as_slice);
    let aliased = take_aliased(&mut tools, head, tables);
    tools.pair_renames(&renaming)?;
    prompts.pair_renames(&renaming)?;

    let mut edited = Vec::new();
    for matching in [&tools, &prompts, &resources, &templates] {
        edited.extend(
            matching
                .pairs
                .iter()
                .filter(|pair| pair.before.definition != pair.after.definition),
        );
    }
    let mut changes = compare_all(&edited, head, renaming, budget)?;
    changes.extend(alias_promises::changes(servers, tables));
    for (tool, is_continuation) in &aliased {
        let renaming = Renaming {
            threshold: rename_threshold,
            precedents: HashSet::default(),
        };
        let pair = BeforeAfter::new(&tool.respelled, tool.target);
        let found = compare_all(&[pair], head, renaming, budget)?;
        changes.extend(tool.in_old_spelling(found, *is_continuation));
    }

    let at_head = LazyCell::new(|| HashSet::from_iter(head.listed().map(|item| &item.id)));
    for item in tools.removed.iter().chain(&prompts.removed) {
        let successor = Deprecation::of(&item.definition.0)
            .and_then(|notice| notice.successor)
            .filter(|name| at_head.contains(&ItemId::new(item.id.kind, name)));
        changes.push(Change::removal(
            item,
            successor,
            Effect::Breaking(Proof::Rule),
        ));
    }
    for item in tools
        .added
        .iter()
        .chain(&prompts.added)
        .chain(&resources.added)
    {
        changes.push(Change::addition(item));
    }
    // What only the head shows of its SDK must not excuse a break.
    let mut sdks: Vec<Sdk> = servers
        .both()
        .flat_map(|server| Sdk::behind(server, possible_sdks))
        .collect();
    sdks.sort();
    sdks.dedup();
    changes.extend(resources::removed_resources(
        &resources.removed,
        head,
        &sdks,
    ));
    changes.extend(parallel::deep(|| {
        resources::replaced_templates(&templates.removed, &templates.added, &sdks)
    })?);
    changes.extend(capabilities::compare(servers.map(|server| &server.itself)));
    changes.extend(wiped::cautions(&tools.pairs));
    changes.extend(checks::changes(
        servers,
        &[&tools, &prompts, &resources],
        tables,
    ));

    changes.sort_by(|a, b| {
        (Reverse(a.change_type()), &a.item).cmp(&(Reverse(b.change_type()), &b.item))
    });
    Ok(changes)
}

/// Takes the tools whose calls a new row leads elsewhere out of the matching. Each comes with whether
/// its target continues it alone, and so is no addition.
fn take_aliased<'s>(
    tools: &mut Matching<'s>,
    head: &'s Server,
    tables: BeforeAfter<&[Alias]>,
) -> Vec<(AliasedTool<'s>, bool)> {
    let mut aliased = Vec::new();
    if tables.after.is_empty() {
        return aliased;
    }
    let through = |old: &'s Item| {
        let Chain { rows, target } = chain_since_base(old, tables);
        let target = head
            .tools()
            .find(|tool| !rows.is_empty() && *tool.id.name == *target)?;
        Some((
            AliasedTool::new(old, target, &rows),
            rows.iter()
                .all(|row| row.to.is_none() || row.set.is_empty()),
        ))
    };
    tools.pairs.retain(|pair| {
        match through(pair.before).filter(|_| pair.after.variant.is_none()) {
            Some(found) => {
                aliased.push(found);
                false
            }
            None => true,
        }
    });
    for old in std::mem::take(&mut tools.removed) {
        let Some((tool, keeps_its_job)) = through(old) else {
            tools.removed.push(old);
            continue;
        };
        let added = tools
            .added
            .iter()
            .position(|new| keeps_its_job && new.id == tool.target.id);
        aliased.push((
            tool,
            added.map(|position| tools.added.remove(position)).is_some(),
        ));
    }
    aliased
}

/// Compares the two versions of one item.
struct ItemComparer<'s> {
    renaming: Renaming,
    /// The URIs that the head lists.
    resources: HashSet<&'s str>,
}

impl ItemComparer<'_> {
    fn compare(&self, items: BeforeAfter<&Item>, allowance: Allowance) -> ItemChanges {
        let mut found = ItemChanges::default();
        found.changes.extend(common::rename(items));
        match items.before.id.kind {
            Kind::Tool => {
                tools::compare_schemas(items, &self.renaming, allowance, &mut found);
                found
                    .changes
                    .extend(tools::compare_behaviour(items, &self.resources));
            }
            Kind::Prompt => found
                .changes
                .extend(prompts::compare(items, &self.renaming)),
            Kind::Resource | Kind::ResourceTemplate | Kind::Server => {
                found.changes.extend(resources::mime_type(items))
            }
        }
        found.changes.extend(common::descriptive(items));
        found
    }
}

fn compare_all(
    pairs: &[BeforeAfter<&Item>],
    head: &Server,
    renaming: Renaming,
    budget: &mut Budget,
) -> Result<Vec<Change>> {
    let resources = head
        .items(Kind::Resource)
        .iter()
        .map(|item| &*item.id.name)
        .collect();
    let mut comparer = ItemComparer {
        renaming,
        resources,
    };
    let mut found = parallel::map(pairs, |pair| comparer.compare(*pair, Allowance::Ordinary))?;

    // A field that is renamed in one tool is renamed in the others too, however its description
    // changed there. So the tools that lost a field of that name are compared again.
    comparer.renaming.precedents = field_renames(&found);
    let again = losing_a_renamed_field(&found, &comparer.renaming);
    let results = parallel::map(&again, |index| {
        comparer.compare(pairs[*index], Allowance::Ordinary)
    })?;
    for (index, result) in again.into_iter().zip(results) {
        found[index] = result;
    }

    budget.retry(&mut found, |index, allowance| {
        comparer.compare(pairs[index], allowance)
    })?;
    Ok(found.into_iter().flat_map(|item| item.changes).collect())
}

/// The old and new names, as words.
fn field_renames(found: &[ItemChanges]) -> HashSet<BeforeAfter<Vec<String>>> {
    let mut renames = HashSet::default();
    for change in found.iter().flat_map(|item| &item.changes) {
        if let (Some(old), Some(new)) = (change.field_name(), change.renamed_to()) {
            renames.insert(BeforeAfter::new(words(old), words(new)));
        }
    }
    renames
}

/// The positions of the items that lost a field which is renamed elsewhere.
fn losing_a_renamed_field(found: &[ItemChanges], renaming: &Renaming) -> Vec<usize> {
    let old_names: HashSet<&Vec<String>> = renaming
        .precedents
        .iter()
        .map(|names| &names.before)
        .collect();
    let loses_one = |change: &Change| {
        let is_removed_field = matches!(change.edit, Edit::Schema(..))
            && change.is_departure()
            && change.renamed_to().is_none();
        is_removed_field
            && change
                .field_name()
                .is_some_and(|name| old_names.contains(&words(name)))
    };
    (0..found.len())
        .filter(|index| found[*index].changes.iter().any(loses_one))
        .collect()
}

//! The changes to the alias table itself. A row of the base is a promise to callers that no list shows.

use foldhash::HashMap;

use super::change::{BrokenAlias, Change, Edit};
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::base::key_moves::KeyPath;
use crate::model::alias::{Alias, Chain};
use crate::model::item::{Item, ItemId, Kind};
use crate::model::server::Server;
use crate::schema::{Effect, Proof, respelling};

/// `tables` hold only the rows that lead somewhere.
pub fn changes(servers: BeforeAfter<&Server>, tables: BeforeAfter<&[Alias]>) -> Vec<Change> {
    let mut changes = Vec::new();
    if tables.both().all(|table| table.is_empty()) {
        return changes;
    }
    let tools = servers.map(|server| server.tools().map(|tool| (&*tool.id.name, tool)).collect());
    let comparer = PromiseComparer { tools, tables };
    let about =
        |row: &Alias, edit, effect| Change::new(ItemId::new(Kind::Tool, &row.tool), edit, effect);
    for row in tables.before {
        if let Some(how) = comparer.breach(row) {
            let edit = Edit::AliasRemoved {
                alias: Box::new(row.clone()),
                how,
            };
            changes.push(about(row, edit, Effect::Breaking(Proof::Rule)));
        }
    }
    for row in tables.after {
        let earlier = tables
            .before
            .iter()
            .find(|earlier| earlier.does_the_same_as(row));
        let effect = match earlier {
            None => Effect::Compatible,
            Some(earlier) if earlier.until == row.until || comes_sooner(earlier, row) => continue,
            Some(_) => Effect::Cosmetic,
        };
        let was_dated = tables.before.iter().any(|earlier| {
            earlier.tool == row.tool && earlier.until.is_some() && covers(row, earlier)
        });
        changes.push(about(
            row,
            Edit::Aliased {
                alias: Box::new(row.clone()),
                was_dated,
            },
            effect,
        ));
    }
    changes
}

fn comes_sooner(earlier: &Alias, row: &Alias) -> bool {
    matches!((earlier.until, row.until), (Some(promised), Some(now)) if now < promised)
}

/// Whether a row of the head takes calls that an earlier row for the same tool took.
fn covers(row: &Alias, earlier: &Alias) -> bool {
    let shares_argument = row
        .arguments
        .iter()
        .any(|own| earlier.arguments.iter().any(|each| each.from == own.from));
    shares_argument
        || (earlier.to.is_some() && row.to.is_some())
        || earlier.set.keys().any(|key| row.set.contains_key(key))
}

struct PromiseComparer<'s> {
    tools: BeforeAfter<HashMap<&'s str, &'s Item>>,
    tables: BeforeAfter<&'s [Alias]>,
}

impl PromiseComparer<'_> {
    fn breach(&self, row: &Alias) -> Option<BrokenAlias> {
        let before = Chain::starting_at(row, self.tables.before);
        let after = Chain::of(&row.tool, self.tables.after);
        let successors: Vec<&&Alias> = after
            .rows
            .iter()
            .filter(|own| own.tool == row.tool && covers(own, row))
            .collect();
        let is_kept = self
            .tools
            .after
            .get(after.target)
            .is_some_and(|target| self.leads_alike(row, &before, &after, target));
        if !is_kept {
            return Some(if successors.is_empty() {
                BrokenAlias::Gone
            } else {
                BrokenAlias::LeadsElsewhere
            });
        }
        let sooner = successors.iter().find(|own| comes_sooner(row, own));
        sooner
            .and_then(|own| own.until)
            .map(BrokenAlias::EndsSooner)
    }

    /// Whether a call in the old spelling arrives where the same call in the base's own spelling does.
    /// What the target then makes of it is compared for the target itself.
    fn leads_alike(
        &self,
        row: &Alias,
        before: &Chain<'_>,
        after: &Chain<'_>,
        target: &Item,
    ) -> bool {
        let Some(old_target) = self.tools.before.get(before.target) else {
            return true;
        };
        let onward = Chain::of(before.target, self.tables.after);
        let is_same_tool = onward.target == after.target;
        let is_listed_again = row.to.is_some() && after.target == row.tool;
        if !is_same_tool && !is_listed_again && self.tools.after.contains_key(onward.target) {
            return false;
        }
        let fixed = after.fixed_arguments();
        for (key, value) in json::members(&before.fixed_arguments()) {
            let path = onward.new_path(std::slice::from_ref(key));
            let is_needed =
                is_same_tool && respelling::is_declared(target.definition.input(), &path);
            if is_needed && fixed.pointer(&json::pointer(&path)) != Some(value) {
                return false;
            }
        }

        let has = |path: &KeyPath| {
            !target.definition.has_known_input()
                || respelling::is_declared(target.definition.input(), path)
        };
        let mut sent: Vec<KeyPath> = row.arguments.iter().map(|each| each.from.clone()).collect();
        if row.to.is_some() && is_same_tool {
            let keys = respelling::declared_keys(old_target.definition.input())
                .into_iter()
                .map(|key| vec![key.clone()]);
            let moved_later = onward
                .rows
                .iter()
                .flat_map(|each| &each.arguments)
                .map(|each| each.from.clone());
            sent.extend(keys.chain(moved_later).map(|path| before.old_path(&path)));
        }
        sent.iter().all(|path| {
            let expected = onward.new_path(&before.new_path(path));
            let actual = after.new_path(path);
            if is_same_tool && has(&expected) {
                return actual == expected;
            }
            // An argument that the target lost is its own break, unless this row promised it.
            has(&actual) || row.arguments.iter().all(|each| each.from != *path)
        })
    }
}

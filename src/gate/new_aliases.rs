//! Works out the rows that would keep the open renames working.

use std::sync::Arc;

use jiff::civil::Date;
use serde_json::{Map, Value};

use super::facts::entry::Entry;
use super::facts::inputs::Inputs;
use super::run::open_entries;
use super::standing::compare::reject_rows_that_lead_nowhere;
use crate::base::document::Place;
use crate::base::error::{Error, Result};
use crate::base::key_moves::{KeyMove, KeyPath, key_path};
use crate::base::text::{quoted, suggestion};
use crate::diff::alias_rows::RowChecker;
use crate::model::alias::{Alias, Chain};
use crate::model::server::Server;
use crate::schema::Step;

/// A row can uncover renamed arguments, and those further ones inside them.
const MAX_ROUNDS: usize = 12;

pub struct AliasRequest {
    /// The old and the new name of a tool, or of an argument as `TOOL.ARGUMENT`.
    pub named: Option<(String, String)>,
    pub set: Map<String, Value>,
    pub until: Option<Date>,
}

pub struct Aliasing {
    /// For each snapshot, its rows that are new or got more arguments.
    pub written: Vec<(String, Vec<Alias>)>,
    /// What is still open with them.
    pub remaining: Vec<Arc<Entry>>,
}

/// The heads in `inputs` get the new rows.
pub fn add_aliases(inputs: &mut Inputs, request: &AliasRequest) -> Result<Aliasing> {
    let earlier: Vec<Vec<Alias>> = inputs
        .pairs
        .iter()
        .map(|pair| pair.head.aliases.clone())
        .collect();
    if let Some((old, new)) = &request.named {
        add_named(inputs, old, new, request)?;
    }
    let mut remaining = open_beside_sound_rows(inputs)?;
    for _ in 0..MAX_ROUNDS {
        let mut has_added = false;
        for entry in remaining.iter().filter(|entry| entry.is_aliasable()) {
            has_added |= add_for_entry(inputs, entry, request);
        }
        if !has_added {
            break;
        }
        remaining = open_beside_sound_rows(inputs)?;
    }
    reject_rows_that_lead_nowhere(inputs.pairs.iter().map(|pair| &*pair.head))?;
    let mut written = Vec::new();
    for (pair, earlier) in inputs.pairs.iter().zip(earlier) {
        let mut rows = pair.head.aliases.clone();
        rows.retain(|row| !earlier.contains(row));
        if !rows.is_empty() {
            written.push((pair.head.name.clone(), rows));
        }
    }
    Ok(Aliasing { written, remaining })
}

/// An older row leads nowhere until the rename of its target has a row too.
fn open_beside_sound_rows(inputs: &mut Inputs) -> Result<Vec<Arc<Entry>>> {
    let whole: Vec<Arc<Server>> = inputs.pairs.iter().map(|pair| pair.head.clone()).collect();
    for pair in &mut inputs.pairs {
        let aliases = RowChecker::new(&pair.head).sound_rows();
        Arc::make_mut(&mut pair.head).aliases = aliases;
    }
    let open = open_entries(inputs);
    for (pair, head) in inputs.pairs.iter_mut().zip(whole) {
        pair.head = head;
    }
    open
}

fn add_named(inputs: &mut Inputs, old: &str, new: &str, request: &AliasRequest) -> Result<()> {
    let mut outcome = None;
    for pair in &mut inputs.pairs {
        let Some(base) = pair.base_server().cloned() else {
            continue;
        };
        let mut rows = RowEditor {
            base: &base,
            head: Arc::make_mut(&mut pair.head),
            request,
        };
        let added = if base.has_tool(old) {
            rows.try_edit(old, |row| {
                row.to = Some(new.to_owned());
                row.set.extend(request.set.clone());
            })
        } else if let Some((tool, from)) = old.split_once('.')
            && base.has_tool(tool)
        {
            let target = Chain::of(tool, &rows.head.aliases).target.to_owned();
            let to = [tool, &target]
                .iter()
                .find_map(|name| new.strip_prefix(&format!("{name}.")))
                .unwrap_or(new);
            rows.try_edit(tool, |row| add_move(row, key_path(from), key_path(to)))
        } else {
            continue;
        };
        // Among variants, one that takes the row is enough.
        outcome = Some(outcome.filter(Result::is_ok).unwrap_or(added));
    }
    match outcome {
        Some(added) => added.map_err(Error::Usage),
        None => {
            let bases = inputs.pairs.iter().filter_map(|pair| pair.base_server());
            let names: Vec<&str> = bases
                .flat_map(Server::tools)
                .map(|tool| &*tool.id.name)
                .collect();
            Err(Error::Usage(format!(
                "the base has no tool {}. {}",
                quoted(old),
                suggestion(old, names)
            )))
        }
    }
}

/// Returns whether a row was added or changed.
fn add_for_entry(inputs: &mut Inputs, entry: &Entry, request: &AliasRequest) -> bool {
    let change = &entry.change;
    let mut pairs = inputs.pairs.iter_mut();
    let pair = pairs.find(|pair| pair.head.name == entry.snapshot);
    let (Some(pair), Some(new_name)) = (pair, change.renamed_to()) else {
        return false;
    };
    let base = pair
        .base_server()
        .cloned()
        .unwrap_or_else(|| Server::empty(""));
    let head = Arc::make_mut(&mut pair.head);
    let earlier = head.aliases.clone();
    let tool = &*change.item.name;
    let from: KeyPath = Step::names(change.route()).map(str::to_owned).collect();
    let mut rows = RowEditor {
        base: &base,
        head,
        request,
    };
    // A rename that no row can take stays open, and is reported as that.
    _ = match from.split_last() {
        None => rows.try_edit(tool, |row| row.to = Some(new_name.to_owned())),
        Some((_, parent)) => {
            let mut to = Chain::of(tool, &earlier).new_path(parent);
            to.push(new_name.to_owned());
            rows.try_edit(tool, |row| add_move(row, from.clone(), to))
        }
    };
    head.aliases != earlier
}

fn add_move(row: &mut Alias, from: KeyPath, to: KeyPath) {
    row.arguments
        .retain(|known| known.from != from && known.to != to);
    row.arguments.push(KeyMove { from, to });
}

struct RowEditor<'e> {
    base: &'e Server,
    head: &'e mut Server,
    request: &'e AliasRequest,
}

impl RowEditor<'_> {
    /// Edits this change's row for a tool, or a new one. The rows of the base stay as they are, with
    /// their own dates. Fails, and changes nothing, if the row would lead nowhere.
    fn try_edit(&mut self, tool: &str, edit: impl FnOnce(&mut Alias)) -> Result<(), String> {
        let earlier = self.head.aliases.clone();
        let at_base = &self.base.aliases;
        let is_new = |row: &Alias| !at_base.iter().any(|old| old.does_the_same_as(row));
        let is_own = |row: &Alias| row.tool == tool && (row.to.is_some() || is_new(row));
        let position = earlier.iter().rposition(is_own).unwrap_or(earlier.len());
        if position == earlier.len() {
            self.head.aliases.push(Alias {
                place: Place::new(&self.head.name, 1),
                tool: tool.to_owned(),
                to: None,
                arguments: Vec::new(),
                set: Map::new(),
                until: None,
            });
        }
        let row = &mut self.head.aliases[position];
        edit(row);
        row.until = self.request.until.or(row.until);
        let Some(fault) = RowChecker::new(self.head).fault(&self.head.aliases[position]) else {
            return Ok(());
        };
        self.head.aliases = earlier;
        Err(fault)
    }
}

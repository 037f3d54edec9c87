//! Whether a row of the alias table leads anywhere on its server.

use foldhash::HashMap;

use crate::base::before_after::BeforeAfter;
use crate::base::text::{quoted, suggestion};
use crate::model::alias::{Alias, Chain};
use crate::model::item::Item;
use crate::model::server::Server;
use crate::schema::{Inspector, respelling};

pub struct RowChecker<'s> {
    server: &'s Server,
    tools: HashMap<&'s str, &'s Item>,
}

impl<'s> RowChecker<'s> {
    pub fn new(server: &'s Server) -> Self {
        let tools = server.tools().filter(|_| !server.aliases.is_empty());
        Self {
            server,
            tools: tools.map(|tool| (&*tool.id.name, tool)).collect(),
        }
    }

    /// Variants of a server may share a table, so only some rows may be about this one.
    pub fn sound_rows(&self) -> Vec<Alias> {
        self.server
            .aliases
            .iter()
            .filter(|row| self.fault(row).is_none())
            .cloned()
            .collect()
    }

    /// The cause and the way out. `row` is one of the server's own.
    pub fn fault(&self, row: &Alias) -> Option<String> {
        let name = quoted(&row.tool);
        if row.to.is_some() && self.tools.contains_key(row.tool.as_str()) {
            return Some(format!(
                "{name} is still listed, and this row would send its calls to another tool. Stop listing it, or remove the row."
            ));
        }
        let chain = Chain::starting_at(row, &self.server.aliases);
        let Some(target) = self.tools.get(chain.target) else {
            let names: Vec<&str> = self.server.tools().map(|tool| &*tool.id.name).collect();
            let hint = if names.is_empty() {
                String::new()
            } else {
                suggestion(chain.target, names)
            };
            return Some(format!(
                "the row for {name} leads nowhere: {} lists no tool {}. Point `to` at its successor, or remove the row. {hint}",
                self.server.name,
                quoted(chain.target)
            ));
        };
        if !target.definition.has_known_input() {
            return None;
        }
        argument_fault(row, &chain, target).map(|cause| format!("the row for {name} {cause}"))
    }
}

fn argument_fault(row: &Alias, chain: &Chain<'_>, target: &Item) -> Option<String> {
    let schema = target.definition.input();
    let tool = quoted(&target.id.name);
    let is_listed_name = row.tool == *target.id.name;
    for each in &row.arguments {
        let old = quoted(&each.from.join("."));
        let new = chain.new_path(&each.from);
        if !respelling::is_declared(schema, &new) {
            let new = quoted(&new.join("."));
            return Some(format!(
                "leads nowhere: {tool} has no argument {new}. Map {old} to one that it has, or remove that."
            ));
        }
        if is_listed_name && respelling::is_declared(schema, &each.from) {
            return Some(format!(
                "would also move {old} in new calls, since {tool} still has it. Remove it from the tool or from the row."
            ));
        }
    }
    let rest = Chain {
        rows: chain.rows[1..].to_vec(),
        target: chain.target,
    };
    for (key, value) in &row.set {
        let declarations =
            respelling::declarations(schema, &rest.new_path(std::slice::from_ref(key)));
        let mut inspector = Inspector::new(schema);
        if declarations
            .iter()
            .all(|declaration| inspector.rejects(declaration, value))
        {
            let key = quoted(key);
            return Some(format!(
                "leads nowhere: {tool} does not take that value for {key}. Set one that it takes, or remove the row."
            ));
        }
    }
    None
}

/// The way of a call to a tool of the base. The base lists its tools in the spelling that its own
/// rows lead to, so those rows are left out.
pub fn chain_since_base<'t>(tool: &'t Item, tables: BeforeAfter<&'t [Alias]>) -> Chain<'t> {
    let mut chain = Chain::of(&tool.id.name, tables.after);
    let is_at_base = |row: &Alias| tables.before.iter().any(|old| old.does_the_same_as(row));
    chain
        .rows
        .retain(|row| row.tool != *tool.id.name || !is_at_base(row));
    chain
}

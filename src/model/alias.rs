//! A row of `mcp-aliases.json`: an old spelling of calls that the server's hook still answers.

use jiff::civil::Date;
use serde_json::{Map, Value};

use crate::base::document::Place;
use crate::base::key_moves::{self, KeyMove, KeyPath};

pub const DEFAULT_FILE: &str = "mcp-aliases.json";

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub place: Place,
    /// The name that callers send.
    pub tool: String,
    /// `None` where the tool keeps its name.
    pub to: Option<String>,
    pub arguments: Vec<KeyMove>,
    /// Arguments that are added where a call lacks them.
    pub set: Map<String, Value>,
    pub until: Option<Date>,
}

impl Alias {
    pub fn target(&self) -> &str {
        self.to.as_deref().unwrap_or(&self.tool)
    }

    /// Whatever its line and its date.
    pub fn does_the_same_as(&self, other: &Self) -> bool {
        let has_same_moves = self.arguments.len() == other.arguments.len()
            && self
                .arguments
                .iter()
                .all(|each| other.arguments.contains(each));
        self.tool == other.tool && self.to == other.to && self.set == other.set && has_same_moves
    }

    /// Whether a call to its `tool` would go otherwise without it.
    pub fn is_needed_by(&self, arguments: &Value) -> bool {
        self.to.is_some()
            || self
                .arguments
                .iter()
                .any(|each| key_moves::value_at(arguments, &each.from).is_some())
            || self.set.keys().any(|key| arguments.get(key).is_none())
    }

    pub fn apply(&self, arguments: &mut Value) {
        key_moves::apply(arguments, &self.arguments);
        if let Some(members) = arguments.as_object_mut() {
            for (key, value) in &self.set {
                members.entry(key).or_insert(value.clone());
            }
        }
    }

    /// The arguments that [`Alias::apply`] would turn into these.
    pub fn undo(&self, arguments: &mut Value) {
        if let Some(members) = arguments.as_object_mut() {
            members.retain(|key, value| self.set.get(key) != Some(value));
        }
        key_moves::apply(arguments, &key_moves::reversed(&self.arguments));
    }
}

/// The rows that a call goes through: each time the first unused one with the name that it then has.
#[derive(Clone)]
pub struct Chain<'a> {
    pub rows: Vec<&'a Alias>,
    /// The name at its end.
    pub target: &'a str,
}

impl<'a> Chain<'a> {
    pub fn of(tool: &'a str, table: &'a [Alias]) -> Self {
        let mut chain = Self {
            rows: Vec::new(),
            target: tool,
        };
        loop {
            let is_next = |row: &&Alias| {
                row.tool == chain.target && !chain.rows.iter().any(|used| std::ptr::eq(*used, *row))
            };
            let Some(row) = table.iter().find(is_next) else {
                return chain;
            };
            chain.target = row.target();
            chain.rows.push(row);
        }
    }

    /// What is left of it from one of its rows on.
    pub fn starting_at(row: &'a Alias, table: &'a [Alias]) -> Self {
        let mut chain = Self::of(&row.tool, table);
        let position = chain.rows.iter().position(|each| std::ptr::eq(*each, row));
        chain.rows.drain(..position.unwrap_or(0));
        chain
    }

    pub fn applied_to(&self, arguments: &Value) -> Value {
        let mut mapped = arguments.clone();
        for row in &self.rows {
            row.apply(&mut mapped);
        }
        mapped
    }

    pub fn undone_in(&self, arguments: &Value) -> Value {
        let mut old = arguments.clone();
        for row in self.rows.iter().rev() {
            row.undo(&mut old);
        }
        old
    }

    pub fn new_path(&self, old: &[String]) -> KeyPath {
        self.rows.iter().fold(old.to_vec(), |path, row| {
            key_moves::moved_path(&path, &row.arguments)
        })
    }

    pub fn old_path(&self, new: &[String]) -> KeyPath {
        let backwards = self.rows.iter().rev();
        backwards.fold(new.to_vec(), |path, row| {
            key_moves::moved_path(&path, &key_moves::reversed(&row.arguments))
        })
    }

    /// What it adds to a call without arguments.
    pub fn fixed_arguments(&self) -> Value {
        self.applied_to(&Map::new().into())
    }
}

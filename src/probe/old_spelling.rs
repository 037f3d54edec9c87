//! A call as a client with an older list would send it, and the further calls that show whether it arrived.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::request::Request;
use crate::base::json;
use crate::base::key_moves::value_at;
use crate::base::subset::is_subset;
use crate::model::alias::{Alias, Chain};
use crate::model::item::Item;
use crate::schema::referee;

pub struct OldCall<'a> {
    /// The row that it is meant to try, by its position in the table.
    pub position: usize,
    pub row: &'a Alias,
    pub request: Request,
    /// One for each of the row's arguments that it has.
    pub controls: Vec<Control>,
}

/// Most SDKs drop an argument that they do not know, so an equal result alone proves nothing.
pub struct Control {
    /// Of the argument in its row.
    pub position: usize,
    /// The call without that argument. If its outcome is another, the argument shows in the result.
    pub without: Request,
    /// The call with a value that the schema rejects. `None` if the schema takes anything there.
    pub wrong_value: Option<BothSpellings>,
}

pub struct BothSpellings {
    pub old: Request,
    pub new: Request,
}

/// For each tool, the rows that lead to it, each with its position in the table.
pub struct OldSpellings<'a>(HashMap<&'a str, Vec<(usize, Chain<'a>)>>);

impl<'a> OldSpellings<'a> {
    pub fn new(table: &'a [Alias]) -> Self {
        let mut by_target = HashMap::<_, Vec<_>>::default();
        for (position, row) in table.iter().enumerate() {
            let chain = Chain::starting_at(row, table);
            by_target
                .entry(chain.target)
                .or_default()
                .push((position, chain));
        }
        Self(by_target)
    }

    /// One for each row that would lead to this call of `tool`. `written` is the call as its probe has
    /// it, if that is an old spelling.
    pub fn calls(
        &self,
        tool: &Item,
        arguments: &Value,
        written: Option<&Request>,
    ) -> Vec<OldCall<'a>> {
        let mut calls = Vec::new();
        for (position, chain) in self.0.get(&*tool.id.name).into_iter().flatten() {
            let row = chain.rows[0];
            let old = match written {
                Some(written)
                    if written.params["name"] == row.tool
                        && row.is_needed_by(written.arguments()) =>
                {
                    written.arguments().clone()
                }
                _ => chain.undone_in(arguments),
            };
            // With another action, say, the call is none of this row's.
            if row.is_needed_by(&old)
                && json::equal(&chain.applied_to(&old), arguments)
                && is_subset(&chain.fixed_arguments(), arguments)
            {
                calls.push(OldCall {
                    position: *position,
                    row,
                    controls: controls(chain, &old, tool),
                    request: both_spellings(chain, old, tool).old,
                });
            }
        }
        calls
    }
}

fn both_spellings(chain: &Chain<'_>, old_arguments: Value, tool: &Item) -> BothSpellings {
    let new = Request::of_tool(
        chain.target,
        chain.applied_to(&old_arguments),
        Some(tool.definition.input()),
    );
    let mut old = Request::of_tool(&chain.rows[0].tool, old_arguments, None);
    old.mirrored.clone_from(&new.mirrored);
    BothSpellings { old, new }
}

fn controls(chain: &Chain<'_>, old_arguments: &Value, tool: &Item) -> Vec<Control> {
    let validator = referee::validator(tool.definition.input()).ok();
    let mut controls = Vec::new();
    for (position, moved) in chain.rows[0].arguments.iter().enumerate() {
        let (Some((key, holder)), Some(_)) = (
            moved.from.split_last(),
            value_at(old_arguments, &moved.from),
        ) else {
            continue;
        };
        let with = |value: Option<Value>| {
            let mut arguments = old_arguments.clone();
            if let Some(Value::Object(members)) = arguments.pointer_mut(&json::pointer(holder)) {
                match value {
                    Some(value) => members.insert(key.clone(), value),
                    None => members.shift_remove(key),
                };
            }
            both_spellings(chain, arguments, tool)
        };
        // No SDK makes a text or a number of these.
        let mut wrong_values = [json!({}), json!([[]])]
            .into_iter()
            .map(|value| with(Some(value)));
        let is_rejected = |call: &BothSpellings| {
            validator
                .as_ref()
                .is_some_and(|validator| !validator.is_valid(call.new.arguments()))
        };
        controls.push(Control {
            position,
            without: with(None).new,
            wrong_value: wrong_values.find(is_rejected),
        });
    }
    controls
}

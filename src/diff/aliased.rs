//! Compares a tool of the base with the one that an alias sends its calls to. The old schema is
//! rewritten into the new spelling, compared as usual, and each change is put back into the old.

use serde_json::Value;

use super::change::{Change, Edit};
use crate::base::before_after::BeforeAfter;
use crate::base::key_moves::KeyPath;
use crate::model::alias::{Alias, Chain};
use crate::model::item::Item;
use crate::schema::{Doubt, Effect, Flow, Proof, Step, referee, respelling};

pub struct AliasedTool<'s> {
    pub old: &'s Item,
    pub target: &'s Item,
    /// The rows on its way, each with only the arguments that this tool has.
    rows: Vec<Alias>,
    /// The old tool under the target's name, with its input in the new spelling.
    pub respelled: Item,
    doubt: Option<Doubt>,
}

impl<'s> AliasedTool<'s> {
    pub fn new(old: &'s Item, target: &'s Item, rows: &[&Alias]) -> Self {
        let mut aliased = Self {
            old,
            target,
            rows: Vec::new(),
            respelled: old.clone(),
            doubt: None,
        };
        aliased.respelled.id = target.id.clone();
        aliased.respelled.definition_mut().0["name"] = (*target.id.name).into();
        if !old.definition.has_known_input() {
            return aliased;
        }
        let input = aliased.respell(rows).unwrap_or_else(|doubt| {
            aliased.doubt = Some(doubt);
            target.definition.input().clone()
        });
        aliased.respelled.definition_mut().0["inputSchema"] = input;
        aliased
    }

    fn respell(&mut self, rows: &[&Alias]) -> Result<Value, Doubt> {
        let mut schema = self.old.definition.input().clone();
        for row in rows {
            let mut own = Alias::clone(row);
            own.arguments
                .retain(|each| respelling::is_declared(&schema, &each.from));
            // Between two tools, one name for the caller's value and for the fixed one means two things.
            let is_taken = |key: &String| {
                let path = std::slice::from_ref(key);
                respelling::is_declared(&schema, path)
                    && own.arguments.iter().all(|each| each.from != path)
            };
            if own.to.is_some() && own.set.keys().any(is_taken) {
                return Err(Doubt::Unmappable);
            }
            schema = respelling::respelled(&schema, &own.arguments, &own.set)?;
            self.rows.push(own);
        }
        Ok(schema)
    }

    fn chain(&self) -> Chain<'_> {
        Chain {
            rows: self.rows.iter().collect(),
            target: &self.target.id.name,
        }
    }

    /// `changes` lead from the respelled tool to the target. Unless the target only continues this
    /// tool, what it has more is no change of this one.
    pub fn in_old_spelling(&self, mut changes: Vec<Change>, is_continuation: bool) -> Vec<Change> {
        let chain = self.chain();
        let fixed = chain.fixed_arguments();
        let is_about_fixed = |change: &Change| {
            change.flow() == Some(Flow::Input)
                && Step::names(change.route())
                    .next()
                    .is_some_and(|key| fixed.get(key).is_some())
        };
        changes.retain(|change| {
            change.is_breaking()
                || change.is_caution()
                || (is_continuation && !is_about_fixed(change))
        });
        for change in &mut changes {
            change.item = self.old.id.clone();
            if let Edit::Schema(Flow::Input, difference) = &mut change.edit {
                difference.route = old_route(&difference.route, &chain);
                difference.new_route = old_route(&difference.new_route, &chain);
                change.effect = self.with_old_witness(change.effect.clone(), &chain);
            }
        }
        if let Some(doubt) = &self.doubt {
            let edit = Edit::Opaque {
                key: "inputSchema".into(),
            };
            let effect = Effect::Breaking(Proof::Unproven(doubt.clone()));
            changes.push(Change::between(
                BeforeAfter::new(self.old, self.target),
                "/inputSchema",
                edit,
                effect,
            ));
        }
        changes
    }

    fn with_old_witness(&self, effect: Effect, chain: &Chain<'_>) -> Effect {
        match effect {
            Effect::Breaking(Proof::Witness(call)) => {
                let old_call = chain.undone_in(&call);
                Effect::Breaking(
                    match [old_call, call]
                        .into_iter()
                        .find(|call| self.is_witness(call, chain))
                    {
                        Some(confirmed) => Proof::Witness(confirmed),
                        None => Proof::Unproven(Doubt::Unconfirmed),
                    },
                )
            }
            Effect::Caution(Some(call)) => Effect::Caution(Some(chain.undone_in(&call))),
            other => other,
        }
    }

    /// By the untouched schemas: the old one accepts it, and the new one rejects what the hook makes of it.
    fn is_witness(&self, call: &Value, chain: &Chain<'_>) -> bool {
        let accepts = |tool: &Item, call: &Value| {
            referee::validator(tool.definition.input())
                .ok()
                .map(|validator| validator.is_valid(call))
        };
        accepts(self.old, call) == Some(true)
            && accepts(self.target, &chain.applied_to(call)) == Some(false)
    }
}

fn old_route(route: &[Step], chain: &Chain<'_>) -> Vec<Step> {
    let length = route
        .iter()
        .take_while(|step| matches!(step, Step::Property(_)))
        .count();
    let keys: KeyPath = Step::names(&route[..length]).map(str::to_owned).collect();
    chain
        .old_path(&keys)
        .into_iter()
        .map(Step::Property)
        .chain(route[length..].iter().cloned())
        .collect()
}

//! Validates recorded calls against both sides, and counts those that each break would fail.

use std::cell::OnceCell;

use foldhash::HashMap;
use jsonschema::Validator;

use super::rejections::may_fail_call;
use super::validators::Validators;
use crate::base::before_after::BeforeAfter;
use crate::base::document::Place;
use crate::base::json;
use crate::diff::alias_rows::chain_since_base;
use crate::diff::{Change, Edit, is_first_schema};
use crate::gate::facts::entry::{Affected, Entry};
use crate::gate::facts::inputs::RecordedCall;
use crate::gate::facts::pair::Pair;
use crate::model::alias::{Alias, Chain};
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{Effect, Flow, Proof, referee};

impl Affected {
    pub fn hit(&mut self, call: &RecordedCall<'_>) {
        self.count += 1;
        self.first
            .get_or_insert_with(|| Place::new(call.file, call.line));
    }
}

/// What became of one call on one server. Ordered, so that the worst of several servers counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallFate {
    NoSuchTool,
    Unharmed,
    Hit,
}

/// The calls of one server's tools.
pub struct Tally<'s> {
    tools: HashMap<&'s str, ToolTally<'s>>,
    /// The rows of the base, through which older calls reach its tools.
    aliases: &'s [Alias],
    broken_aliases: Vec<CountedBreak>,
}

struct ToolTally<'s> {
    before: &'s Item,
    /// `None` if the tool is gone, or takes the same input as before.
    with_other_input: Option<&'s Item>,
    /// The rows of the head that its calls go through.
    chain: Chain<'s>,
    validators: OnceCell<Validators>,
    through_chain: OnceCell<Option<BeforeAfter<Validator>>>,
    calls: usize,
    breaks: Vec<CountedBreak>,
    /// The calls that the head rejects for a reason that no break gives.
    unexplained: Affected,
}

struct CountedBreak {
    /// Its position among the server's entries.
    position: usize,
    affected: Affected,
}

impl<'s> Tally<'s> {
    pub fn new(servers: BeforeAfter<&'s Server>, entries: &[Entry]) -> Self {
        let mut new_names = HashMap::default();
        for Entry { change, .. } in entries {
            if let Edit::Renamed { to } = &change.edit {
                new_names.insert(&change.item, to.as_str());
            }
        }
        let at_head: HashMap<&str, &Item> = servers
            .after
            .tools()
            .map(|tool| (&*tool.id.name, tool))
            .collect();
        let mut tools = HashMap::default();
        for before in servers.before.tools() {
            let chain = chain_since_base(before, servers.map(|server| server.aliases.as_slice()));
            let name_at_head = new_names.get(&before.id).copied().unwrap_or(chain.target);
            let after = at_head.get(name_at_head).copied();
            let tally = ToolTally {
                before,
                with_other_input: after.filter(|after| {
                    after.definition.input() != before.definition.input()
                        && !is_first_schema(BeforeAfter::new(before, after))
                }),
                chain,
                validators: OnceCell::new(),
                through_chain: OnceCell::new(),
                calls: 0,
                breaks: Vec::new(),
                unexplained: Affected::default(),
            };
            tools.insert(&*before.id.name, tally);
        }
        let mut broken_aliases = Vec::new();
        for (position, Entry { change, .. }) in entries.iter().enumerate() {
            let counted = CountedBreak {
                position,
                affected: Affected::default(),
            };
            if matches!(change.edit, Edit::AliasRemoved { .. }) {
                broken_aliases.push(counted);
            } else if change.is_breaking()
                && !matches!(change.edit, Edit::Aliased { .. } | Edit::CheckDropped(_))
                && change.item.kind == Kind::Tool
                && let Some(tool) = tools.get_mut(&*change.item.name)
            {
                tool.breaks.push(counted);
            }
        }
        Self {
            tools,
            aliases: &servers.before.aliases,
            broken_aliases,
        }
    }

    pub fn tool_name<'c>(&self, call: &RecordedCall<'c>) -> &'c str {
        match split_client_prefix(call.tool) {
            Some((_, tool)) if !self.tools.contains_key(call.tool) => tool,
            _ => call.tool,
        }
    }

    /// How many of a call's keys its tool does not declare. `None` if it is no call to this server.
    pub fn misfit(&self, call: &RecordedCall<'_>, server_name: Option<&str>) -> Option<usize> {
        let name = self.tool_name(call);
        if name != call.tool
            && let (Some((called, _)), Some(own)) = (split_client_prefix(call.tool), server_name)
            && !called.contains(own)
        {
            return None;
        }
        let declared = &self
            .tools
            .get(Chain::of(name, self.aliases).target)?
            .before
            .definition
            .input()["properties"];
        Some(
            json::members(call.arguments)
                .filter(|(key, _)| declared.get(key).is_none())
                .count(),
        )
    }

    /// `entries` are those that the tally was made with.
    pub fn add(&mut self, call: &RecordedCall<'_>, entries: &[Entry]) -> CallFate {
        let chain = Chain::of(self.tool_name(call), self.aliases);
        let mut fate = CallFate::Unharmed;
        for counted in &mut self.broken_aliases {
            if let Edit::AliasRemoved { alias, .. } = &entries[counted.position].change.edit
                && chain.rows.iter().any(|row| row.does_the_same_as(alias))
            {
                counted.affected.of += 1;
                if alias.is_needed_by(call.arguments) {
                    counted.affected.hit(call);
                    fate = CallFate::Hit;
                }
            }
        }
        let Some(tool) = self.tools.get_mut(chain.target) else {
            return CallFate::NoSuchTool;
        };
        if chain.rows.is_empty() {
            return tool.add(call, entries);
        }
        let arguments = &chain.applied_to(call.arguments);
        fate.max(tool.add(&RecordedCall { arguments, ..*call }, entries))
    }

    /// Gives each break its count, and adds one for each tool with calls that nothing explains.
    pub fn finish(self, entries: &mut Vec<Entry>, pair: &Pair) {
        for CountedBreak { position, affected } in self.broken_aliases {
            entries[position].affected = Some(affected);
        }
        let mut tools: Vec<ToolTally<'_>> = self.tools.into_values().collect();
        tools.sort_by_key(|tool| &tool.before.id);
        for tool in tools {
            for CountedBreak { position, affected } in tool.breaks {
                entries[position].affected = Some(Affected {
                    of: tool.calls,
                    ..affected
                });
            }
            if let (Some(first), Some(after)) = (&tool.unexplained.first, tool.with_other_input) {
                let tools = BeforeAfter::new(tool.before, after);
                let edit = Edit::RejectedCall(first.clone());
                let change =
                    Change::between(tools, "/inputSchema", edit, Effect::Breaking(Proof::Rule));
                let affected = Some(Affected {
                    of: tool.calls,
                    ..tool.unexplained
                });
                entries.push(Entry {
                    affected,
                    ..Entry::new(change, pair)
                });
            }
        }
    }
}

/// Claude Code logs `search` as `mcp__SERVER__search`. Returns the server and the tool.
pub fn split_client_prefix(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}

impl ToolTally<'_> {
    /// The breaks are in the old spelling and the head's errors in the new, so a rejected call counts
    /// for each break of an argument that it has.
    fn add_through_aliases(&mut self, call: &RecordedCall<'_>, entries: &[Entry]) -> CallFate {
        let validators = self.through_chain.get_or_init(|| {
            let tools = BeforeAfter::new(self.before, self.with_other_input.unwrap_or(self.before));
            tools
                .try_map(|tool| referee::validator(tool.definition.input()))
                .ok()
        });
        let mut is_rejected = false;
        if let Some(BeforeAfter { before, after }) = validators {
            if !before.is_valid(call.arguments) {
                return CallFate::Unharmed;
            }
            is_rejected = self.with_other_input.is_some()
                && !after.is_valid(&self.chain.applied_to(call.arguments));
        }
        let mut fate = CallFate::Unharmed;
        for counted in &mut self.breaks {
            let change = &entries[counted.position].change;
            let is_hit = match &change.edit {
                Edit::Schema(Flow::Input, difference) => {
                    (is_rejected || change.is_departure())
                        && may_fail_call(difference, call.arguments)
                }
                _ => true,
            };
            if is_hit {
                counted.affected.hit(call);
                fate = CallFate::Hit;
            }
        }
        if is_rejected && fate == CallFate::Unharmed {
            self.unexplained.hit(call);
            fate = CallFate::Hit;
        }
        fate
    }

    fn add(&mut self, call: &RecordedCall<'_>, entries: &[Entry]) -> CallFate {
        self.calls += 1;
        if self.breaks.is_empty() && self.with_other_input.is_none() {
            return CallFate::Unharmed;
        }
        if !self.chain.rows.is_empty() {
            return self.add_through_aliases(call, entries);
        }
        let old_schema = self.before.definition.input();
        let new_schema = self.with_other_input.map(|tool| tool.definition.input());
        let validators = self
            .validators
            .get_or_init(|| Validators::new(old_schema, new_schema));
        let Some(outcome) = validators.outcome(call.arguments, old_schema) else {
            return CallFate::Unharmed;
        };

        let mut fate = CallFate::Unharmed;
        let mut is_explained = false;
        for counted in &mut self.breaks {
            // A break of the tool as a whole, or of its result, reaches every call.
            if let Edit::Schema(Flow::Input, difference) = &entries[counted.position].change.edit {
                if !outcome.is_failed_by(difference, call.arguments) {
                    continue;
                }
                is_explained = true;
            }
            counted.affected.hit(call);
            fate = CallFate::Hit;
        }
        if outcome.is_newly_invalid && !is_explained {
            self.unexplained.hit(call);
            fate = CallFate::Hit;
        }
        fate
    }
}

//! Validates recorded calls against both sides, and counts those that each break would fail.

use std::cell::OnceCell;

use foldhash::HashMap;
use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::entry::{Affected, Entry};
use super::inputs::RecordedCall;
use super::rejections::{self, Rejection};
use crate::base::before_after::BeforeAfter;
use crate::base::document::Place;
use crate::diff::{Change, Edit};
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{Effect, Flow, Proof, referee};

impl Affected {
    fn hit(&mut self, call: &RecordedCall<'_>) {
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
}

struct ToolTally<'s> {
    before: &'s Item,
    /// `None` if the tool is gone, or takes the same input as before.
    with_other_input: Option<&'s Item>,
    validators: OnceCell<BeforeAfter<Option<Validator>>>,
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
            let name_at_head = new_names
                .get(&before.id)
                .copied()
                .unwrap_or(&before.id.name);
            let after = at_head.get(name_at_head).copied();
            let tally = ToolTally {
                before,
                with_other_input: after
                    .filter(|after| after.definition.input() != before.definition.input()),
                validators: OnceCell::new(),
                calls: 0,
                breaks: Vec::new(),
                unexplained: Affected::default(),
            };
            tools.insert(&*before.id.name, tally);
        }
        for (position, Entry { change, .. }) in entries.iter().enumerate() {
            if change.is_breaking()
                && change.item.kind == Kind::Tool
                && let Some(tool) = tools.get_mut(&*change.item.name)
            {
                tool.breaks.push(CountedBreak {
                    position,
                    affected: Affected::default(),
                });
            }
        }
        Self { tools }
    }

    /// `entries` are those that the tally was made with.
    pub fn add(&mut self, call: &RecordedCall<'_>, entries: &[Entry]) -> CallFate {
        let name = if self.tools.contains_key(call.tool) {
            call.tool
        } else {
            without_client_prefix(call.tool)
        };
        match self.tools.get_mut(name) {
            Some(tool) => tool.add(call, entries),
            None => CallFate::NoSuchTool,
        }
    }

    /// Gives each break its count, and adds one for each tool with calls that nothing explains.
    pub fn finish(self, entries: &mut Vec<Entry>, snapshot: &str) {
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
                    ..Entry::new(change, snapshot)
                });
            }
        }
    }
}

/// Claude Code logs `search` as `mcp__SERVER__search`.
fn without_client_prefix(name: &str) -> &str {
    let after_server = name
        .strip_prefix("mcp__")
        .and_then(|rest| rest.split_once("__"));
    after_server.map_or(name, |(_, tool)| tool)
}

impl ToolTally<'_> {
    fn add(&mut self, call: &RecordedCall<'_>, entries: &[Entry]) -> CallFate {
        self.calls += 1;
        if self.breaks.is_empty() && self.with_other_input.is_none() {
            return CallFate::Unharmed;
        }
        let old_schema = self.before.definition.input();
        let validators = self.validators.get_or_init(|| {
            let after = self
                .with_other_input
                .and_then(|tool| referee::asserting_formats(tool.definition.input()).ok());
            BeforeAfter::new(referee::validator(old_schema).ok(), after)
        });
        let was_valid = validators
            .before
            .as_ref()
            .is_some_and(|old| old.is_valid(call.arguments));
        // A call that already failed is hit by nothing.
        if let Some(old) = &validators.before
            && !was_valid
            && !lacks_only_defaults(old, old_schema, call.arguments)
        {
            return CallFate::Unharmed;
        }
        let rejections = match &validators.after {
            Some(new) => rejections::rejections(new, call.arguments),
            None => Vec::new(),
        };

        let mut fate = CallFate::Unharmed;
        let mut is_explained = false;
        for counted in &mut self.breaks {
            // A break of the tool as a whole, or of its result, reaches every call.
            if let Edit::Schema(Flow::Input, difference) = &entries[counted.position].change.edit {
                if !rejections::fails_call(difference, call.arguments, &rejections) {
                    continue;
                }
                is_explained = true;
            }
            counted.affected.hit(call);
            fate = CallFate::Hit;
        }
        if was_valid && !is_explained && rejections.iter().any(Rejection::is_conclusive) {
            self.unexplained.hit(call);
            fate = CallFate::Hit;
        }
        fate
    }
}

/// Whether a call only leaves out required arguments that the server fills in with a default.
fn lacks_only_defaults(validator: &Validator, schema: &Value, arguments: &Value) -> bool {
    validator
        .iter_errors(arguments)
        .all(|error| match error.kind() {
            ValidationErrorKind::Required {
                property: Value::String(key),
            } => schema["properties"][key].get("default").is_some(),
            _ => false,
        })
}

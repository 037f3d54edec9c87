//! The calls that a tool gets.

use indexmap::IndexSet;
use serde_json::Value;

use crate::base::json;
use crate::model::alias::Chain;
use crate::model::item::Item;
use crate::model::probe::Probe;
use crate::schema::generate::{Arguments, Generator, Mark, ValueSource};
use crate::traffic::ReplyKind;

const MAX_OPTIONAL_CALLS: usize = 60;
const MAX_CHOICES: usize = 12;
const MIN_MARK_BYTES: usize = 6;

#[derive(Clone)]
pub struct PlannedCall {
    pub tool: String,
    pub arguments: Arguments,
    pub aim: Aim,
    pub reply: ReplyKind,
}

/// What a call is meant to try.
#[derive(Clone, PartialEq)]
pub enum Aim {
    Required,
    /// By the names that lead to it.
    Optional(Vec<String>),
    /// Another value of a required argument.
    Choice(Vec<String>),
    /// A call of the probes file.
    Probe,
    Refusal,
}

impl Aim {
    /// The path of the argument under test.
    pub fn argument(&self) -> Option<&[String]> {
        match self {
            Self::Optional(path) | Self::Choice(path) => Some(path),
            Self::Required | Self::Probe | Self::Refusal => None,
        }
    }

    /// Whether its call differs from that of `other` only in the argument under test.
    pub fn adds_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Optional(_) | Self::Choice(_), Self::Required) => true,
            (Self::Optional(inner), Self::Optional(outer)) => {
                inner.starts_with(outer) && inner != outer
            }
            _ => false,
        }
    }
}

pub struct ToolPlanner<'t> {
    tool: &'t Item,
    generator: Generator<'t>,
}

impl<'t> ToolPlanner<'t> {
    pub fn new(tool: &'t Item) -> Self {
        Self {
            tool,
            generator: Generator::new(tool.definition.input()),
        }
    }

    fn call(&self, arguments: Arguments, aim: Aim, reply: ReplyKind) -> PlannedCall {
        PlannedCall {
            tool: self.tool.id.name.to_string(),
            arguments,
            aim,
            reply,
        }
    }

    pub fn required(&self, source: ValueSource) -> Option<PlannedCall> {
        Some(self.call(
            self.generator.required(source)?,
            Aim::Required,
            ReplyKind::default(),
        ))
    }

    /// Each optional argument alone, since a server may rightly drop one beside another. A flag or an
    /// enum gets two values, since either may be the handler's own default.
    pub fn optional(&self, source: ValueSource, reply: ReplyKind) -> Vec<PlannedCall> {
        let mut calls = Vec::new();
        for path in self.generator.optional_paths(MAX_OPTIONAL_CALLS) {
            let Some(first) = self.generator.with(&path, source) else {
                continue;
            };
            let second = self.generator.others(&first, &path).pop();
            for arguments in [first].into_iter().chain(second) {
                calls.push(self.call(arguments, Aim::Optional(path.clone()), reply));
            }
        }
        calls
    }

    /// `first` is the call with the required arguments. An enum among them often chooses what a tool does.
    pub fn choices(&self, first: &PlannedCall) -> Vec<PlannedCall> {
        let leaves = json::leaves(&first.arguments.value);
        let paths =
            IndexSet::<Vec<String>>::from_iter(leaves.iter().map(|(pointer, _)| names_in(pointer)));
        let mut ranked = Vec::new();
        for path in paths {
            for (rank, arguments) in self
                .generator
                .others(&first.arguments, &path)
                .into_iter()
                .enumerate()
            {
                ranked.push((
                    rank,
                    self.call(arguments, Aim::Choice(path.clone()), first.reply),
                ));
            }
        }
        // One long enum must not use up the calls of the other arguments.
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked
            .into_iter()
            .take(MAX_CHOICES)
            .map(|(_, call)| call)
            .collect()
    }

    /// Those that need no value from another call.
    pub fn probed(&self, probes: &[Probe], reply: ReplyKind) -> Vec<PlannedCall> {
        let mut calls = Vec::new();
        for probe in probes {
            let value = &probe.call.arguments;
            if probe.call.item == self.tool.id
                && probe.needs.is_empty()
                && self.generator.accepts(value)
            {
                calls.push(self.call(
                    Arguments {
                        value: value.clone(),
                        marks: self.marks_in(value),
                    },
                    Aim::Probe,
                    reply,
                ));
            }
        }
        calls
    }

    /// A value of an enum is often translated, so it is none.
    fn marks_in(&self, arguments: &Value) -> Vec<Mark> {
        let schema = self.tool.definition.input().to_string();
        let mut marks = Vec::new();
        for (pointer, leaf) in json::leaves(arguments) {
            if let Some(text) = leaf.as_str()
                && text.len() >= MIN_MARK_BYTES
                && !schema.contains(&leaf.to_string())
            {
                marks.push(Mark {
                    path: names_in(&pointer),
                    text: text.to_owned(),
                });
            }
        }
        marks
    }

    pub fn declares(&self, path: &[String]) -> bool {
        self.generator.declares(path)
    }

    /// Whether this tool of the head takes a call of the base, once the aliases have respelled it.
    /// If not, that is a change of its schema, which `check` reports.
    pub fn takes(
        &self,
        call: &PlannedCall,
        aliases: &Chain<'_>,
        at_base: &ToolPlanner<'_>,
    ) -> bool {
        let is_kept =
            |path: &[String]| self.declares(&aliases.new_path(path)) || !at_base.declares(path);
        let keeps_each_leaf =
            json::leaves(&call.arguments.value)
                .into_iter()
                .all(|(pointer, _)| {
                    let path = names_in(&pointer);
                    (1..=path.len()).all(|length| is_kept(&path[..length]))
                });
        keeps_each_leaf
            && self
                .generator
                .accepts(&aliases.applied_to(&call.arguments.value))
    }
}

/// Without the positions in lists.
fn names_in(pointer: &str) -> Vec<String> {
    json::segments(pointer)
        .filter(|step| step.parse::<usize>().is_err())
        .collect()
}

impl PlannedCall {
    pub fn refused(&self) -> Self {
        Self {
            aim: Aim::Refusal,
            reply: ReplyKind::Refusal,
            ..self.clone()
        }
    }

    pub fn optional_name(&self) -> Option<String> {
        match &self.aim {
            Aim::Optional(path) => Some(path.join(".")),
            _ => None,
        }
    }

    /// With `{NAME}` for each made-up text of this call.
    pub fn named_in(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for Mark {
            path,
            text: made_up,
        } in &self.arguments.marks
        {
            if made_up.len() >= MIN_MARK_BYTES {
                text = text.replace(
                    made_up,
                    &format!("{{{}}}", path.last().map_or("", String::as_str)),
                );
            }
        }
        text
    }

    pub fn shown_arguments(&self) -> Value {
        let named = self.named_in(&self.arguments.value.to_string());
        named
            .parse()
            .unwrap_or_else(|_| self.arguments.value.clone())
    }
}

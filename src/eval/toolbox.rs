//! The tools under test, and whether calls to them meet a case's expectations.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::case::{Case, Expected};
use super::providers::ToolCall;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::sentence::{Sentence, named, named_list, sentence, shown};
use crate::base::subset::is_subset;
use crate::base::text::{clip, quoted};
use crate::model::definition::{Audience, Definition};
use crate::model::server::Server;
use crate::schema::{self, referee};
use indexmap::IndexSet;
use jsonschema::error::ValidationErrorKind;

/// With one of these, a tool may take arguments that its `properties` do not list.
const OPENING_KEYWORDS: [&str; 5] = [
    "additionalProperties",
    "patternProperties",
    "allOf",
    "anyOf",
    "oneOf",
];

pub struct Toolbox {
    pub tools: Vec<Definition>,
    pub instructions: Vec<String>,
    validators: HashMap<String, jsonschema::Validator>,
    /// Also the tools that a model is not offered.
    listed: HashSet<String>,
}

impl Toolbox {
    /// A model sees all its servers' tools at once. Of two with one name, the first counts.
    /// Hosts do not offer it those that only an app may call.
    pub fn of<'s>(snapshots: impl IntoIterator<Item = &'s Server>) -> Result<Self> {
        let mut toolbox = Self {
            tools: Vec::new(),
            instructions: Vec::new(),
            validators: HashMap::default(),
            listed: HashSet::default(),
        };
        for snapshot in snapshots {
            toolbox
                .listed
                .extend(snapshot.tools().map(|tool| tool.id.name.to_string()));
            let instructions = snapshot.instructions().trim().to_owned();
            if !instructions.is_empty() && !toolbox.instructions.contains(&instructions) {
                toolbox.instructions.push(instructions);
            }
            for tool in snapshot
                .tools()
                .map(|it| &*it.definition)
                .filter(|it| it.is_visible_to(Audience::Model))
            {
                let validator = referee::validator(tool.input()).map_err(|cause| {
                    let cause = format!(
                        "calls to {} cannot be validated: {cause}. Run `mcp-evolution lint`.",
                        quoted(tool.name())
                    );
                    Error::malformed(&snapshot.name, None, cause)
                })?;
                if !toolbox.has(tool.name()) {
                    toolbox.validators.insert(tool.name().to_owned(), validator);
                    toolbox.tools.push(tool.clone());
                }
            }
        }
        Ok(toolbox)
    }

    pub fn has(&self, name: &str) -> bool {
        self.validators.contains_key(name)
    }

    /// The expected tool that makes a case impossible to pass.
    pub fn lacks<'c>(&self, case: &'c Case) -> Option<&'c String> {
        case.expectations()
            .find(|it| !it.tools.iter().any(|name| self.has(name)) && !it.tools.is_empty())?
            .tools
            .first()
    }

    /// A tool that a case forbids, and that no version of the server has. It is likely misspelt,
    /// and then the case could never fail.
    pub fn unknown_forbidden<'c>(
        &self,
        case: &'c Case,
        other_version: Option<&Self>,
    ) -> Option<&'c String> {
        let is_known = |name: &String| {
            name == "*"
                || [Some(self), other_version]
                    .into_iter()
                    .flatten()
                    .any(|version| version.listed.contains(name))
        };
        case.expectations()
            .flat_map(|expected| &expected.not_tools)
            .find(|name| !is_known(name))
    }

    fn tool(&self, name: &str) -> Option<&Definition> {
        self.tools.iter().find(|tool| tool.name() == name)
    }

    /// A result that fits the tool's output schema.
    pub fn plausible_result(&self, name: &str) -> Option<Value> {
        let schema = self.tool(name)?.output()?;
        parallel::deep(|| schema::full_example(schema)).ok()?
    }

    /// Why no call to an expected tool can have a case's `expected_params`.
    pub fn stale_params(&self, case: &Case) -> Option<Sentence> {
        case.expectations().find_map(|expected| {
            let mut params = expected.params.as_ref()?.as_object()?.clone();
            params.retain(|_, value| !value.is_null());
            let params = Value::from(params);
            let tools = expected.tools.iter().filter_map(|name| self.tool(name));
            let faults: Option<Vec<_>> = tools.map(|tool| self.misfit(tool, &params)).collect();
            faults?.into_iter().next()
        })
    }

    /// Why no call to `tool` can have `params` among its arguments.
    fn misfit(&self, tool: &Definition, params: &Value) -> Option<Sentence> {
        let schema = tool.input();
        let opens = |key: &&str| schema.get(key).is_some_and(|it| *it != false);
        if schema["properties"].is_object() && !OPENING_KEYWORDS.iter().any(opens) {
            let mut keys = params.as_object()?.keys();
            if let Some(key) = keys.find(|key| schema["properties"].get(key).is_none()) {
                let tool = named(tool.name());
                return Some(sentence![tool, " has no argument ", named(key)]);
            }
        }
        let mut errors = self.validators.get(tool.name())?.iter_errors(params);
        let error = errors.find(|error| !is_about_absence(error))?;
        Some(clip(&error.to_string(), 120).into_owned().into())
    }

    /// Why a server would refuse the call.
    pub fn fault(&self, call: &ToolCall) -> Option<Sentence> {
        let name = named(&call.name);
        let Some(validator) = self.validators.get(&call.name) else {
            return Some(sentence!["called ", name, ", which does not exist"]);
        };
        if !call.arguments.is_object() {
            return Some(sentence![
                "the arguments for ",
                name,
                " are malformed: not a JSON object"
            ]);
        }
        let error = validator.validate(&call.arguments).err()?.to_string();
        Some(sentence![
            "the arguments for ",
            name,
            " fail its schema: ",
            &*clip(&error, 200)
        ])
    }

    /// The first expectation that is not met.
    pub fn miss(&self, expected: &Expected, calls: &[ToolCall]) -> Option<Miss> {
        let is_wanted =
            |call: &&ToolCall| expected.tools.is_empty() || expected.tools.contains(&call.name);
        let candidates: Vec<_> = calls.iter().filter(is_wanted).collect();
        let forbidden = calls.iter().find(|call| expected.forbids(&call.name));
        let must_not =
            |call: &ToolCall| sentence!["called ", named(&call.name), ", which it must not"];
        if candidates.is_empty()
            && let Some(wanted) = expected.tools.first()
        {
            let (reason, called) = match forbidden {
                // Of a single call, "instead of" says more than that it was forbidden.
                Some(call) if calls.len() != 1 => (must_not(call), Some(call)),
                _ => (called_instead(calls, &expected.tools), calls.first()),
            };
            let confusion = Some((wanted.clone(), called.map(|call| call.name.clone())));
            return Some(Miss { reason, confusion });
        }
        if let Some(call) = forbidden {
            return Some(Miss::new(must_not(call)));
        }
        if !expected.is_empty()
            && let Some(fault) = calls.iter().find_map(|call| self.fault(call))
        {
            return Some(Miss::new(fault));
        }
        if let Some(params) = &expected.params
            && !candidates.iter().any(|it| is_subset(params, &it.arguments))
        {
            let reason = sentence!["the arguments do not match ", shown(params, 200)];
            return Some(Miss::new(reason));
        }
        None
    }
}

fn called_instead(calls: &[ToolCall], wanted: &[String]) -> Sentence {
    let names: IndexSet<&str> = calls.iter().map(|call| &*call.name).collect();
    let called = if names.is_empty() {
        "no tool".into()
    } else {
        named_list(names, 3)
    };
    let mut reason = sentence!["called ", called, " instead of ", named(&wanted[0])];
    for other in &wanted[1..] {
        reason.push(sentence![" or ", named(other)]);
    }
    reason
}

/// Expected arguments are only a part of a call, so what they lack is no fault.
fn is_about_absence(error: &jsonschema::ValidationError<'_>) -> bool {
    use ValidationErrorKind::*;
    match error.kind() {
        Required { .. }
        | MinItems { .. }
        | MinProperties { .. }
        | Contains
        | MinContains { .. }
        | OneOfMultipleValid { .. } => true,
        AnyOf { context } | OneOfNotValid { context } => context
            .iter()
            .any(|branch| branch.iter().all(is_about_absence)),
        _ => error.instance().is_null(),
    }
}

pub struct Miss {
    pub reason: Sentence,
    /// The tool that was expected, and the one that was called.
    pub confusion: Option<(String, Option<String>)>,
}

impl Miss {
    pub fn new(reason: Sentence) -> Self {
        let confusion = None;
        Self { reason, confusion }
    }
}

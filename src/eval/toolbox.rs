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
            toolbox.instructions.extend(
                Some(instructions)
                    .filter(|it| !it.is_empty() && !toolbox.instructions.contains(it)),
            );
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
            let faults = expected
                .tools
                .iter()
                .filter_map(|name| Some((self.tool(name)?, self.validators.get(name)?)));
            let faults = faults.map(|(tool, validator)| {
                let schema = tool.input();
                let is_open = !schema["properties"].is_object()
                    || [
                        "additionalProperties",
                        "patternProperties",
                        "allOf",
                        "anyOf",
                        "oneOf",
                    ]
                    .iter()
                    .any(|key| schema.get(key).is_some_and(|it| *it != false));
                let unknown = params
                    .as_object()?
                    .keys()
                    .find(|key| !is_open && schema["properties"].get(key).is_none());
                let rejected = || {
                    validator
                        .iter_errors(&params)
                        .find(|error| !is_about_absence(error))
                        .map(|error| clip(&error.to_string(), 120).into_owned().into())
                };
                unknown
                    .map(|key| sentence![named(tool.name()), " has no argument ", named(key)])
                    .or_else(rejected)
            });
            faults.collect::<Option<Vec<_>>>()?.into_iter().next()
        })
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

    /// The first expectation that is not met. `decisive` are the calls that must hold the expected one.
    pub fn miss(
        &self,
        expected: &Expected,
        decisive: &[ToolCall],
        all: &[ToolCall],
    ) -> Option<Miss> {
        let miss = |reason: Sentence| {
            Some(Miss {
                reason,
                confusion: None,
            })
        };
        let is_forbidden = |call: &&ToolCall| expected.forbids(&call.name);
        let candidates = || {
            decisive
                .iter()
                .filter(|call| expected.tools.is_empty() || expected.tools.contains(&call.name))
        };
        let absent = expected
            .tools
            .first()
            .filter(|_| candidates().next().is_none());
        if let Some(call) = all
            .iter()
            .find(is_forbidden)
            .filter(|_| absent.is_none() || decisive.len() != 1)
        {
            let confusion = absent.map(|wanted| (wanted.clone(), Some(call.name.clone())));
            return Some(Miss {
                reason: sentence!["called ", named(&call.name), ", which it must not"],
                confusion,
            });
        }
        if let Some(wanted) = absent {
            let called = decisive.first().map(|call| call.name.clone());
            let instead = if decisive.is_empty() {
                "no tool".into()
            } else {
                let names: IndexSet<&str> = decisive.iter().map(|call| &*call.name).collect();
                named_list(names, 3)
            };
            let mut reason = sentence!["called ", instead, " instead of ", named(wanted)];
            for other in &expected.tools[1..] {
                reason.push(sentence![" or ", named(other)]);
            }
            return Some(Miss {
                reason,
                confusion: Some((wanted.clone(), called)),
            });
        }
        if let Some(fault) = decisive
            .iter()
            .filter(|_| !expected.is_empty())
            .find_map(|call| self.fault(call))
        {
            return miss(fault);
        }
        let params = expected
            .params
            .as_ref()
            .filter(|params| !candidates().any(|call| is_subset(params, &call.arguments)))?;
        miss(sentence!["the arguments do not match ", shown(params, 200)])
    }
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

//! The tools under test, and whether calls to them meet a case's expectations.

use foldhash::HashMap;
use serde_json::Value;

use super::case::{Case, Expected};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{brief, clip, listing, quoted};
use crate::io::llm::Call;
use crate::schema::referee;
use crate::snapshot::{Definition, Snapshot};

pub struct Toolbox {
    pub tools: Vec<Definition>,
    validators: HashMap<String, jsonschema::Validator>,
}

impl Toolbox {
    /// A model sees all its servers' tools at once. Of two with one name, the first counts.
    pub fn of<'s>(snapshots: impl IntoIterator<Item = &'s Snapshot>) -> Result<Self> {
        let mut toolbox = Self { tools: Vec::new(), validators: HashMap::default() };
        for snapshot in snapshots {
            for tool in snapshot.definitions()? {
                let validator = referee::validator(tool.input()).map_err(|cause| {
                    let cause = format!(
                        "calls to {} cannot be validated: {cause}. Run `mcp-evolution lint`.",
                        quoted(tool.name())
                    );
                    Error::malformed(&snapshot.name, None, cause)
                })?;
                if !toolbox.has(tool.name()) {
                    toolbox.validators.insert(tool.name().to_owned(), validator);
                    toolbox.tools.push(tool);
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

    /// Why a server would refuse the call.
    pub fn fault(&self, call: &Call) -> Option<String> {
        let name = quoted(&call.name);
        match self.validators.get(&call.name) {
            None => Some(format!("called {name}, which does not exist")),
            Some(_) if !call.arguments.is_object() => {
                Some(format!("the arguments for {name} are malformed: not a JSON object"))
            }
            Some(validator) => validator
                .validate(&call.arguments)
                .err()
                .map(|it| format!("the arguments for {name} fail its schema: {}", clip(&it.to_string(), 200))),
        }
    }

    /// The first expectation that is not met. `decisive` are the calls that must hold the expected one.
    pub fn miss(&self, expected: &Expected, decisive: &[Call], all: &[Call]) -> Option<Miss> {
        let miss = |reason: String| Some(Miss { reason, confusion: None });
        let is_forbidden = |call: &&Call| expected.not_tools.iter().any(|name| *name == call.name || name == "*");
        let candidates =
            || decisive.iter().filter(|call| expected.tools.is_empty() || expected.tools.contains(&call.name));
        if let Some(wanted) = expected.tools.first().filter(|_| candidates().next().is_none()) {
            let called = decisive.first().map(|call| call.name.clone());
            let instead = if decisive.is_empty() {
                "no tool".into()
            } else {
                listing(decisive.iter().map(|it| quoted(&it.name)), 3)
            };
            let reason = format!(
                "called {instead} instead of {}",
                expected.tools.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" or ")
            );
            return Some(Miss { reason, confusion: Some((wanted.clone(), called)) });
        }
        if let Some(call) = all.iter().find(is_forbidden) {
            return miss(format!("called {}, which it must not", quoted(&call.name)));
        }
        if let Some(fault) = decisive.iter().filter(|_| !expected.is_empty()).find_map(|call| self.fault(call)) {
            return miss(fault);
        }
        let params =
            expected.params.as_ref().filter(|params| !candidates().any(|call| is_subset(params, &call.arguments)))?;
        miss(format!("the arguments do not match {}", brief(params, 200)))
    }
}

pub struct Miss {
    pub reason: String,
    /// The tool that was expected, and the one that was called.
    pub confusion: Option<(String, Option<String>)>,
}

/// Objects may have more keys, and lists more items in any order. Each expected item needs an item of its own.
fn is_subset(expected: &Value, actual: &Value) -> bool {
    fn place(item: usize, fits: &[Vec<bool>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        (0..owners.len()).any(|slot| {
            let is_free = fits[item][slot]
                && !std::mem::replace(&mut tried[slot], true)
                && owners[slot].is_none_or(|it| place(it, fits, owners, tried));
            is_free.then(|| owners[slot] = Some(item)).is_some()
        })
    }
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => {
            expected.iter().all(|(key, value)| is_subset(value, actual.get(key).unwrap_or(&Value::Null)))
        }
        (Value::Array(expected), Value::Array(actual)) => {
            let fits: Vec<Vec<bool>> =
                expected.iter().map(|item| actual.iter().map(|it| is_subset(item, it)).collect()).collect();
            let mut owners = vec![None; actual.len()];
            (0..expected.len()).all(|item| place(item, &fits, &mut owners, &mut vec![false; actual.len()]))
        }
        _ => json::equal(expected, actual),
    }
}

//! Holds the arguments of each probe to its tool's schema, before any call.

use foldhash::HashMap;
use jsonschema::Validator;
use serde_json::Value;

use super::{file, placeholders};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{clip, quoted};
use crate::model::item::{Item, ItemId};
use crate::model::probe::Probe;
use crate::model::server::Server;
use crate::schema::referee;

const MAX_CAUSE_CHARS: usize = 200;
/// With one of these, a schema may take more arguments than its `properties`.
const OPENING_KEYWORDS: [&str; 7] = [
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "if",
    "patternProperties",
    "dependentSchemas",
];

/// An argument that a probe sends and its tool does not declare. Most SDKs drop it.
pub struct Undeclared<'p> {
    pub probe: &'p Probe,
    pub name: &'p str,
    pub declared: Vec<String>,
}

struct InputSchemas<'s> {
    tools: HashMap<&'s ItemId, &'s Item>,
    validators: HashMap<&'s ItemId, Option<Validator>>,
}

/// A probe that the snapshot accepts is sent, since then it is the server that has changed.
pub fn check<'p>(
    probes: &'p [Probe],
    live: &Server,
    saved: Option<&Server>,
) -> Result<Vec<Undeclared<'p>>> {
    let mut live = InputSchemas::of(live);
    let mut saved = saved.map(InputSchemas::of);
    let mut undeclared = Vec::new();
    for probe in probes.iter().filter(|probe| !probe.fails) {
        if let Some(fault) = live.fault(probe)
            && saved.as_mut().is_none_or(|saved| !saved.accepts(probe))
        {
            return Err(Error::malformed(&probe.place.file, probe.place.line, fault));
        }
        undeclared.extend(live.undeclared(probe));
    }
    Ok(undeclared)
}

impl<'s> InputSchemas<'s> {
    fn of(server: &'s Server) -> Self {
        Self {
            tools: server.tools().map(|tool| (&tool.id, tool)).collect(),
            validators: HashMap::default(),
        }
    }

    fn accepts(&mut self, probe: &Probe) -> bool {
        self.tools.contains_key(&probe.call.item) && self.fault(probe).is_none()
    }

    fn fault(&mut self, probe: &Probe) -> Option<String> {
        let tool = *self.tools.get(&probe.call.item)?;
        let name = quoted(&tool.id.name);
        let undeclared = self.undeclared(probe);
        if let Some(misplaced) = undeclared
            .iter()
            .find(|each| file::KEYS.contains(&each.name))
        {
            return Some(format!(
                "{} stands under `arguments`, and {name} has no such argument. Indent it as far as `arguments`.",
                quoted(misplaced.name)
            ));
        }
        let validator = self.validators.entry(&tool.id);
        let validator =
            validator.or_insert_with(|| referee::validator(tool.definition.input()).ok());
        // What a placeholder stands for is not known yet.
        let mut errors = validator.as_ref()?.iter_errors(&probe.call.arguments);
        let error = errors.find(|error| {
            let is_about_keys = error.kind().keyword() == "required"
                || error.kind().keyword() == "additionalProperties";
            is_about_keys || placeholders::names_in(error.instance()).is_empty()
        })?;
        let place = match error.instance_path().to_string() {
            pointer if pointer.is_empty() => String::new(),
            pointer => format!(" at {pointer}"),
        };
        Some(format!(
            "the inputSchema of {name} rejects these arguments{place}: {}. Correct them, or add `fails: true` if that is meant.",
            clip(&error.to_string(), MAX_CAUSE_CHARS)
        ))
    }

    fn undeclared<'p>(&self, probe: &'p Probe) -> Vec<Undeclared<'p>> {
        let Some(tool) = self.tools.get(&probe.call.item) else {
            return Vec::new();
        };
        let schema = tool.definition.input();
        let takes_more = matches!(
            schema["additionalProperties"],
            Value::Bool(true) | Value::Object(_)
        ) || OPENING_KEYWORDS
            .iter()
            .any(|keyword| schema.get(keyword).is_some());
        let mut found = Vec::new();
        for (name, _) in json::members(&probe.call.arguments) {
            if !takes_more && schema["properties"].get(name).is_none() {
                let declared = json::members(&schema["properties"]).map(|(name, _)| name.clone());
                found.push(Undeclared {
                    probe,
                    name,
                    declared: declared.collect(),
                });
            }
        }
        found
    }
}

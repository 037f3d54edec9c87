//! Writes a first probes file for the read-only tools.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::placeholders;
use crate::base::json;
use crate::base::text::{listing, printable};
use crate::model::definition::Hint;
use crate::model::item::Item;
use crate::model::server::Server;
use crate::schema::generate::example_in_description;
use crate::schema::{Resolver, referee};

const HEADER: &str = "\
# The calls that `mcp-evolution probe` sends, in this order. A probe may also have:
#   save: {id: /items/0/id}    to keep a value of its result, for \"{{id}}\" in a later probe
#   expect: {status: open}     to say what its data must hold, or `expect: WORDS` for prose
#   fails: true                where the call is meant to fail
#   writes: true               to allow a tool that is not marked as read-only
probes:
";
/// How far a value is looked for through references and unions.
const MAX_HOPS: usize = 4;
const MAX_BRANCHES: usize = 8;
const MAX_CALLS_OF_TOOL: usize = 20;

/// Arguments that a tool was given elsewhere, by the tool's name.
#[derive(Default)]
pub struct KnownCalls {
    in_cases: HashMap<String, Vec<Value>>,
    recorded: HashMap<String, Vec<Value>>,
}

impl KnownCalls {
    pub fn add_from_case(&mut self, tool: &str, arguments: &Value) {
        add_call(&mut self.in_cases, tool, arguments);
    }

    pub fn add_recorded(&mut self, tool: &str, arguments: &Value) {
        add_call(&mut self.recorded, tool, arguments);
    }
}

fn add_call(calls: &mut HashMap<String, Vec<Value>>, tool: &str, arguments: &Value) {
    let of_tool = calls.entry(tool.to_owned()).or_default();
    if of_tool.len() < MAX_CALLS_OF_TOOL {
        of_tool.push(arguments.clone());
    }
}

#[derive(Default)]
pub struct DraftedProbes {
    pub text: String,
    pub ready: usize,
    pub commented_out: usize,
    /// The tools that may write.
    pub left_out: usize,
}

/// Why a probe is written as a comment.
enum DraftObstacle {
    MissingValues(Vec<String>),
    RecordedValues,
    NeedsTask,
}

pub fn draft(servers: &[Server], known: &KnownCalls) -> DraftedProbes {
    let mut draft = DraftedProbes {
        text: HEADER.to_owned(),
        ..DraftedProbes::default()
    };
    let mut comments = String::new();
    let mut names = HashSet::default();
    for tool in servers
        .iter()
        .flat_map(Server::tools)
        .filter(|tool| names.insert(&tool.id))
    {
        if !tool.definition.hint(Hint::ReadOnly) {
            draft.left_out += 1;
            continue;
        }
        let (arguments, mut obstacle) = arguments_for(tool, known);
        if tool.definition.0["execution"]["taskSupport"] == "required" {
            obstacle = Some(DraftObstacle::NeedsTask);
        }
        let mut lines = vec![format!("- tool: {}", scalar(&tool.id.name))];
        if !arguments.is_empty() {
            lines.push("  arguments:".into());
        }
        for (name, value) in &arguments {
            let value = printable(&placeholders::escaped(value).to_string());
            lines.push(format!("    {}: {value}", scalar(name)));
        }
        match obstacle {
            None => {
                draft.ready += 1;
                draft
                    .text
                    .extend(lines.iter().map(|line| format!("  {line}\n")));
            }
            Some(obstacle) => {
                draft.commented_out += 1;
                lines.insert(0, format!("# {}", obstacle.note()));
                comments.extend(lines.iter().map(|line| format!("  # {line}\n")));
            }
        }
    }
    // These come last, where they can use what the others save.
    draft.text += &comments;
    draft
}

impl DraftObstacle {
    fn note(&self) -> String {
        match self {
            Self::MissingValues(names) => {
                printable(&format!("Needs a real value for {}.", listing(names, 9)))
            }
            Self::RecordedValues => {
                "From a recorded call. Check that these values may be committed.".into()
            }
            Self::NeedsTask => "Runs only as a task, which probe does not start.".into(),
        }
    }
}

/// A name as YAML reads it back.
fn scalar(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|single| single.is_ascii_alphanumeric() || "_-.".contains(single))
        && !["true", "false", "null"].contains(&name.to_lowercase().as_str());
    if is_plain {
        name.to_owned()
    } else {
        printable(&Value::from(name).to_string())
    }
}

fn arguments_for(tool: &Item, known: &KnownCalls) -> (Map<String, Value>, Option<DraftObstacle>) {
    let schema = tool.definition.input();
    let resolver = Resolver::new(schema);
    let properties = &schema["properties"];
    let required: Vec<&str> = json::items(&schema["required"])
        .filter_map(Value::as_str)
        .collect();
    let mut least = Map::new();
    for name in &required {
        if let Some(value) = stated_value(&properties[name], &resolver, MAX_HOPS) {
            least.insert((*name).to_owned(), value.clone());
        }
    }
    let examples: Value = json::members(properties)
        .filter_map(|(name, property)| Some((name.clone(), example(property)?.clone())))
        .collect();

    let validator = referee::validator(schema).ok();
    let completed = |more: &Value| {
        let mut whole = least.clone();
        whole.extend(json::members(more).map(|(name, value)| (name.clone(), value.clone())));
        let is_accepted = match &validator {
            Some(validator) => validator.is_valid(&whole.clone().into()),
            None => required.iter().all(|name| whole.contains_key(*name)),
        };
        is_accepted.then_some(whole)
    };
    let in_cases = known.in_cases.get(&*tool.id.name).into_iter().flatten();
    if let Some(arguments) = in_cases
        .chain([&examples, &Value::Null])
        .find_map(completed)
    {
        return (arguments, None);
    }
    let mut recorded = known.recorded.get(&*tool.id.name).into_iter().flatten();
    if let Some(arguments) = recorded.find_map(completed) {
        return (arguments, Some(DraftObstacle::RecordedValues));
    }
    let mut missing = Vec::new();
    for name in required.iter().filter(|name| !least.contains_key(**name)) {
        missing.push((*name).to_owned());
    }
    for name in &missing {
        let shown = example_in_description(&properties[name]).unwrap_or("TODO");
        least.insert(name.clone(), shown.into());
    }
    if missing.is_empty() {
        missing.push("its arguments".into());
    }
    (least, Some(DraftObstacle::MissingValues(missing)))
}

fn example(schema: &Value) -> Option<&Value> {
    [&schema["examples"][0], &schema["example"]]
        .into_iter()
        .find(|value| !value.is_null())
}

/// A value that the schema's author wrote down. None is made up, since a server refuses most of those.
fn stated_value<'s>(schema: &'s Value, resolver: &Resolver<'s>, hops: usize) -> Option<&'s Value> {
    let own = [&schema["const"], &schema["default"]]
        .into_iter()
        .chain(example(schema));
    if let Some(value) = own
        .chain(json::items(&schema["enum"]))
        .find(|value| !value.is_null())
    {
        return Some(value);
    }
    let hops = hops.checked_sub(1)?;
    let target = schema["$ref"]
        .as_str()
        .and_then(|reference| resolver.resolve(schema, reference).ok());
    let branches = ["anyOf", "oneOf", "allOf"]
        .into_iter()
        .flat_map(|keyword| json::items(&schema[keyword]));
    target
        .into_iter()
        .chain(branches)
        .take(MAX_BRANCHES)
        .find_map(|inner| stated_value(inner, resolver, hops))
}

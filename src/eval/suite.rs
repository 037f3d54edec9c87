//! Reads evaluation cases from YAML, in the format of MCP Harness.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::case::{Case, Criticality, Expected, Injection, Turn};
use crate::base::document::{Document, Syntax};
use crate::base::error::{Error, Result};
use crate::base::text::{nearest, quoted};
use crate::base::{encoding, json};
use crate::io::files;

const DEFAULT_KEYS: &[&str] = &[
    "layer",
    "criticality",
    "tags",
    "source",
    "system_prompt",
    "tool_results",
];
const EXPECTED_KEYS: &[&str] = &[
    "expected_tool",
    "expected_not_tool",
    "expected_params",
    "expected_params_semantic",
    "expected_behavior",
    "expected_recovery",
    "trap",
    "violation",
];
const CASE_KEYS: &[&str] = &[
    "id",
    "user_instruction",
    "input",
    "order_context",
    "context",
    "dialogue",
    "dialogue_turns",
    "error_injection",
    "evaluation",
    "optimal_steps",
];
const TURN_KEYS: &[&str] = &["turn", "user", "input", "checkpoint"];
/// MCP Harness knows these, and no public case shows what they mean.
const UNCHECKED_KEYS: &[&str] = &[
    "mapping_tests",
    "variants",
    "ground_truth_order",
    "eval_mode",
];

#[derive(Default)]
pub struct Suite {
    pub cases: Vec<Case>,
    pub warnings: Vec<String>,
    ids: foldhash::HashSet<String>,
}

impl Suite {
    /// Reads files, and the YAML files anywhere below folders.
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut suite = Self::default();
        for path in paths {
            for file in files::below(path)? {
                let name = files::slashed(&file);
                if file == *path || Self::is_case_file(&name) {
                    suite.add_file(&name, files::read_existing(&file)?)?;
                }
            }
        }
        if suite.cases.is_empty()
            && let Some(path) = paths.first()
        {
            let cause = "holds no cases. Name a YAML file with `cases`, or a folder of them.";
            return Err(Error::io(path, cause));
        }
        Ok(suite)
    }

    pub fn is_case_file(name: &str) -> bool {
        name.ends_with(".yaml") || name.ends_with(".yml")
    }

    pub fn add_file(&mut self, file: &str, bytes: Vec<u8>) -> Result<()> {
        let (document, value) =
            Document::parse(file, encoding::decode(file, &bytes)?, Syntax::Yaml)?;
        let is_case = ["user_instruction", "input", "dialogue", "dialogue_turns"]
            .iter()
            .any(|key| !value[key].is_null());
        let mut reader = CaseReader {
            place: file.to_owned(),
            warnings: &mut self.warnings,
        };
        let (defaults, cases) = match (&value, &value["cases"]) {
            (Value::Object(defaults), Value::Array(cases)) => (defaults, &cases[..]),
            (_, Value::Null) if is_case => (&Mapping::new(), std::slice::from_ref(&value)),
            _ => {
                let cause = "has no list under `cases`, and is no case itself. See docs/eval.md for the format.";
                return Err(Error::malformed(file, None, cause));
            }
        };
        reader.check_keys(defaults, &[DEFAULT_KEYS, &["cases"]]);
        let stem = Path::new(file)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        for (index, written) in cases.iter().enumerate() {
            let line = document.locate(&["cases".into(), index.to_string()]).line();
            reader.place = format!("{file}:{line}");
            let id = if value["cases"].is_null() {
                stem.to_string()
            } else {
                format!("{stem}-{index:03}")
            };
            let case = reader
                .case(written, defaults, id)
                .map_err(|cause| Error::malformed(file, line, cause))?;
            if !self.ids.insert(case.id.clone()) {
                let id = quoted(&case.id);
                let cause = format!("repeats the case id {id}. Give each case its own.");
                return Err(Error::malformed(file, line, cause));
            }
            self.cases.push(case);
        }
        Ok(())
    }
}

struct CaseReader<'w> {
    place: String,
    warnings: &'w mut Vec<String>,
}

type Mapping = Map<String, Value>;

impl CaseReader<'_> {
    fn warn(&mut self, warning: String) {
        self.warnings.push(format!("{}: {warning}", self.place));
    }

    fn check_keys(&mut self, fields: &Mapping, known: &[&[&str]]) {
        let known = known.concat();
        for key in fields.keys().filter(|key| !known.contains(&key.as_str())) {
            let name = quoted(key);
            if UNCHECKED_KEYS.contains(&key.as_str()) {
                self.warn(format!(
                    "{name} is not checked. Write what it expects as cases of their own."
                ));
            } else {
                let hint = nearest(key, known.iter().copied())
                    .map(|it| format!(" Did you mean {}?", quoted(it)))
                    .unwrap_or_default();
                self.warn(format!("the unknown key {name} is ignored.{hint}"));
            }
        }
    }

    fn mapping<'v>(
        &mut self,
        value: &'v Value,
        what: &str,
        known: &[&[&str]],
    ) -> Result<&'v Mapping, String> {
        let Some(fields) = value.as_object() else {
            return Err(format!("{what} must be a mapping of keys to values."));
        };
        self.check_keys(fields, known);
        Ok(fields)
    }

    fn case(&mut self, written: &Value, defaults: &Mapping, id: String) -> Result<Case, String> {
        let fields = self.mapping(written, "a case", &[DEFAULT_KEYS, EXPECTED_KEYS, CASE_KEYS])?;
        let inherited = |key: &str| match written[key] {
            Value::Null => text(defaults, key),
            _ => text(fields, key),
        };
        let mut overall = expected(fields)?;
        let mut turns = self.dialogue(either(fields, "dialogue", "dialogue_turns"))?;
        let instruction = text(fields, "user_instruction")?.or(text(fields, "input")?);
        if turns.is_empty()
            && let Some(user) = instruction
        {
            turns.push((1, Turn::new(user, std::mem::take(&mut overall))));
        }
        let turns = mark_deciding(turns, items(&written["evaluation"]["must_pass"]))?;
        let mut results = tool_results(defaults)?;
        results.extend(tool_results(fields)?);
        let case = Case {
            id: text(fields, "id")?.unwrap_or(id),
            system_prompt: inherited("system_prompt")?,
            tool_results: results,
            optimal_steps: written["optimal_steps"]
                .as_u64()
                .or(written["evaluation"]["optimal_steps"].as_u64()),
            layer: inherited("layer")?.unwrap_or_else(|| "tool_selection".into()),
            criticality: match inherited("criticality")? {
                Some(name) => crate::model::config::choice(&name)?,
                None => Criticality::P1,
            },
            tags: [texts(defaults, "tags")?, texts(fields, "tags")?].concat(),
            context: either(fields, "order_context", "context").clone(),
            injections: self.injections(&written["error_injection"])?,
            turns,
            overall,
        };
        if case.is_empty() {
            let id = quoted(&case.id);
            self.warn(format!(
                "{id} asks or expects nothing, so it cannot be judged."
            ));
        }
        Ok(case)
    }

    /// The turns, each with its number. They are played as written, unless every one states a number.
    fn dialogue(&mut self, written: &Value) -> Result<Vec<(u64, Turn)>, String> {
        let mut turns = Vec::new();
        for (turn, position) in items(written).iter().zip(1..) {
            let fields = self.mapping(turn, "a dialogue turn", &[EXPECTED_KEYS, TURN_KEYS])?;
            let user = text(fields, "user")?
                .or(text(fields, "input")?)
                .ok_or("a dialogue turn has no `user`. Add what the user says.")?;
            let number = turn["turn"].as_u64().unwrap_or(position);
            turns.push((number, Turn::new(user, expected(fields)?)));
        }
        if items(written).iter().all(|turn| turn["turn"].is_u64()) {
            turns.sort_by_key(|(number, _)| *number);
        }
        Ok(turns)
    }

    fn injections(&mut self, written: &Value) -> Result<Vec<(String, Vec<Injection>)>, String> {
        if !written.is_null() && !written.is_object() {
            return Err("`error_injection` must map tool names to errors.".into());
        }
        let mut injections = Vec::new();
        for (tool, errors) in json::members(written) {
            let mut sequence = Vec::new();
            for error in items(errors.get("sequence").unwrap_or(errors)) {
                let fields =
                    self.mapping(error, "an injected error", &[&["status_code", "message"]])?;
                let status = text(fields, "status_code")?
                    .map_or(Ok(500), |code| code.parse())
                    .map_err(|_| "`status_code` must be a number.")?;
                sequence.push(Injection {
                    status,
                    message: text(fields, "message")?.unwrap_or_default(),
                });
            }
            injections.push((tool.clone(), sequence));
        }
        Ok(injections)
    }
}

/// Without a `must_pass`, every turn decides.
fn mark_deciding(mut turns: Vec<(u64, Turn)>, must_pass: &[Value]) -> Result<Vec<Turn>, String> {
    for listed in must_pass {
        if turns.iter().all(|(number, _)| listed != number) {
            return Err(format!(
                "`must_pass` lists {listed}, which is not the number of a turn."
            ));
        }
    }
    for (number, turn) in &mut turns {
        turn.decides = must_pass.is_empty() || must_pass.contains(&Value::from(*number));
    }
    Ok(turns.into_iter().map(|(_, turn)| turn).collect())
}

fn tool_results(fields: &Mapping) -> Result<Mapping, String> {
    match fields.get("tool_results") {
        None | Some(Value::Null) => Ok(Mapping::new()),
        Some(Value::Object(results)) => Ok(results.clone()),
        Some(_) => Err("`tool_results` must map tool names to results.".into()),
    }
}

fn either<'v>(fields: &'v Mapping, key: &str, synonym: &str) -> &'v Value {
    let value = fields.get(key).or(fields.get(synonym));
    value.unwrap_or(&Value::Null)
}

fn expected(fields: &Mapping) -> Result<Expected, String> {
    let params = match fields.get("expected_params") {
        None | Some(Value::Null) => None,
        Some(Value::Object(params)) if params.is_empty() => None,
        Some(params) if params.is_object() => Some(params.clone()),
        Some(_) => return Err("`expected_params` must map argument names to values.".into()),
    };
    let prose = [
        "expected_params_semantic",
        "expected_behavior",
        "expected_recovery",
    ]
    .into_iter()
    .flat_map(|key| fields.get(key).map(items))
    .flatten();
    Ok(Expected {
        tools: texts(fields, "expected_tool")?,
        not_tools: texts(fields, "expected_not_tool")?,
        params,
        prose: prose
            .map(json::as_text)
            .filter(|it| !it.trim().is_empty())
            .collect(),
    })
}

/// A list, or one value that stands for a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

fn texts(fields: &Mapping, key: &str) -> Result<Vec<String>, String> {
    let text = |item: &Value| match item {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(item.to_string()),
        _ => Err(format!("`{key}` must be text. Put quotes around it.")),
    };
    fields
        .get(key)
        .map_or(&[][..], items)
        .iter()
        .map(text)
        .filter(|text| text != &Ok(String::new()))
        .collect()
}

fn text(fields: &Mapping, key: &str) -> Result<Option<String>, String> {
    let mut all = texts(fields, key)?;
    if all.len() > 1 {
        Err(format!("`{key}` must be one text, not a list."))
    } else {
        Ok(all.pop())
    }
}

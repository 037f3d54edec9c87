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
        match paths.first().filter(|_| suite.cases.is_empty()) {
            Some(path) => Err(Error::io(
                path,
                "holds no cases. Name a YAML file with `cases`, or a folder of them.",
            )),
            None => Ok(suite),
        }
    }

    pub fn is_case_file(name: &str) -> bool {
        name.ends_with(".yaml") || name.ends_with(".yml")
    }

    pub fn add_file(&mut self, file: &str, bytes: Vec<u8>) -> Result<()> {
        let (document, value) =
            Document::parse(file, encoding::decode(file, &bytes)?, Syntax::Yaml)?;
        let no_cases = || {
            Error::malformed(
                file,
                None,
                "has no list under `cases`, and is no case itself. See docs/eval.md for the format.",
            )
        };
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
            _ => return Err(no_cases()),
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
                return Err(Error::malformed(
                    file,
                    line,
                    format!(
                        "repeats the case id {}. Give each case its own.",
                        quoted(&case.id)
                    ),
                ));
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
    fn check_keys(&mut self, fields: &Mapping, known: &[&[&str]]) {
        let known = known.concat();
        for key in fields.keys().filter(|key| !known.contains(&key.as_str())) {
            if UNCHECKED_KEYS.contains(&key.as_str()) {
                self.warnings.push(format!(
                    "{}: {} is not checked. Write what it expects as cases of their own.",
                    self.place,
                    quoted(key)
                ));
                continue;
            }
            let hint = nearest(key, known.iter().copied())
                .map(|it| format!(" Did you mean {}?", quoted(it)))
                .unwrap_or_default();
            self.warnings.push(format!(
                "{}: the unknown key {} is ignored.{hint}",
                self.place,
                quoted(key)
            ));
        }
    }

    fn mapping<'v>(
        &mut self,
        value: &'v Value,
        what: &str,
        known: &[&[&str]],
    ) -> Result<&'v Mapping, String> {
        value
            .as_object()
            .inspect(|fields| self.check_keys(fields, known))
            .ok_or_else(|| format!("{what} must be a mapping of keys to values."))
    }

    fn case(&mut self, written: &Value, defaults: &Mapping, id: String) -> Result<Case, String> {
        let fields = self.mapping(written, "a case", &[DEFAULT_KEYS, EXPECTED_KEYS, CASE_KEYS])?;
        let inherited = |key: &str| {
            text(
                if written[key].is_null() {
                    defaults
                } else {
                    fields
                },
                key,
            )
        };
        let mut overall = expected(fields)?;
        let mut turns = Vec::new();
        let dialogue = items(
            fields
                .get("dialogue")
                .or(fields.get("dialogue_turns"))
                .unwrap_or(&Value::Null),
        );
        for (turn, position) in dialogue.iter().zip(1..) {
            let own = self.mapping(turn, "a dialogue turn", &[EXPECTED_KEYS, TURN_KEYS])?;
            let user = text(own, "user")?
                .or(text(own, "input")?)
                .ok_or("a dialogue turn has no `user`. Add what the user says.")?;
            turns.push((
                turn["turn"].as_u64().unwrap_or(position),
                Turn {
                    user,
                    expected: expected(own)?,
                    decides: true,
                },
            ));
        }
        if dialogue.iter().all(|turn| turn["turn"].is_u64()) {
            turns.sort_by_key(|(number, _)| *number);
        }
        if let Some(user) = text(fields, "user_instruction")?
            .or(text(fields, "input")?)
            .filter(|_| turns.is_empty())
        {
            turns.push((
                1,
                Turn {
                    user,
                    expected: std::mem::take(&mut overall),
                    decides: true,
                },
            ));
        }
        let deciding = items(&written["evaluation"]["must_pass"]);
        if let Some(unknown) = deciding
            .iter()
            .find(|it| turns.iter().all(|(number, _)| **it != *number))
        {
            return Err(format!(
                "`must_pass` lists {unknown}, which is not the number of a turn."
            ));
        }
        let turns = turns.into_iter().map(|(number, turn)| Turn {
            decides: deciding.is_empty() || deciding.contains(&number.into()),
            ..turn
        });
        let mut tool_results = Mapping::new();
        for results in [defaults, fields]
            .iter()
            .filter_map(|it| it.get("tool_results"))
            .filter(|it| !it.is_null())
        {
            tool_results.extend(
                results
                    .as_object()
                    .ok_or("`tool_results` must map tool names to results.")?
                    .clone(),
            );
        }
        let case = Case {
            id: text(fields, "id")?.unwrap_or(id),
            system_prompt: inherited("system_prompt")?,
            tool_results,
            optimal_steps: written["optimal_steps"]
                .as_u64()
                .or(written["evaluation"]["optimal_steps"].as_u64()),
            layer: inherited("layer")?.unwrap_or_else(|| "tool_selection".into()),
            criticality: inherited("criticality")?.map_or(Ok(Criticality::P1), |name| {
                crate::model::config::choice(&name)
            })?,
            tags: [texts(defaults, "tags")?, texts(fields, "tags")?].concat(),
            context: fields
                .get("order_context")
                .or(fields.get("context"))
                .cloned()
                .unwrap_or_default(),
            injections: self.injections(&written["error_injection"])?,
            turns: turns.collect(),
            overall,
        };
        if case.turns.is_empty() || case.expectations().all(Expected::is_empty) {
            self.warnings.push(format!(
                "{}: {} asks or expects nothing, so it cannot be judged.",
                self.place,
                quoted(&case.id)
            ));
        }
        Ok(case)
    }

    fn injections(&mut self, written: &Value) -> Result<Vec<(String, Vec<Injection>)>, String> {
        if !written.is_null() && !written.is_object() {
            return Err("`error_injection` must map tool names to errors.".into());
        }
        let mut injections = Vec::new();
        for (tool, errors) in written.as_object().into_iter().flatten() {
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

fn expected(fields: &Mapping) -> Result<Expected, String> {
    let params = fields
        .get("expected_params")
        .filter(|params| !params.is_null() && params.as_object().is_none_or(|it| !it.is_empty()));
    if params.is_some_and(|params| !params.is_object()) {
        return Err("`expected_params` must map argument names to values.".into());
    }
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
        params: params.cloned(),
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

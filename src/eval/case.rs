//! Evaluation cases, read from YAML.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::encoding;
use crate::base::error::{Error, Result};
use crate::base::text::{nearest, quoted};
use crate::base::yaml;

const DEFAULT_KEYS: &[&str] = &["layer", "criticality", "tags", "source"];
const EXPECTED_KEYS: &[&str] = &[
    "expected_tool",
    "expected_not_tool",
    "expected_params",
    "expected_behavior",
    "expected_recovery",
    "trap",
    "violation",
];
const CASE_KEYS: &[&str] = &["id", "user_instruction", "order_context", "context", "dialogue", "error_injection"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Criticality {
    P0,
    P1,
    P2,
}

#[derive(Clone)]
pub struct Case {
    pub id: String,
    pub layer: String,
    pub criticality: Criticality,
    pub tags: Vec<String>,
    pub context: Value,
    pub turns: Vec<Turn>,
    /// What a case with a dialogue expects of the conversation as a whole.
    pub overall: Expected,
    /// For a tool, its answer to each call. The last one repeats.
    pub injections: Vec<(String, Vec<Injection>)>,
}

#[derive(Clone)]
pub struct Turn {
    pub user: String,
    pub expected: Expected,
}

#[derive(Clone, Default)]
pub struct Expected {
    /// Any one of these.
    pub tools: Vec<String>,
    /// `*` stands for every tool.
    pub not_tools: Vec<String>,
    pub params: Option<Value>,
    /// For a judge to decide.
    pub prose: Vec<String>,
}

#[derive(Clone)]
pub struct Injection {
    pub status: u64,
    pub message: String,
}

impl Expected {
    pub fn is_empty(&self) -> bool {
        self.tools.is_empty() && self.not_tools.is_empty() && self.params.is_none() && self.prose.is_empty()
    }
}

impl Case {
    pub fn expectations(&self) -> impl Iterator<Item = &Expected> + Clone {
        self.turns.iter().map(|turn| &turn.expected).chain([&self.overall])
    }

    /// Every tool that the case names.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let expected = self.expectations().flat_map(|it| it.tools.iter().chain(&it.not_tools));
        expected.chain(self.injections.iter().map(|(tool, _)| tool)).map(String::as_str).filter(|name| *name != "*")
    }
}

#[derive(Default)]
pub struct Suite {
    pub cases: Vec<Case>,
    pub warnings: Vec<String>,
}

impl Suite {
    pub fn is_case_file(name: &str) -> bool {
        name.ends_with(".yaml") || name.ends_with(".yml")
    }

    pub fn add_file(&mut self, file: &str, bytes: Vec<u8>) -> Result<()> {
        let text = encoding::decode(file, bytes)?;
        encoding::reject_conflict_markers(file, &text)?;
        let document: Value = yaml::parse(file, &text)?;
        let no_cases = || Error::malformed(file, None, "has no list under `cases`. See docs/eval.md for the format.");
        let (defaults, cases) = document.as_object().zip(document["cases"].as_array()).ok_or_else(no_cases)?;
        let outline = crate::snapshot::Document::yaml(file, text);
        let mut reader = Reader { place: file.to_owned(), warnings: &mut self.warnings };
        reader.check_keys(defaults, &[DEFAULT_KEYS, &["cases"]]);
        for (index, written) in cases.iter().enumerate() {
            let line = outline.locate(["cases".into(), index.to_string()]).line;
            reader.place = format!("{file}:{line}");
            let case = reader.case(written, defaults).map_err(|cause| Error::malformed(file, line, cause))?;
            if self.cases.iter().any(|other| other.id == case.id) {
                return Err(Error::malformed(
                    file,
                    line,
                    format!("repeats the case id {}. Give each case its own.", quoted(&case.id)),
                ));
            }
            self.cases.push(case);
        }
        Ok(())
    }
}

struct Reader<'w> {
    place: String,
    warnings: &'w mut Vec<String>,
}

type Fields = Map<String, Value>;

impl Reader<'_> {
    fn check_keys(&mut self, fields: &Fields, known: &[&[&str]]) {
        let known = known.concat();
        for key in fields.keys().filter(|key| !known.contains(&key.as_str())) {
            let hint = nearest(key, known.iter().copied())
                .map(|it| format!(" Did you mean {}?", quoted(it)))
                .unwrap_or_default();
            self.warnings.push(format!("{}: the unknown key {} is ignored.{hint}", self.place, quoted(key)));
        }
    }

    fn mapping<'v>(&mut self, value: &'v Value, what: &str, known: &[&[&str]]) -> Result<&'v Fields, String> {
        value
            .as_object()
            .inspect(|fields| self.check_keys(fields, known))
            .ok_or_else(|| format!("{what} must be a mapping of keys to values."))
    }

    fn case(&mut self, written: &Value, defaults: &Fields) -> Result<Case, String> {
        let fields = self.mapping(written, "a case", &[DEFAULT_KEYS, EXPECTED_KEYS, CASE_KEYS])?;
        let inherited = |key: &str| text(if written[key].is_null() { defaults } else { fields }, key);
        let mut overall = expected(fields)?;
        let mut turns = Vec::new();
        for turn in items(&written["dialogue"]) {
            let own = self.mapping(turn, "a dialogue turn", &[EXPECTED_KEYS, &["turn", "user"]])?;
            let user = text(own, "user")?.ok_or("a dialogue turn has no `user`. Add what the user says.")?;
            turns.push((turn["turn"].as_u64(), Turn { user, expected: expected(own)? }));
        }
        if turns.iter().all(|(number, _)| number.is_some()) {
            turns.sort_by_key(|(number, _)| *number);
        }
        let mut turns: Vec<Turn> = turns.into_iter().map(|(_, turn)| turn).collect();
        if let Some(user) = text(fields, "user_instruction")?.filter(|_| turns.is_empty()) {
            turns.push(Turn { user, expected: std::mem::take(&mut overall) });
        }
        let case = Case {
            id: text(fields, "id")?.ok_or("a case has no `id`. Give it one.")?,
            layer: inherited("layer")?.unwrap_or_else(|| "tool_selection".into()),
            criticality: inherited("criticality")?
                .map_or(Ok(Criticality::P1), |name| crate::model::config::choice(&name))?,
            tags: [texts(defaults, "tags")?, texts(fields, "tags")?].concat(),
            context: fields.get("order_context").or(fields.get("context")).cloned().unwrap_or_default(),
            injections: self.injections(&written["error_injection"])?,
            turns,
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
                let fields = self.mapping(error, "an injected error", &[&["status_code", "message"]])?;
                let status = text(fields, "status_code")?
                    .map_or(Ok(500), |code| code.parse())
                    .map_err(|_| "`status_code` must be a number.")?;
                sequence.push(Injection { status, message: text(fields, "message")?.unwrap_or_default() });
            }
            injections.push((tool.clone(), sequence));
        }
        Ok(injections)
    }
}

fn expected(fields: &Fields) -> Result<Expected, String> {
    let params = fields
        .get("expected_params")
        .filter(|params| !params.is_null() && params.as_object().is_none_or(|it| !it.is_empty()));
    if params.is_some_and(|params| !params.is_object()) {
        return Err("`expected_params` must map argument names to values.".into());
    }
    let prose =
        ["expected_behavior", "expected_recovery"].into_iter().flat_map(|key| fields.get(key).map(items)).flatten();
    Ok(Expected {
        tools: texts(fields, "expected_tool")?,
        not_tools: texts(fields, "expected_not_tool")?,
        params: params.cloned(),
        prose: prose
            .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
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

fn texts(fields: &Fields, key: &str) -> Result<Vec<String>, String> {
    let text = |item: &Value| match item {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(item.to_string()),
        _ => Err(format!("`{key}` must be text. Put quotes around it.")),
    };
    fields.get(key).map_or(&[][..], items).iter().map(text).filter(|text| text != &Ok(String::new())).collect()
}

fn text(fields: &Fields, key: &str) -> Result<Option<String>, String> {
    let mut all = texts(fields, key)?;
    if all.len() > 1 { Err(format!("`{key}` must be one text, not a list.")) } else { Ok(all.pop()) }
}

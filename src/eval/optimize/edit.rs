//! A new description for a tool or an argument, and the checks that it must pass before it is tried.

use serde::Serialize;
use serde_json::Value;

use crate::base::error::Result;
use crate::base::json::child_pointer;
use crate::base::text::{is_han, quoted, words};
use crate::diff::{self, ChangeType};
use crate::eval::Case;
use crate::lint;
use crate::model::config::{Config, Level};
use crate::snapshot::{Definition, Snapshot};

/// A run of this many words from a case is a paste. A Chinese character counts as half a word.
const PASTED_WORDS: usize = 5;

#[derive(Clone, Serialize)]
pub struct Edit {
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    pub before: String,
    pub after: String,
}

fn pointer(argument: Option<&str>) -> String {
    argument.map(|name| child_pointer("/inputSchema/properties", name)).unwrap_or_default()
}

impl Edit {
    /// `None` if there is no such tool or argument, or nothing would change.
    pub fn new(tools: &[Definition], tool: &str, argument: Option<&str>, after: &str) -> Option<Self> {
        let holder = tools.iter().find(|it| it.name() == tool)?.0.pointer(&pointer(argument))?.as_object()?;
        let (before, after) = (holder.get("description").and_then(Value::as_str).unwrap_or_default(), after.trim());
        let edit = || Self {
            tool: tool.into(),
            argument: argument.map(str::to_owned),
            before: before.into(),
            after: after.into(),
        };
        (!after.is_empty() && after != before.trim()).then(edit)
    }

    pub fn apply(&self, tools: &mut [Definition]) {
        let tool = tools.iter_mut().find(|tool| tool.name() == self.tool);
        if let Some(Value::Object(holder)) =
            tool.and_then(|tool| tool.0.pointer_mut(&pointer(self.argument.as_deref())))
        {
            holder.insert("description".into(), self.after.as_str().into());
        }
    }

    /// Every description that differs between two versions of the same tools.
    pub fn between(old: &[Definition], new: &[Definition]) -> Vec<Self> {
        let of_tool = |tool: &Definition| -> Vec<Self> {
            let arguments = tool.input()["properties"].as_object().into_iter().flatten();
            let texts =
                arguments.filter_map(|(name, schema)| Some((Some(name.as_str()), schema["description"].as_str()?)));
            [(None, tool.description())]
                .into_iter()
                .chain(texts)
                .filter_map(|(argument, text)| Self::new(old, tool.name(), argument, text))
                .collect()
        };
        new.iter().flat_map(of_tool).collect()
    }

    /// A description that quotes a case passes that case and teaches nothing.
    fn pastes(&self, case: &Case) -> bool {
        let spaced = |words: &[String]| format!(" {} ", words.join(" "));
        let [before, after] = [&self.before, &self.after].map(|text| spaced(&words(text)));
        case.turns.iter().any(|turn| {
            let said = words(&turn.user);
            let scale = if turn.user.contains(is_han) { 2 } else { 1 };
            let mut runs = said.windows(said.len().clamp(2 + scale, PASTED_WORDS * scale)).map(spaced);
            runs.any(|run| after.contains(&run) && !before.contains(&run))
        })
    }
}

pub struct Guard<'g> {
    pub config: &'g Config,
    pub cases: &'g [&'g Case],
    pub max_tokens: usize,
}

impl Guard<'_> {
    /// Why the edited tools must not be tried.
    pub fn objection(&self, current: &Snapshot, edited: &Snapshot, edits: &[Edit]) -> Result<Option<String>> {
        if let Some(edit) = edits.iter().find(|edit| self.cases.iter().any(|case| edit.pastes(case))) {
            return Ok(Some(format!("the text for {} pastes from a case", quoted(&edit.tool))));
        }
        if let Some(change) =
            diff::diff(current, edited, self.config)?.changes.iter().find(|it| it.change_type > ChangeType::Patch)
        {
            return Ok(Some(format!("it is more than a patch: {}", change.description)));
        }
        let (before, after) = (lint::lint(current, self.config)?, lint::lint(edited, self.config)?);
        let is_old = |finding: &lint::Finding| {
            before
                .findings
                .iter()
                .any(|it| (it.rule, it.level, &it.path) == (finding.rule, finding.level, &finding.path))
        };
        if let Some(finding) = after.findings.iter().find(|finding| finding.level == Level::Error && !is_old(finding)) {
            return Ok(Some(format!("it adds the lint error {}: {}", finding.rule, finding.message)));
        }
        let tokens = after.cost.total;
        Ok((tokens > self.max_tokens)
            .then(|| format!("it takes {tokens} tokens, past the growth limit of {}", self.max_tokens)))
    }
}

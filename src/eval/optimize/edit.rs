//! A new description for a tool or an argument, and the checks that it must pass before it is tried.

use serde::Serialize;
use serde_json::Value;

use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::base::json::child_pointer;
use crate::base::sentence::{Sentence, named, sentence};
use crate::base::text::{is_han, words};
use crate::diff::{self, Budget, ChangeType};
use crate::eval::Case;
use crate::lint::{self, Context, Cost};
use crate::model::config::{Config, Level};
use crate::model::definition::Definition;
use crate::model::sdk::Sdk;
use crate::model::server::Server;

/// A run of this many words from a case is a paste. A Chinese character counts as half a word.
const PASTED_WORDS: usize = 5;

#[derive(Clone, Serialize)]
pub struct DescriptionEdit {
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    pub before: String,
    pub after: String,
}

fn pointer(argument: Option<&str>) -> String {
    argument
        .map(|name| child_pointer("/inputSchema/properties", name))
        .unwrap_or_default()
}

impl DescriptionEdit {
    /// `None` if there is no such tool or argument, or nothing would change.
    pub fn new(
        tools: &[Definition],
        tool: &str,
        argument: Option<&str>,
        after: &str,
    ) -> Option<Self> {
        let holder = tools
            .iter()
            .find(|it| it.name() == tool)?
            .0
            .pointer(&pointer(argument))?
            .as_object()?;
        let (before, after) = (
            holder
                .get("description")
                .and_then(Value::as_str)
                .unwrap_or_default(),
            after.trim(),
        );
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
            let texts = arguments.filter_map(|(name, schema)| {
                Some((Some(name.as_str()), schema["description"].as_str()?))
            });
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
            let mut runs = said
                .windows(said.len().clamp(2 + scale, PASTED_WORDS * scale))
                .map(spaced);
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
    pub fn objection(
        &self,
        current: &Server,
        edited: &Server,
        edits: &[DescriptionEdit],
    ) -> Result<Option<Sentence>> {
        if let Some(edit) = edits
            .iter()
            .find(|edit| self.cases.iter().any(|case| edit.pastes(case)))
        {
            return Ok(Some(sentence![
                "the text for ",
                named(&edit.tool),
                " pastes from a case"
            ]));
        }
        let changes = diff::changes(
            BeforeAfter::new(current, edited),
            self.config.rename_threshold(),
            &Sdk::ALL,
            &mut Budget::new(),
        )?;
        if let Some(change) = changes
            .iter()
            .find(|it| it.change_type() != Some(ChangeType::Patch))
        {
            return Ok(Some(sentence![
                "it is more than a patch: ",
                change.topic().name(),
                " in ",
                named(&change.item.name)
            ]));
        }
        let tokens = Cost::of(edited)?.total();
        let findings = |server, tokens| {
            let departed = None;
            lint::findings(server, self.config, Context { tokens, departed })
        };
        let before = findings(current, Cost::of(current)?.total())?;
        let after = findings(edited, tokens)?;
        let is_old = |finding: &lint::Finding| {
            before.iter().any(|it| {
                it.rule.id == finding.rule.id
                    && it.level == finding.level
                    && it.item == finding.item
                    && it.pointer == finding.pointer
            })
        };
        if let Some(finding) = after
            .iter()
            .find(|finding| finding.level == Level::Error && !is_old(finding))
        {
            return Ok(Some(sentence![
                "it adds the lint error ",
                finding.rule.id,
                ": ",
                &finding.message
            ]));
        }
        Ok((tokens > self.max_tokens).then(|| {
            sentence![
                "it takes ",
                tokens,
                " tokens, past the growth limit of ",
                self.max_tokens
            ]
        }))
    }
}

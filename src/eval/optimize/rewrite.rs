//! Asks for better descriptions, showing only the training cases that failed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::edit::DescriptionEdit;
use crate::base::sentence::Sentence;
use crate::base::similarity::terms;
use crate::eval::providers::{Message, Model, ModelRequest};
use crate::eval::{Bench, Case, Trial};
use crate::model::definition::Definition;

const MAX_FAILURES_SHOWN: usize = 12;
const MOCK_EDITS: usize = 2;
const SYSTEM: &str = "You improve the descriptions of tools so that a language model calls them correctly. Read the \
    failures, find what misled the model, and call set_description once for each description that you change. Say \
    what the tool does, when to use it and when not to. Stay true to the schema, keep it short, and never copy a \
    user's words: the result is tested on other requests.";

pub struct FailedCase<'f> {
    pub case: &'f Case,
    pub trial: &'f Trial,
}

/// An earlier edit that did not stay, so that a round does not repeat its mistake.
pub struct RejectedEdit<'r> {
    pub edit: &'r DescriptionEdit,
    pub reason: &'r Sentence,
}

pub fn propose(
    bench: &Bench,
    model: &Model,
    tools: &[Definition],
    failures: &[FailedCase<'_>],
    rejected: &[RejectedEdit<'_>],
    round: usize,
) -> Result<Vec<DescriptionEdit>, String> {
    if model.is_mock() {
        return Ok(add_keywords(tools, failures, rejected));
    }
    let shown = |it: &FailedCase<'_>| json!({"user": Value::from_iter(it.case.turns.iter().map(|turn| &*turn.user)), "calls": it.trial.calls, "problem": it.trial.reason});
    let question = format!(
        "Tools: {}\n\nFailures: {}\n\nAlready tried, and not kept: {}",
        Value::from_iter(
            tools
                .iter()
                .map(|it| json!({"name": it.name(), "description": it.description(), "inputSchema": it.input()}))
        ),
        Value::from_iter(failures.iter().take(MAX_FAILURES_SHOWN).map(shown)),
        Value::from_iter(
            rejected.iter().rev().take(MAX_FAILURES_SHOWN).map(|it| json!({"tool": it.edit.tool, "argument": it.edit.argument, "description": it.edit.after, "why not": it.reason}))
        ),
    );
    let request = ModelRequest {
        system: SYSTEM,
        messages: &[Message::User(question)],
        tools: &[set_description(tools)],
        repeat: round,
    };
    let reply = bench.runtime.block_on(bench.client.ask(model, &request));
    let reply = reply.map_err(|no_reply| no_reply.to_string())?;

    // A model without tool calls may write the same objects as text.
    let written = crate::base::json::embedded(&reply.text).unwrap_or_default();
    let listed = [&written, &written["edits"], &written["tools"]]
        .into_iter()
        .find_map(Value::as_array);
    let proposals = reply
        .calls
        .iter()
        .map(|call| &call.arguments)
        .chain(listed.map_or(std::slice::from_ref(&written), Vec::as_slice));
    let edit = |it: &Value| {
        let argument = it["argument"].as_str().filter(|name| !name.is_empty());
        DescriptionEdit::new(
            tools,
            it["tool"].as_str().or(it["name"].as_str())?,
            argument,
            it["description"].as_str()?,
        )
    };
    Ok(proposals.filter_map(edit).collect())
}

fn set_description(tools: &[Definition]) -> Definition {
    let properties = json!({
        "tool": {"type": "string", "enum": Value::from_iter(tools.iter().map(Definition::name))},
        "description": {"type": "string", "description": "The whole new description"},
        "argument": {"type": "string", "description": "Leave out to describe the tool itself"},
    });
    Definition(json!({
        "name": "set_description",
        "description": "Replaces the description of a tool, or of one of its arguments.",
        "inputSchema": {"type": "object", "properties": properties, "required": ["tool", "description"]},
    }))
}

/// The mock's rewrite: the tools most often passed over gain words from the requests that they missed.
fn add_keywords(
    tools: &[Definition],
    failures: &[FailedCase<'_>],
    rejected: &[RejectedEdit<'_>],
) -> Vec<DescriptionEdit> {
    let mut missed: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for failure in failures {
        let Some((expected, _)) = &failure.trial.confusion else {
            continue;
        };
        let turns = failure
            .case
            .turns
            .iter()
            .filter(|turn| turn.expected.tools.contains(expected));
        missed
            .entry(expected)
            .or_default()
            .extend(turns.flat_map(|turn| terms(&turn.user)));
    }
    let edit = |tool: &Definition| {
        let known = terms(&format!("{} {}", tool.name(), tool.description()));
        let new = missed
            .get(tool.name())?
            .difference(&known)
            .filter(|term| !term.contains(|it: char| it.is_ascii_digit()));
        let keywords: Vec<&str> = new.take(8).map(String::as_str).collect();
        let text = format!("{} Keywords: {}.", tool.description(), keywords.join(", "));
        DescriptionEdit::new(tools, tool.name(), None, &text).filter(|edit| {
            !keywords.is_empty() && rejected.iter().all(|it| it.edit.after != edit.after)
        })
    };
    let mut edits: Vec<DescriptionEdit> = tools.iter().filter_map(edit).collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(missed.get(&*edit.tool).map(BTreeSet::len)));
    edits.truncate(MOCK_EDITS);
    edits
}

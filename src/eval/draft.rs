//! Has a model write cases for a snapshot, and drops those that would teach nothing.

use futures::StreamExt;
use serde_json::{Map, Value, json};

use super::bench::Bench;
use super::providers::{Message, Model, ModelRequest, NoReply, ToolCall};
use super::toolbox::Toolbox;
use crate::base::error::{Error, Result};
use crate::base::similarity::{Profile, candidates, dice, terms};
use crate::base::text::{clip, words};
use crate::base::{json, parallel};
use crate::model::definition::Definition;
use crate::schema;

/// The share of terms from which two tools may be confused.
const ALIKE: f64 = 0.45;
const SYSTEM: &str = "You write test cases for an assistant that has tools. Call write_case once. The request is what \
    a real user would type: plain words, with concrete values for all that the tool needs, and never the tool's name. \
    The arguments are those that the right call would have.";

#[derive(Default)]
pub struct Draft {
    /// As they are written in a file.
    pub cases: Vec<Value>,
    pub quoting_the_name: usize,
    pub failing_the_schema: usize,
    pub unanswered: usize,
}

/// A request for `tool`, and if there is a rival, one that the rival does not fit.
struct Brief<'t> {
    tool: &'t Definition,
    rival: Option<&'t Definition>,
}

pub fn draft(bench: &Bench, model: &Model, toolbox: &Toolbox) -> Result<Draft> {
    let briefs = briefs(&toolbox.tools);
    let asking = futures::stream::iter(&briefs)
        .map(|brief| ask(bench, model, brief))
        .buffered(bench.client.limits.concurrency);
    let answers: Vec<_> = bench.runtime.block_on(asking.collect());
    let mut draft = Draft::default();
    for (Brief { tool, rival }, answer) in briefs.iter().zip(answers) {
        let written = answer.map_err(|cause| {
            Error::Unavailable(format!(
                "{model} could not draft a case for {}: {cause}.",
                tool.name()
            ))
        })?;
        let Some(request) = written["request"]
            .as_str()
            .map(str::trim)
            .filter(|it| !it.is_empty())
        else {
            draft.unanswered += 1;
            continue;
        };
        let arguments = match &written["arguments"] {
            Value::Null => json!({}),
            Value::String(text) => json::embedded(text).unwrap_or_default(),
            other => other.clone(),
        };
        let call = ToolCall {
            id: String::new(),
            name: tool.name().to_owned(),
            arguments,
        };
        if quotes(request, tool.name()) {
            draft.quoting_the_name += 1;
        } else if toolbox.fault(&call).is_some() {
            draft.failing_the_schema += 1;
        } else {
            let id = rival.map_or(call.name.clone(), |rival| {
                format!("{}-not-{}", call.name, rival.name())
            });
            let mut case =
                json!({"id": id, "user_instruction": request, "expected_tool": call.name});
            if let Some(rival) = rival {
                case["expected_not_tool"] = rival.name().into();
            }
            let params = stated(&call.arguments, request);
            if !params.is_empty() {
                case["expected_params"] = params.into();
            }
            draft.cases.push(case);
        }
    }
    Ok(draft)
}

/// One for each tool, and one more against the tool that is most like it.
fn briefs(tools: &[Definition]) -> Vec<Brief<'_>> {
    let profiles: Vec<_> = tools
        .iter()
        .map(|it| Profile::new(it.name(), Some(it.description()), []))
        .collect();
    let terms: Vec<_> = tools
        .iter()
        .map(|it| terms(&format!("{} {}", it.name(), clip(it.description(), 200))))
        .collect();
    let mut nearest = vec![(ALIKE, None); tools.len()];
    for (own, other) in candidates(&profiles, &profiles)
        .into_iter()
        .filter(|(own, other)| own != other)
    {
        let likeness = dice(&terms[own], &terms[other]);
        if likeness > nearest[own].0 {
            nearest[own] = (likeness, Some(&tools[other]));
        }
    }
    let contrasts = tools
        .iter()
        .zip(nearest)
        .filter(|(_, (_, rival))| rival.is_some())
        .map(|(tool, (_, rival))| Brief { tool, rival });
    tools
        .iter()
        .map(|tool| Brief { tool, rival: None })
        .chain(contrasts)
        .collect()
}

async fn ask(bench: &Bench, model: &Model, brief: &Brief<'_>) -> Result<Value, String> {
    if model.is_mock() {
        return Ok(from_description(brief));
    }
    let mut question = format!("Write a case for this tool: {}", brief.tool.as_sent());
    if let Some(rival) = brief.rival {
        question += "\n\nThe request must be one for which this similar tool is wrong: ";
        question += &rival.as_sent().to_string();
    }
    let properties = json!({
        "request": {"type": "string", "description": "What the user types"},
        "arguments": {"type": "object", "description": "The arguments of the call that answers it"},
    });
    let schema =
        json!({"type": "object", "properties": properties, "required": ["request", "arguments"]});
    let tools = [Definition(
        json!({"name": "write_case", "description": "Saves one test case.", "inputSchema": schema}),
    )];
    let request = ModelRequest {
        system: SYSTEM,
        messages: &[Message::User(question)],
        tools: &tools,
        repeat: 0,
    };
    let reply = match bench.client.ask(model, &request).await {
        Ok(reply) => reply,
        // One reply that rambles until it is cut off should not cost the other cases.
        Err(NoReply::Stopped(_)) => return Ok(Value::Null),
        Err(NoReply::ProviderFailed(cause)) => return Err(cause),
    };
    // A model without tool calls may write the same object as text.
    Ok(reply
        .calls
        .into_iter()
        .next()
        .map(|call| call.arguments)
        .or_else(|| json::embedded(&reply.text))
        .unwrap_or_default())
}

/// The mock's case: the description's own words, and the smallest arguments that fit.
fn from_description(Brief { tool, rival }: &Brief<'_>) -> Value {
    let arguments = parallel::deep(|| schema::smallest_example(tool.input()))
        .ok()
        .flatten()
        .filter(Value::is_object)
        .unwrap_or(json!({}));
    let opening = tool
        .description()
        .split(['\n', '。'])
        .flat_map(|line| line.split(". "))
        .next()
        .unwrap_or_default();
    let shared = rival.map(|it| terms(it.description())).unwrap_or_default();
    let is_own = |word: &&str| {
        !quotes(word, tool.name()) && (terms(word).is_empty() || !terms(word).is_subset(&shared))
    };
    let request = opening
        .split_whitespace()
        .filter(is_own)
        .take(40)
        .collect::<Vec<_>>()
        .join(" ");
    let details: String = json::members(&arguments)
        .map(|(key, it)| format!(", {} {}", words(key).join(" "), json::as_text(it)))
        .collect();
    json!({"request": format!("Please: {}{details}", request.trim_end_matches('.')), "arguments": arguments})
}

fn quotes(request: &str, name: &str) -> bool {
    request
        .split(|it: char| !it.is_alphanumeric() && !"_-.".contains(it))
        .any(|word| word.trim_matches(['.', '-']).eq_ignore_ascii_case(name))
}

/// The arguments whose values the request says. Any other could rightly differ.
fn stated(arguments: &Value, request: &str) -> Map<String, Value> {
    fn is_said(value: &Value, request: &str) -> bool {
        match value {
            Value::String(text) => !text.is_empty() && request.contains(text.as_str()),
            Value::Number(number) => request
                .split(|it: char| !it.is_ascii_digit() && it != '.')
                .any(|it| it.trim_matches('.') == number.as_str()),
            Value::Array(items) => {
                !items.is_empty() && items.iter().all(|item| is_said(item, request))
            }
            Value::Object(members) => {
                !members.is_empty() && members.values().all(|member| is_said(member, request))
            }
            Value::Bool(_) | Value::Null => false,
        }
    }
    json::members(arguments)
        .filter(|(_, it)| is_said(it, request))
        .map(|(key, it)| (key.clone(), it.clone()))
        .collect()
}

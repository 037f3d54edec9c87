//! Chat Completions, as OpenAI, DashScope and compatible servers speak it.

use serde_json::{Value, json};

use super::conversation::{Message, Reply, Request, Stop, ToolCall, Usage, parameters};
use super::model::Remote;

/// Parameters that one model demands and another refuses.
#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    old_token_limit: bool,
    no_reasoning: bool,
    no_thinking: bool,
}

impl Dialect {
    pub fn of(model: &Remote) -> Self {
        let is_qwen = model.provider.name == "qwen";
        Self {
            old_token_limit: is_qwen,
            no_reasoning: false,
            no_thinking: is_qwen,
        }
    }

    /// The dialect to try after a refusal that names one of these parameters.
    pub fn after(self, refusal: &str) -> Option<Self> {
        let limit = if self.old_token_limit {
            "max_tokens"
        } else {
            "max_completion_tokens"
        };
        let next = Self {
            old_token_limit: self.old_token_limit ^ refusal.contains(limit),
            no_reasoning: self.no_reasoning ^ refusal.contains("reasoning_effort"),
            no_thinking: self.no_thinking ^ refusal.contains("enable_thinking"),
        };
        (next != self).then_some(next)
    }
}

pub fn body(model: &str, request: &Request<'_>, max_tokens: u32, dialect: Dialect) -> Value {
    let mut messages = vec![json!({"role": "system", "content": request.system})];
    for message in request.messages {
        match message {
            Message::User(text) => messages.push(json!({"role": "user", "content": text})),
            Message::Assistant(reply) => messages.push(assistant(reply)),
            Message::Results(results) => {
                messages.extend(results.iter().map(
                    |it| json!({"role": "tool", "tool_call_id": it.call_id, "content": it.content}),
                ));
            }
        }
    }
    let mut body = json!({"model": model, "messages": messages});
    body[if dialect.old_token_limit {
        "max_tokens"
    } else {
        "max_completion_tokens"
    }] = max_tokens.into();
    if !request.tools.is_empty() {
        let function = |it: &crate::model::definition::Definition| json!({"name": it.name(), "description": it.description(), "parameters": parameters(it)});
        body["tools"] = request
            .tools
            .iter()
            .map(|tool| json!({"type": "function", "function": function(tool)}))
            .collect();
    }
    if dialect.no_reasoning {
        body["reasoning_effort"] = "none".into();
    }
    if dialect.no_thinking {
        body["enable_thinking"] = false.into();
    }
    body
}

/// Some servers refuse a history without their reasoning or signatures, and others one with keys that they do not know.
fn assistant(reply: &Reply) -> Value {
    let with = |mut own: Value, raw: &Value, keys: &[&str]| {
        keys.iter()
            .filter(|key| !raw[key].is_null())
            .for_each(|key| own[key] = raw[key].clone());
        own
    };
    let mut message = json!({"role": "assistant", "content": reply.text});
    let call = |(index, call): (usize, &ToolCall)| {
        let own = json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments_text()}});
        with(
            own,
            &reply.raw["tool_calls"][index],
            &["extra_content", "thought_signature"],
        )
    };
    if !reply.calls.is_empty() {
        message["tool_calls"] = reply.calls.iter().enumerate().map(call).collect();
    }
    with(
        message,
        &reply.raw,
        &[
            "reasoning_content",
            "reasoning",
            "reasoning_details",
            "extra_content",
        ],
    )
}

pub fn reply(answer: &Value) -> Result<Reply, Stop> {
    let choice = &answer["choices"][0];
    let message = &choice["message"];
    match choice["finish_reason"].as_str() {
        Some("length") => return Err(Stop::CutOff),
        Some("content_filter") => return Err(Stop::Filtered),
        Some(other @ ("error" | "insufficient_system_resource")) => {
            return Err(Stop::Unfinished(other.to_owned()));
        }
        _ if message["refusal"].as_str().is_some_and(|it| !it.is_empty()) => {
            return Err(Stop::Refused);
        }
        _ if !message.is_object() => return Err(Stop::Unreadable),
        _ => {}
    }
    let call = |(index, call): (usize, &Value)| {
        let id = call["id"]
            .as_str()
            .filter(|it| !it.is_empty())
            .map_or_else(|| format!("call_{index}"), str::to_owned);
        ToolCall::from_text(
            id,
            &call["function"]["name"],
            &call["function"]["arguments"],
        )
    };
    Ok(Reply {
        text: message["content"].as_str().unwrap_or_default().to_owned(),
        calls: message["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(call)
            .collect(),
        usage: Usage::read(&answer["usage"], &["prompt_tokens"], "completion_tokens"),
        raw: message.clone(),
    })
}

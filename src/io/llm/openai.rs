//! Chat Completions, as OpenAI, DashScope and compatible servers speak it.

use serde_json::{Value, json};

use super::model::Remote;
use super::{Call, Message, Reply, Request, Usage, parameters};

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
        Self { old_token_limit: is_qwen, no_reasoning: model.name.starts_with("gpt-5.6"), no_thinking: is_qwen }
    }

    /// The dialect to try after a refusal that names one of these parameters.
    pub fn after(self, refusal: &str) -> Option<Self> {
        let limit = if self.old_token_limit { "max_tokens" } else { "max_completion_tokens" };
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
            Message::Assistant(reply) if reply.calls.is_empty() => {
                messages.push(json!({"role": "assistant", "content": reply.text}))
            }
            Message::Assistant(reply) => {
                // Servers parse the history too, and refuse malformed arguments in it.
                let arguments =
                    |call: &Call| if call.arguments.is_object() { call.arguments.to_string() } else { "{}".to_owned() };
                let calls = reply.calls.iter().map(|it| json!({"id": it.id, "type": "function", "function": {"name": it.name, "arguments": arguments(it)}}));
                messages
                    .push(json!({"role": "assistant", "content": reply.text, "tool_calls": Value::from_iter(calls)}));
            }
            Message::Results(results) => {
                messages.extend(
                    results.iter().map(|it| json!({"role": "tool", "tool_call_id": it.call_id, "content": it.content})),
                );
            }
        }
    }
    let mut body = json!({"model": model, "messages": messages});
    body[if dialect.old_token_limit { "max_tokens" } else { "max_completion_tokens" }] = max_tokens.into();
    if !request.tools.is_empty() {
        let function = |it: &crate::snapshot::Definition| json!({"name": it.name(), "description": it.description(), "parameters": parameters(it)});
        body["tools"] =
            request.tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect();
    }
    if dialect.no_reasoning {
        body["reasoning_effort"] = "none".into();
    }
    if dialect.no_thinking {
        body["enable_thinking"] = false.into();
    }
    body
}

pub fn reply(answer: &Value) -> Option<Reply> {
    let message = Some(&answer["choices"][0]["message"]).filter(|message| message.is_object())?;
    let call = |(index, call): (usize, &Value)| Call {
        id: call["id"].as_str().map_or_else(|| format!("call_{index}"), str::to_owned),
        name: call["function"]["name"].as_str().unwrap_or_default().to_owned(),
        arguments: match &call["function"]["arguments"] {
            Value::String(text) if !text.trim().is_empty() => {
                serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
            }
            Value::String(_) | Value::Null => json!({}),
            parsed => parsed.clone(),
        },
    };
    Some(Reply {
        text: message["content"].as_str().or(message["refusal"].as_str()).unwrap_or_default().to_owned(),
        calls: message["tool_calls"].as_array().into_iter().flatten().enumerate().map(call).collect(),
        usage: Usage::read(&answer["usage"], &["prompt_tokens"], "completion_tokens"),
        blocks: Value::Null,
    })
}

pub fn was_cut_off(answer: &Value) -> bool {
    answer["choices"][0]["finish_reason"] == "length"
}

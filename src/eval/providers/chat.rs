//! Chat Completions, as OpenAI, DashScope and compatible servers speak it.

use serde_json::{Value, json};

use super::conversation::{Message, ModelRequest, Reply, StopReason, ToolCall, Usage, parameters};
use super::model::Remote;
use crate::base::json;
use crate::model::definition::Definition;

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
        let mut next = self;
        if refusal.contains(self.token_limit_key()) {
            next.old_token_limit = !self.old_token_limit;
        }
        if refusal.contains("reasoning_effort") {
            next.no_reasoning = !self.no_reasoning;
        }
        if refusal.contains("enable_thinking") {
            next.no_thinking = !self.no_thinking;
        }
        (next != self).then_some(next)
    }

    fn token_limit_key(self) -> &'static str {
        if self.old_token_limit {
            "max_tokens"
        } else {
            "max_completion_tokens"
        }
    }
}

pub fn body(model: &str, request: &ModelRequest<'_>, max_tokens: u32, dialect: Dialect) -> Value {
    let mut messages = vec![json!({"role": "system", "content": request.system})];
    for message in request.messages {
        match message {
            Message::User(text) => messages.push(json!({"role": "user", "content": text})),
            Message::Assistant(reply) => messages.push(assistant(reply)),
            Message::Results(results) => {
                for result in results {
                    let (id, content) = (&result.call_id, &result.content);
                    messages.push(json!({"role": "tool", "tool_call_id": id, "content": content}));
                }
            }
        }
    }
    let mut body = json!({"model": model, "messages": messages});
    body[dialect.token_limit_key()] = max_tokens.into();
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if dialect.no_reasoning {
        body["reasoning_effort"] = "none".into();
    }
    if dialect.no_thinking {
        body["enable_thinking"] = false.into();
    }
    body
}

fn tool(definition: &Definition) -> Value {
    let function = json!({
        "name": definition.name(),
        "description": definition.description(),
        "parameters": parameters(definition),
    });
    json!({"type": "function", "function": function})
}

/// Some servers refuse a history without their reasoning or signatures, and others one with keys
/// that they do not know. So only the known keys are copied from the reply as it came.
fn assistant(reply: &Reply) -> Value {
    let mut calls = Vec::new();
    for (index, call) in reply.calls.iter().enumerate() {
        let function = json!({"name": call.name, "arguments": call.arguments_text()});
        let mut sent = json!({"id": call.id, "type": "function", "function": function});
        copy_keys(
            &reply.raw["tool_calls"][index],
            &mut sent,
            &["extra_content", "thought_signature"],
        );
        calls.push(sent);
    }
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    copy_keys(
        &reply.raw,
        &mut message,
        &[
            "reasoning_content",
            "reasoning",
            "reasoning_details",
            "extra_content",
        ],
    );
    message
}

fn copy_keys(from: &Value, to: &mut Value, keys: &[&str]) {
    for key in keys {
        if !from[key].is_null() {
            to[key] = from[key].clone();
        }
    }
}

pub fn reply(answer: &Value) -> Result<Reply, StopReason> {
    let choice = &answer["choices"][0];
    let message = &choice["message"];
    match choice["finish_reason"].as_str() {
        Some("length") => return Err(StopReason::CutOff),
        Some("content_filter") => return Err(StopReason::Filtered),
        Some(other @ ("error" | "insufficient_system_resource")) => {
            return Err(StopReason::Unfinished(other.to_owned()));
        }
        _ if message["refusal"]
            .as_str()
            .is_some_and(|text| !text.is_empty()) =>
        {
            return Err(StopReason::Refused);
        }
        _ if !message.is_object() => return Err(StopReason::Unreadable),
        _ => {}
    }
    let mut calls = Vec::new();
    for (index, call) in json::items(&message["tool_calls"]).enumerate() {
        // Some local servers leave the id out.
        let id = match call["id"].as_str() {
            None | Some("") => format!("call_{index}"),
            Some(id) => id.to_owned(),
        };
        let function = &call["function"];
        calls.push(ToolCall::from_text(
            id,
            &function["name"],
            &function["arguments"],
        ));
    }
    Ok(Reply {
        text: message["content"].as_str().unwrap_or_default().to_owned(),
        calls,
        usage: Usage::read(&answer["usage"], &["prompt_tokens"], "completion_tokens"),
        raw: message.clone(),
    })
}

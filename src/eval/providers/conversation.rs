//! A conversation with a model, whichever way it is sent.

use serde::Serialize;
use serde_json::Value;

use crate::model::definition::Definition;

/// In a system prompt, the context of a case follows this.
pub const CONTEXT: &str = "What is known so far: ";

pub struct ModelRequest<'r> {
    pub system: &'r str,
    pub messages: &'r [Message],
    pub tools: &'r [Definition],
    /// Tells repeats of one request apart in the cache.
    pub repeat: usize,
}

pub enum Message {
    User(String),
    Assistant(Reply),
    Results(Vec<ToolResult>),
}

#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: Usage,
    /// As the provider sent it. Its reasoning and signatures must come back unchanged.
    pub(super) raw: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct ToolCall {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    /// An object, unless the model wrote something else. Text that is not JSON is kept as a string.
    pub arguments: Value,
}

impl ToolCall {
    /// Both of OpenAI's formats write the arguments as JSON text.
    pub(super) fn from_text(id: String, name: &Value, arguments: &Value) -> Self {
        let arguments = match arguments {
            Value::String(text) if !text.trim().is_empty() => {
                crate::base::json_text::read(text).unwrap_or_else(|_| text.as_str().into())
            }
            Value::String(_) | Value::Null => serde_json::json!({}),
            parsed => parsed.clone(),
        };
        Self {
            id,
            name: name.as_str().unwrap_or_default().to_owned(),
            arguments,
        }
    }

    /// Servers parse the history too, and refuse malformed arguments in it.
    pub(super) fn arguments_text(&self) -> String {
        if self.arguments.is_object() {
            self.arguments.to_string()
        } else {
            "{}".to_owned()
        }
    }
}

/// Why a reply is no answer. Scoring one would fail an expected call, and pass a forbidden one.
#[derive(Debug, thiserror::Error)]
pub enum StopReason {
    #[error("the reply was cut off; raise --max-tokens")]
    CutOff,
    #[error("the conversation overflowed the model's context")]
    Overflowed,
    #[error("the provider's content filter stopped the reply")]
    Filtered,
    #[error("the model refused to answer")]
    Refused,
    #[error("the reply did not finish ({0})")]
    Unfinished(String),
    #[error("the answer is not a completion in this provider's format; check the base URL")]
    Unreadable,
}

pub struct ToolResult {
    pub call_id: String,
    pub content: String,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
}

impl Usage {
    pub(super) fn read(usage: &Value, inputs: &[&str], output: &str) -> Self {
        let count = |key: &&str| usage[*key].as_u64().unwrap_or(0);
        Self {
            input: inputs.iter().map(count).fold(0, u64::saturating_add),
            output: count(&output),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
    }
}

/// Providers want an object with `properties`, even for a tool that takes nothing.
pub fn parameters(tool: &Definition) -> Value {
    if tool.input().is_object() {
        tool.input().clone()
    } else {
        serde_json::json!({"type": "object", "properties": {}})
    }
}

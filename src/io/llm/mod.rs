//! Model providers: one conversation type, two wire formats, and a client that is careful with requests.
//!
//! The formats are written here, not taken from a client crate, because an evaluation must see what such crates
//! hide or repair: malformed arguments, `Retry-After`, and the exact request, which is the cache key.

mod anthropic;
mod cache;
mod client;
mod mock;
mod model;
mod openai;

use serde::Serialize;
use serde_json::Value;

pub use self::cache::Cache;
pub use self::client::{Client, Limits};
pub use self::model::{Endpoints, Model};
use crate::snapshot::Definition;

pub struct Request<'r> {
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
    pub calls: Vec<Call>,
    pub usage: Usage,
    /// Anthropic wants its own content blocks back unchanged.
    blocks: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct Call {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    /// An object, unless the model wrote something else. Text that is not JSON is kept as a string.
    pub arguments: Value,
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
    fn read(usage: &Value, inputs: &[&str], output: &str) -> Self {
        let count = |key: &&str| usage[*key].as_u64().unwrap_or(0);
        Self { input: inputs.iter().map(count).fold(0, u64::saturating_add), output: count(&output) }
    }

    pub fn add(&mut self, other: Self) {
        (self.input, self.output) = (self.input.saturating_add(other.input), self.output.saturating_add(other.output));
    }
}

/// Providers want an object with `properties`, even for a tool that takes nothing.
fn parameters(tool: &Definition) -> Value {
    if tool.input().is_object() {
        tool.input().clone()
    } else {
        serde_json::json!({"type": "object", "properties": {}})
    }
}

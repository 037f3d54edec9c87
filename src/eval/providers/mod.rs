//! Model providers: one conversation type, three wire formats, and a client that is careful with requests.
//!
//! The formats are written here, not taken from a client crate, because an evaluation must see what such crates
//! hide or repair: malformed arguments, `Retry-After`, and the exact request, which is the cache key.

mod anthropic;
mod cache;
mod chat;
mod client;
mod conversation;
mod mock;
mod model;
mod responses;

pub use self::cache::Cache;
pub use self::client::{Limits, ModelClient, NoReply};
pub use self::conversation::{CONTEXT, Message, ModelRequest, ToolCall, ToolResult, Usage};
pub use self::model::{EXAMPLE_MODEL, Endpoints, Model, OpenaiApi};

//! What a server sends to a web API, and what the stand-in answers.

mod graphql;
mod replies;
mod request;

pub use self::replies::{LOGIN_TOKEN, Replies, ReplyKind};
pub use self::request::{ApiRequest, EMPTY_OBJECT, Route};

//! The pull-request comment. What a reviewer must see stands before the first fold, and stays short.

mod changes;
mod compose;
mod findings;
mod layout;
mod lead;
mod live;

pub use self::compose::{MAX_COMMENT_BYTES, comment, failure};

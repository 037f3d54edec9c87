//! GitHub's REST API: git objects that a shallow clone lacks, pull requests, and the one comment.

mod api;
mod comment;
mod objects;
mod pulls;

pub use self::api::Api;
pub use self::comment::Posting;
pub use self::objects::{Commit, ListedFile};
pub use self::pulls::{PullRequest, RepositoryName};

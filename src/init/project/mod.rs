//! What a repository shows about building its servers, so that `init` can write a workflow.

mod compiled;
mod formatters;
mod node;
mod python;
mod site;
mod survey;

pub use self::formatters::formatter_advice;
pub use self::survey::{Project, survey};

pub use self::site::is_in_clone;

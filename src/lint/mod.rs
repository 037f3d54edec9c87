//! Findings about one server: the specification, real clients, its text, and what helps a model call a tool.

mod cost;
mod design;
mod finding;
mod portability;
mod registry;
mod rule;
mod run;
mod spec;
mod subject;
mod text;
mod vocabulary;

pub use self::cost::Cost;
pub use self::finding::Finding;
pub use self::registry::{Group, rule_ids, rule_named, rule_names, rules};
pub use self::rule::Rule;
pub use self::run::{Recheck, findings, recheck, sort};
pub use self::subject::{Departed, Occasion};
pub use self::text::stale_caller::stale_callers;

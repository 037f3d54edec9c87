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
pub use self::finding::{Age, Culprit, Finding, Site};
pub use self::registry::rules;
pub use self::rule::{Group, Problem, Rule};
pub use self::run::{ChosenRules, chosen_findings, findings, sort};
pub use self::subject::{Context, Departed, DepartedItem};
pub use self::text::stale_caller::{RULE as STALE_CALLER, stale_callers};
pub use self::text::token_budget::RULE as TOKEN_BUDGET;

pub use self::text::hidden_instructions::RULE as HIDDEN_INSTRUCTIONS;

pub use self::portability::too_many_tools::together as too_many_tools_together;
pub use self::text::dead_name::{DeadName, KnownServers, RULE as DEAD_NAME, dead_names};

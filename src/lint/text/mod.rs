//! Rules about a server's text: what it hides, what it has outlived, and what it costs.

mod current_lines;
pub mod dead_name;
pub mod hidden_instructions;
pub mod invisible_characters;
mod listed_names;
pub mod not_static;
pub mod similar_descriptions;
pub mod stale_caller;
pub mod stale_reference;
pub mod token_budget;

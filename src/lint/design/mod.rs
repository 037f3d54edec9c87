//! Rules C1 to C10: what helps a model choose and call a tool.

pub mod description_quality;
pub mod failure_modes;
pub mod flat_arguments;
pub mod format_example;
pub mod id_source;
pub mod list_to_detail;
pub mod minimal_arguments;
pub mod naming;
pub mod personal_data;
pub mod write_safety;

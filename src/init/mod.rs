//! Adopts a server: its entry, its first snapshot and the steps of its workflow.

pub mod adoption;
pub mod concern;
pub mod consent;
pub mod entry;
pub mod following;
pub mod listed;
pub mod placeholders;
pub mod project;
pub mod writing;

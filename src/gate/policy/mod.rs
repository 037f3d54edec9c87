//! Which settings apply, and the inputs that both sides give under them.

pub mod combine;
pub mod config_file;
pub mod loosening;
pub mod roles;
pub mod rules;
pub mod sides;

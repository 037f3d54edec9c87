//! `probe`.

mod command;
mod plan;
mod shipping;

pub use self::command::ProbeCommand;

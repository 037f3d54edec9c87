//! `probe`.

mod command;
mod plan;
mod rehearsal;
mod shipping;

pub use self::command::ProbeCommand;

pub use self::rehearsal::rehearse;

//! `probe`.

mod command;
mod plan;
mod preview;
mod release;
mod shipping;
mod ways;

pub use self::command::ProbeCommand;
pub use self::preview::findings_without_calls;
pub use self::shipping::{Edition, Shipping};

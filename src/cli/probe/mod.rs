//! `probe`.

mod command;
mod image;
mod listed;
mod plan;
mod preview;
mod release;
mod shipping;

pub use self::command::ProbeCommand;
pub use self::preview::findings_without_calls;
pub use self::shipping::{Edition, Shipping};

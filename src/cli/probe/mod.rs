//! `probe`.

mod command;
mod plan;
mod preview;
mod shipping;

pub use self::command::ProbeCommand;
pub use self::preview::findings_without_calls;
pub use self::shipping::Shipping;

//! Takes the base and the head of a server through the same calls, each in its sandbox.

mod aliases;
mod base;
mod confirming;
mod placeholders;
mod player;
mod run;
mod stage;

pub use self::base::BaseCheckout;
pub use self::player::Pace;
pub use self::run::{Script, rehearse};
pub use self::stage::{Premises, Stage, exclusion, globs};

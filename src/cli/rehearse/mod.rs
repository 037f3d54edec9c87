//! `rehearse`.

mod command;
mod sides;

pub use self::command::RehearseCommand;

//! `init`.

mod command;
mod trial;

pub use self::command::InitCommand;

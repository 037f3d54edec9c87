//! `init`.

mod adoption;
mod command;
mod entry;
mod placeholders;
mod writing;

pub use self::command::InitCommand;

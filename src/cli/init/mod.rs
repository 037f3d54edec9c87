//! `init`.

mod adoption;
mod command;
mod consent;
mod entry;
mod following;
mod placeholders;
mod writing;

pub use self::command::InitCommand;

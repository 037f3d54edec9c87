//! `init`.

mod adoption;
mod command;
mod entry;
mod following;
mod placeholders;
mod writing;

pub use self::command::InitCommand;

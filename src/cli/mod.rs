//! Commands and the Action: arguments in, printing and exit codes out.

mod ack;
mod action;
mod analyze;
mod check;
mod commands;
mod evaluate;
mod flags;
mod init;
mod snapshot;

pub use self::commands::main;

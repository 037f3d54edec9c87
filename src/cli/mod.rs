//! Commands and the Action: arguments in, printing and exit codes out.

mod ack;
mod action;
mod alias;
mod check;
mod commands;
mod diff;
mod ending;
mod evaluate;
mod explain;
mod flags;
mod init;
mod lint;
mod optimize;
mod probe;
mod rehearse;
mod snapshot;
mod targets;

pub use self::commands::main;

//! Starts a server, and leaves nothing of it running.

mod child;
mod logs;
mod orphans;
mod pace;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use self::child::{Process, ProgramRun};

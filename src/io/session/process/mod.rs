//! Starts a server, and leaves nothing of it running.

mod child;
mod logs;
mod orphans;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use self::child::{GRACE, Process, ProgramRun};

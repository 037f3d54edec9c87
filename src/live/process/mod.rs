//! Starts a server, and leaves nothing of it running.

mod child;
mod environment;
mod launch;
mod logs;
mod orphans;
mod pace;
mod programs;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use self::child::{Process, ProgramRun};
pub use self::environment::Inheritance;
pub use self::launch::Launch;
pub use self::pace::Farewell;
pub use self::programs::{Programs, shared_clone};

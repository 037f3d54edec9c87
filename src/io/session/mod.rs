//! Talks to a running server. `snapshot` and `probe` share it.

mod client;
mod connection;
mod http;
mod incoming;
mod interrupts;
mod lists;
mod process;
mod rejections;
mod state;
mod stdio;

pub use self::connection::{Connection, Launch};
pub use self::interrupts::Interrupts;
pub use self::lists::{Extent, open_and_list, read_lists};
pub use self::process::{Inheritance, Process, ProgramRun};
pub use self::state::Session;

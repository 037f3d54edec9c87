//! Linux namespaces in which a server can reach nothing but the stand-in.
//!
//! This program runs itself in three stages. The first makes the namespaces. The second is their
//! first process: it builds the file system, runs the stand-in, and talks to the server on the orders
//! that it reads. The third gives up all privileges, and becomes the server.

mod environment;
mod handle;
#[cfg(target_os = "linux")]
mod inside;
mod key_files;
mod messages;
mod private_files;
mod view;

pub use self::handle::Sandbox;
#[cfg(target_os = "linux")]
pub use self::inside::run_stage;
pub use self::messages::{HomeFiles, Setup};
pub use self::private_files::Disclosure;
pub use self::view::View;

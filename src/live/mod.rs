//! Servers that run: their processes, their sessions, their secrets and their packages.

pub mod artefact;
pub mod capture;
pub mod capture_form;
pub mod interrupts;
pub mod probing;
pub mod process;
pub mod rehearsing;
pub mod sandbox;
pub mod secrets;
pub mod session;
#[cfg(target_os = "linux")]
mod stand_in;

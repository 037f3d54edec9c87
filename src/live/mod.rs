//! Servers that run: their processes, their sessions, their secrets and their packages.

pub mod artefact;
pub mod capture;
pub mod capture_form;
pub mod interrupts;
pub mod probing;
pub mod process;
pub mod secrets;
pub mod session;

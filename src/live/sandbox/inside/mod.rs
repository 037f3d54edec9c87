//! The stages that run in the namespaces.

mod agent;
mod filter;
mod home;
mod limits;
mod mounts;
mod network;
mod settings;
mod stages;

pub use self::stages::run_stage;

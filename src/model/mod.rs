//! A server, its items, and the configuration.

pub mod config;
pub mod explanation;

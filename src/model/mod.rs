//! A server, its items, and the configuration.

pub mod alias;
pub mod client_settings;
pub mod config;
pub mod definition;
pub mod deprecation;
pub mod explanation;
pub mod glob;
pub mod item;
pub mod listing;
pub mod prefixes;
pub mod probe;
pub mod rehearsal;
pub mod results;
pub mod role;
pub mod sdk;
pub mod server;
pub mod shape;
pub mod start;
pub mod topic;
pub mod uri_template;
pub mod workflow;

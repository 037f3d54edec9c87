//! Files, git, live servers, GitHub and model providers.

pub mod alias_home;
pub mod aliases;
pub mod callers;
pub mod client_file;
pub mod console;
pub mod discovery;
pub mod files;
pub mod gather;
pub mod git;
pub mod github;
pub mod listings;
pub mod net;
mod newcomers;
mod probe_files;
pub mod recorded_calls;
pub mod retry;
pub mod revision;
pub mod settings;
pub mod timeline;
pub mod tree;
pub mod variables;
pub mod workspace;

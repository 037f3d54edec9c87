//! Files, git, live servers, GitHub and model providers.

pub mod aliases;
pub mod callers;
pub mod capture;
pub mod capture_form;
pub mod client_file;
pub mod console;
pub mod discovery;
pub mod files;
pub mod gather;
pub mod git;
pub mod github;
pub mod llm;
pub mod net;
mod newcomers;
pub mod packing;
mod probe_files;
pub mod probing;
pub mod project;
pub mod recorded_calls;
mod retry;
pub mod revision;
pub mod secrets;
pub mod session;
pub mod settings;
pub mod timeline;
pub mod tree;
pub mod workspace;

//! Where snapshots come from: files, git and live servers.

pub mod capture;
pub mod console;
pub mod files;
pub mod git;
pub mod github;
pub mod inputs;
pub mod llm;
pub mod net;
mod servers;
pub mod tree;

//! Where snapshots come from: files, git and live servers.

pub mod capture;
pub mod files;
pub mod git;
pub mod inputs;
mod servers;
pub mod tree;

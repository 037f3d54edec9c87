//! Drives the binary as users do, with real git repositories, MCP servers and HTTP on loopback.

mod acknowledgments;
mod action_comment;
mod action_events;
mod agreement;
mod architecture;
mod callers;
mod capture;
mod configuration;
mod diff;
mod eval;
mod eval_loop;
mod fingerprints;
mod forms;
mod git;
mod golden;
mod hostile;
mod init;
mod lint;
mod manual;
mod optimize;
mod policy;
mod proof;
mod python;
mod reports;
mod support;
mod whole_server;

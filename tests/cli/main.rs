//! Drives the binary as users do, with real git repositories, MCP servers and HTTP on loopback.

mod acknowledgments;
mod action_comment;
mod action_events;
mod capture;
mod configuration;
mod diff;
mod eval;
mod forms;
mod git;
mod golden;
mod hostile;
mod lint;
mod manual;
mod optimize;
mod python;
mod reports;
mod support;

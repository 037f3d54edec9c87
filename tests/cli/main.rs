//! Drives the binary as users do, with real git repositories, MCP servers and HTTP on loopback.

mod acknowledgments;
mod action_comment;
mod action_events;
mod agreement;
mod aliases;
mod architecture;
mod baselines;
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
mod probe;
#[cfg(unix)]
mod probe_aliases;
#[cfg(unix)]
mod probe_package;
mod probe_reports;
mod probe_shapes;
#[cfg(unix)]
mod probe_ways;
#[cfg(unix)]
mod probe_wire;
#[cfg(unix)]
mod processes;
mod proof;
mod python;
#[cfg(target_os = "linux")]
mod rehearse;
#[cfg(target_os = "linux")]
mod rehearse_sandbox;
mod released;
mod reports;
mod secrets;
#[cfg(unix)]
mod slips;
mod start;
mod steps;
mod support;
mod vendors;
mod whole_server;

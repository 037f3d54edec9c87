//! The list of commands, and how each ends.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::ending::Ending;
use super::{
    ack, action, alias, check, diff, evaluate, explain, init, lint, optimize, probe, rehearse,
    snapshot,
};
use crate::eval::providers::EXAMPLE_MODEL;
use crate::io::console::{note, print};
use crate::render::{self, Format};

/// The pull-request gate for MCP servers
#[derive(Parser)]
#[command(
    name = "mcp-evolution",
    version,
    propagate_version = true,
    max_term_width = 110,
    after_help = "\
Exit codes: 0 passed, 1 failed, 2 could not run.

Example:
  mcp-evolution init -- node build/server.js   # once; then commit what it wrote
  mcp-evolution snapshot                       # after you change the server
  mcp-evolution check"
)]
struct Cli {
    #[command(subcommand)]
    command: AnyCommand,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum AnyCommand {
    /// Set a repository up: capture the server, and write the configuration and a workflow
    #[command(after_help = "\
Examples:
  mcp-evolution init -- node build/server.js
  mcp-evolution init    # takes the start from server.json
  mcp-evolution init --url https://example.com/mcp
  mcp-evolution init --from .mcp.json")]
    Init(init::InitCommand),
    /// Run the gate: diff, lint, acknowledgments, verdict
    #[command(after_help = "\
Examples:
  mcp-evolution check
  mcp-evolution check --json --new-only
  mcp-evolution check --base old.json --head new.json
  mcp-evolution check --base-ref v1.2.0 --fail-on-breaking false --format changelog")]
    Check(check::CheckCommand),
    /// Call every tool in a sandbox, and compare what the base and the head do
    #[command(after_help = "\
Examples:
  mcp-evolution rehearse
  mcp-evolution rehearse --tool 'create_*' --verbose   # shows each call with its requests")]
    Rehearse(rehearse::RehearseCommand),
    /// Classify the changes between two snapshots
    #[command(
        after_help = "Example:\n  git show main:mcp-tools.json | mcp-evolution diff - mcp-tools.json"
    )]
    Diff(diff::DiffCommand),
    /// Check snapshots or Python server source
    #[command(
        after_help = "Example:\n  mcp-evolution lint mcp-tools.json server.py --client anthropic,gemini"
    )]
    Lint(lint::LintCommand),
    /// Acknowledge the breaks that `check` reports
    #[command(
        after_help = "Example:\n  mcp-evolution ack --reason \"Version 2 takes q instead of query\""
    )]
    Ack(ack::AckCommand),
    /// Keep the old names of renamed tools and arguments working
    #[command(after_help = "\
Examples:
  mcp-evolution alias --until 2027-06-01                  # a row for each rename that `check` reports
  mcp-evolution alias list_issues issues --set action=list")]
    Alias(alias::AliasCommand),
    /// Capture what a running server offers
    #[command(after_help = "\
Examples:
  mcp-evolution snapshot                      # every [[server]] of the configuration
  mcp-evolution snapshot --all -- node build/server.js
  mcp-evolution snapshot --check -- uv run server.py
  MCP_TOKEN=... mcp-evolution snapshot --url https://example.com/mcp")]
    Snapshot(snapshot::SnapshotCommand),
    /// Start the server, and check that it keeps its word
    #[command(after_help = "\
Examples:
  mcp-evolution probe --draft                 # once; then add the values that it lacks
  mcp-evolution probe
  mcp-evolution probe --record                # keep the shapes of the results
  mcp-evolution probe --packed                # as users install it
  mcp-evolution probe -- node build/server.js")]
    Probe(probe::ProbeCommand),
    /// Say what a lint rule, a change category or a caution means
    #[command(after_help = "Example:\n  mcp-evolution explain C9")]
    Explain(explain::ExplainCommand),
    /// Measure how well models use the tools
    #[command(
        after_help = format!("\
Examples:
  mcp-evolution eval --draft cases.yaml --model {EXAMPLE_MODEL}
  mcp-evolution eval --cases cases.yaml --model {EXAMPLE_MODEL}")
    )]
    Eval(evaluate::EvalCommand),
    /// Improve descriptions by trying rewrites on models
    #[command(
        after_help = "Example:\n  mcp-evolution optimize --tools mcp-tools.json --cases cases/ --mock --output better.json"
    )]
    Optimize(optimize::OptimizeCommand),
    /// Run `check` as a GitHub Action, with its inputs in the environment
    #[command(
        after_help = "Example:\n  env INPUT_BASE=old.json INPUT_HEAD=new.json mcp-evolution action"
    )]
    Action,
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  mcp-evolution completions bash > ~/.local/share/bash-completion/completions/mcp-evolution"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

/// Runs the command line. It is public only for the binary, and no part of the API.
pub fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    if let Some(code) = crate::live::sandbox::run_stage() {
        return code;
    }
    let (outcome, format) = match Cli::parse().command {
        AnyCommand::Init(command) => (command.run(), command.output.format()),
        AnyCommand::Check(command) => (command.run(), command.output.format()),
        AnyCommand::Rehearse(command) => (command.run(), command.output.format()),
        AnyCommand::Diff(command) => (command.run(), command.output.format()),
        AnyCommand::Lint(command) => (command.run(), command.output.format()),
        AnyCommand::Ack(command) => (command.run(), command.output.format()),
        AnyCommand::Alias(command) => (command.run(), command.output.format()),
        AnyCommand::Snapshot(command) => (command.run(), command.report.format()),
        AnyCommand::Probe(command) => (command.run(), command.output.format()),
        AnyCommand::Explain(command) => (command.run(), command.output.format()),
        AnyCommand::Eval(command) => (command.run(), command.models.report.format()),
        AnyCommand::Optimize(command) => (command.run(), command.models.report.format()),
        AnyCommand::Action => (action::run(), Format::Text),
        AnyCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mcp-evolution", &mut script);
            (
                print(&String::from_utf8_lossy(&script)).map(|()| Ending::Passed),
                Format::Text,
            )
        }
    };
    let ending = outcome.unwrap_or_else(|error| {
        if format == Format::Json {
            // The exit code and the line below say it, even if this cannot be written.
            _ = render::error_json(&error).and_then(|text| print(&text));
        }
        note(&format!("error: {error}"));
        Ending::NoVerdict
    });
    ending.exit_code()
}

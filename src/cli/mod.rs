//! Arguments in; printing and exit codes out.

mod action;
mod analyze;
mod capture;
mod gate;
mod models;

use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::text::listing;
use crate::io::console::{note, print};
use crate::render::{self, Format, Style};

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
  mcp-evolution snapshot -- node build/server.js   # then commit mcp-tools.json
  mcp-evolution check                              # after capturing a change"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run the gate: diff, lint, acknowledgments, verdict
    #[command(after_help = "\
Examples:
  mcp-evolution check
  mcp-evolution check --base old.json --head new.json
  mcp-evolution check --base-ref v1.2.0 --fail-on-breaking false --format changelog")]
    Check(gate::Check),
    /// Classify the changes between two snapshots
    #[command(after_help = "Example:\n  git show main:mcp-tools.json | mcp-evolution diff - mcp-tools.json")]
    Diff(analyze::Diff),
    /// Check snapshots or Python server source
    #[command(after_help = "Example:\n  mcp-evolution lint mcp-tools.json server.py --client anthropic,gemini")]
    Lint(analyze::Lint),
    /// Acknowledge every break that `check` reports
    #[command(after_help = "Example:\n  mcp-evolution ack --reason \"Version 2 takes q instead of query\"")]
    Ack(gate::Ack),
    /// Capture the tools of a running server
    #[command(after_help = "\
Examples:
  mcp-evolution snapshot -- node build/server.js
  mcp-evolution snapshot --check -- uv run server.py
  MCP_TOKEN=... mcp-evolution snapshot --url https://example.com/mcp")]
    Snapshot(capture::Snapshot),
    /// Say what a lint rule or a change category means
    #[command(after_help = "Example:\n  mcp-evolution explain C9")]
    Explain(analyze::Explain),
    /// Measure how well models use the tools
    #[command(
        after_help = "Example:\n  mcp-evolution eval --tools mcp-tools.json --cases cases/ --model openai:gpt-4.1"
    )]
    Eval(models::Eval),
    /// Improve descriptions by trying rewrites on models
    #[command(
        after_help = "Example:\n  mcp-evolution optimize --tools mcp-tools.json --cases cases/ --mock --output better.json"
    )]
    Optimize(models::Optimize),
    /// Run `check` as a GitHub Action, with its inputs in the environment
    #[command(after_help = "Example:\n  env INPUT_BASE=old.json INPUT_HEAD=new.json mcp-evolution action")]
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

#[derive(Args)]
struct Output {
    /// How to write the report
    #[arg(long, value_enum, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
    /// Show what is folded by default
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

const PLAIN_FORMATS: [Format; 3] = [Format::Text, Format::Json, Format::GithubMarkdown];

impl Output {
    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    fn format_among(&self, allowed: &[Format]) -> Result<Format> {
        let names = allowed.iter().filter_map(Format::to_possible_value).map(|value| value.get_name().to_owned());
        let unsupported = || Error::Usage(format!("this command has only the formats {}.", listing(names, 9)));
        Some(self.format()).filter(|format| allowed.contains(format)).ok_or_else(unsupported)
    }

    fn style(&self) -> Style {
        Style::for_stdout(self.verbose)
    }
}

/// How a command that ran has ended. The values are the exit codes.
enum Ending {
    Passed = 0,
    Failed = 1,
    /// It has said why itself.
    NoVerdict = 2,
}

impl From<bool> for Ending {
    fn from(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// Runs the command line. It is public only for the binary, and no part of the API.
pub fn main() -> ExitCode {
    let (outcome, output) = match Cli::parse().command {
        Command::Check(command) => (command.run(), Some(command.output)),
        Command::Diff(command) => (command.run(), Some(command.output)),
        Command::Lint(command) => (command.run(), Some(command.output)),
        Command::Ack(command) => (command.run(), Some(command.output)),
        Command::Snapshot(command) => (command.run(), Some(command.report)),
        Command::Explain(command) => (command.run(), Some(command.output)),
        Command::Eval(command) => (command.run(), Some(command.setup.report)),
        Command::Optimize(command) => (command.run(), Some(command.setup.report)),
        Command::Action => (crate::cli::action::run().map(Ending::from), None),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "mcp-evolution", &mut script);
            print(&String::from_utf8_lossy(&script));
            (Ok(Ending::Passed), None)
        }
    };
    let ending = outcome.unwrap_or_else(|error| {
        if output.is_some_and(|output| output.format() == Format::Json) {
            print(&render::json(&json!({"ok": false, "error": error.to_string()})).unwrap_or_default());
        }
        note(&format!("error: {error}"));
        Ending::NoVerdict
    });
    ExitCode::from(ending as u8)
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| *seconds > 0.0 && *seconds < 1e7);
    seconds.map(std::time::Duration::from_secs_f64).ok_or("expected a number of seconds above zero")
}

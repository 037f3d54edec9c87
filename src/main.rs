//! The `mcp-evolution` command.

fn main() -> std::process::ExitCode {
    mcp_evolution::run_command_line()
}

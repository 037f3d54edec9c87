//! The `mcp-evolution` command.

// Parsing and linting make many small allocations on several threads, which this serves faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mcp_evolution::run_command_line()
}

//! The `mcp-evolution` command.

// A comparison makes many small allocations, and a short run spends a fifth of its time faulting in their pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mcp_evolution::run_command_line()
}

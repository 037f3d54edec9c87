//! The `mcp-evolution` command.

// A comparison makes many small allocations, and this takes their memory in huge pages, with far fewer faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mcp_evolution::run_command_line()
}

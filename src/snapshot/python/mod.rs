//! Reads the tools of a FastMCP or `mcp` server from its Python source. Nothing is run.

mod docstring;
mod module;
mod reading;
mod tool;
mod types;

pub use self::reading::from_python;

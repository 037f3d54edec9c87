//! Rules from the MCP and JSON Schema specifications.

pub mod accepts_nothing;
pub mod contradictory_hints;
pub mod dangling_ref;
pub mod enum_type_mismatch;
pub mod invalid_default;
pub mod invalid_schema;
pub mod invalid_tool_name;
pub mod missing_root_type;
pub mod unknown_required;

//! Rules from the MCP and JSON Schema specifications.

pub mod accepts_nothing;
pub mod boolean_property;
pub mod contradictory_hints;
pub mod dangling_ref;
pub mod duplicate_item;
pub mod enum_type_mismatch;
pub mod invalid_default;
pub mod invalid_header;
pub mod invalid_member;
pub mod invalid_pattern;
pub mod invalid_schema;
pub mod invalid_template;
pub mod invalid_tool_name;
pub mod invalid_ui_address;
pub mod missing_root_type;
pub mod non_object_output;
pub mod unknown_required;

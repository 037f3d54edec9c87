//! What every other folder needs: errors, safe text, JSON and YAML with positions, exact numbers,
//! and similarity.

pub mod before_after;
pub mod decimal;
pub mod document;
pub mod encoding;
pub mod error;
pub mod json;
pub mod json_extent;
pub mod json_text;
pub mod json_type;
pub mod key_moves;
pub mod ordered;
pub mod outline;
pub mod parallel;
pub mod paths;
pub mod sentence;
pub mod settings_text;
pub mod similarity;
pub mod subset;
pub mod text;
pub mod tokens;
pub mod toml_text;
pub mod yaml;

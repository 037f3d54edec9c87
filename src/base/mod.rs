//! What every other folder needs: errors, safe text, JSON and YAML, exact numbers, similarity and token counts.

pub mod decimal;
pub mod encoding;
pub mod error;
pub mod json;
pub mod parallel;
pub mod similarity;
pub mod text;
pub mod tokens;
pub mod yaml;

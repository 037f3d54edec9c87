//! The settings of editors and agents, which are JSON with comments, or TOML.

use serde_json::Value;

use super::encoding::line_at;
use super::error::{Error, Result};

/// A parser's message may quote a secret, so an error has only the line.
pub fn parse(file: &str, text: &str) -> Result<Value> {
    if file.ends_with(".toml") {
        return toml::from_str(text).map_err(|error| {
            let line = error
                .span()
                .map(|span| line_at(text.as_bytes(), span.start));
            Error::malformed(file, line, "is not valid TOML. Fix that line.")
        });
    }
    jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| {
        Error::malformed(
            file,
            error.line_display(),
            "is not valid JSON. Fix that line.",
        )
    })
}

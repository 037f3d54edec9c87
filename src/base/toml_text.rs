//! TOML with the position of each value, for manifests whose errors and findings name a line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::encoding::line_at;
use super::error::{Error, Result};

pub fn parse<'t>(file: &str, text: &'t str) -> Result<DeTable<'t>> {
    let parsed = DeTable::parse(text).map_err(|error| {
        let line = error
            .span()
            .map(|span| line_at(text.as_bytes(), span.start));
        let cause = format!("is not valid TOML: {}. Fix that line.", error.message());
        Error::malformed(file, line, cause)
    })?;
    Ok(parsed.into_inner())
}

/// The value under dotted keys, such as `project.version`.
pub fn find<'r, 't>(root: &'r DeTable<'t>, dotted: &str) -> Option<&'r Spanned<DeValue<'t>>> {
    let mut keys = dotted.split('.');
    let mut value = root.get(keys.next()?)?;
    for key in keys {
        value = value.get_ref().as_table()?.get(key)?;
    }
    Some(value)
}

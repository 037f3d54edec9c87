//! Reads and writes `mcp-aliases.json`. Every error has its line.

use serde_json::{Map, Value, json};

use crate::base::document::{Document, Syntax};
use crate::base::error::{Error, Result};
use crate::base::key_moves::{KeyMove, key_path};
use crate::base::text::{quoted, suggestion};
use crate::base::{encoding, json};
use crate::model::alias::{Alias, Chain};
use crate::model::config;
use crate::model::item::Origin;

const KEYS: [&str; 5] = ["tool", "to", "arguments", "set", "until"];
/// Following the rows takes the square of their number, or more along a chain.
const MAX_ROWS: usize = 2_000;
const MAX_CHAIN: usize = 20;
const MAX_ARGUMENTS: usize = 200;
const MAX_DEPTH: usize = 10;

pub fn read(file: &str, bytes: &[u8]) -> Result<Vec<Alias>> {
    let (document, value) = Document::parse(file, encoding::decode(file, bytes)?, Syntax::Json)?;
    let root = Origin::root(document);
    let Some(written) = value.as_array().filter(|rows| rows.len() <= MAX_ROWS) else {
        let cause = r#"must be a list of at most 2,000 rows, as in [{"tool": "old_name", "to": "new_name"}]."#;
        return Err(root.location().error(cause));
    };
    let mut rows = Vec::new();
    for (index, row) in written.iter().enumerate() {
        let origin = root.child(index);
        rows.push(RowReader { origin, row }.read()?);
    }
    for (position, row) in rows.iter().enumerate() {
        refuse_conflict(row, &rows[..position])?;
    }
    refuse_cycles(&rows)?;
    Ok(rows)
}

pub fn row_error(row: &Alias, cause: impl std::fmt::Display) -> Error {
    Error::malformed(&row.place.file, row.place.line, cause)
}

fn refuse_conflict(row: &Alias, earlier: &[Alias]) -> Result<()> {
    for other in earlier.iter().filter(|other| other.tool == row.tool) {
        let shares_argument = row
            .arguments
            .iter()
            .any(|own| other.arguments.iter().any(|each| each.from == own.from));
        if other.to.is_some() || shares_argument {
            let cause = format!(
                "the row in line {} already takes these calls of {}. Merge the two rows.",
                other.place.line,
                quoted(&row.tool)
            );
            return Err(row_error(row, cause));
        }
    }
    Ok(())
}

fn refuse_cycles(rows: &[Alias]) -> Result<()> {
    for row in rows {
        let Chain {
            rows: followed,
            target,
        } = Chain::starting_at(row, rows);
        if row.to.is_some() && target == row.tool {
            let names: Vec<String> = followed
                .iter()
                .map(|each| quoted(&each.tool))
                .chain([quoted(target)])
                .collect();
            let cause = format!(
                "these rows form a cycle: {}. Remove the row of the name that is listed.",
                names.join(" to ")
            );
            return Err(row_error(row, cause));
        }
        if followed.len() > MAX_CHAIN {
            let cause = format!(
                "starts a chain of more than {MAX_CHAIN} rows. Point it at the listed tool."
            );
            return Err(row_error(row, cause));
        }
    }
    Ok(())
}

struct RowReader<'v> {
    origin: Origin,
    row: &'v Value,
}

impl RowReader<'_> {
    fn error_at(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        self.origin.child(key).location().error(cause)
    }

    fn read(&self) -> Result<Alias> {
        if let Some((key, _)) =
            json::members(self.row).find(|(key, _)| !KEYS.contains(&key.as_str()))
        {
            let cause = format!(
                "has the unknown key {}. {}",
                quoted(key),
                suggestion(key, KEYS)
            );
            return Err(self.error_at(key, cause));
        }
        let Some(tool) = self.text("tool")? else {
            let cause = r#"a row needs the name that callers send, as in {"tool": "old_name"}."#;
            return Err(self.error_at("tool", cause));
        };
        let until = self
            .text("until")?
            .map(|text| config::date(&text))
            .transpose();
        let alias = Alias {
            place: self.origin.location().place(),
            to: self.text("to")?.filter(|to| *to != tool),
            tool,
            arguments: self.moves()?,
            set: self.object("set")?,
            until: until.map_err(|cause| self.error_at("until", cause))?,
        };
        if alias.to.is_none() && alias.arguments.is_empty() && alias.set.is_empty() {
            let cause = "this row leads a call back to itself, unchanged. Give it another `to`, `arguments` or `set`, or remove it.";
            return Err(row_error(&alias, cause));
        }
        if let Some(key) = alias
            .set
            .keys()
            .find(|key| alias.arguments.iter().any(|each| each.to[0] == **key))
        {
            let cause = format!("{} is both set and mapped to. Keep one.", quoted(key));
            return Err(self.error_at("set", cause));
        }
        Ok(alias)
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        match self.row.get(key) {
            None => Ok(None),
            Some(Value::String(text)) if !text.is_empty() => Ok(Some(text.clone())),
            Some(_) => Err(self.error_at(
                key,
                format!("`{key}` must be a text that is not empty. Correct it, or leave it out."),
            )),
        }
    }

    fn object(&self, key: &str) -> Result<Map<String, Value>> {
        match self.row.get(key) {
            None => Ok(Map::new()),
            Some(Value::Object(members)) if members.len() <= MAX_ARGUMENTS => Ok(members.clone()),
            Some(_) => Err(self.error_at(key, format!("`{key}` must be an object of at most {MAX_ARGUMENTS} keys, as in {{\"q\": \"query\"}}."))),
        }
    }

    fn moves(&self) -> Result<Vec<KeyMove>> {
        let mut moves: Vec<KeyMove> = Vec::new();
        for (old, new) in self.object("arguments")? {
            let error = |cause: String| {
                self.origin
                    .child("arguments")
                    .child(&old)
                    .location()
                    .error(cause)
            };
            let each = KeyMove {
                from: key_path(&old),
                to: key_path(new.as_str().unwrap_or_default()),
            };
            if [&each.from, &each.to]
                .iter()
                .any(|path| path.len() > MAX_DEPTH || path.iter().any(String::is_empty))
            {
                return Err(error(format!(
                    "{} needs the new name of that argument, with dots for a nested one.",
                    quoted(&old)
                )));
            }
            if let Some(other) = moves.iter().find(|other| other.to == each.to) {
                return Err(error(format!(
                    "{} and {} are both mapped to {new}, so one would be lost. Keep one.",
                    quoted(&other.from.join(".")),
                    quoted(&old)
                )));
            }
            moves.push(each);
        }
        moves.retain(|each| each.from != each.to);
        Ok(moves)
    }
}

pub fn row_json(row: &Alias) -> Value {
    let arguments: Value = row
        .arguments
        .iter()
        .map(|each| (each.from.join("."), each.to.join(".")))
        .collect();
    let until = row.until.map(|day| day.to_string());
    let mut written = json!({"tool": row.tool, "to": row.to, "arguments": arguments, "set": row.set, "until": until});
    if let Some(members) = written.as_object_mut() {
        members.retain(|_, value| !json::is_blank(value));
    }
    written
}

pub fn text(rows: &[Alias]) -> String {
    format!("{:#}\n", Value::from_iter(rows.iter().map(row_json)))
}

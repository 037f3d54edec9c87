//! The form in which a capture is saved. The same server always gives the same bytes.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::base::error::{Error, Result};
use crate::io::files;
use crate::model::config::Declaration;
use crate::model::definition::Definition;
use crate::model::glob::Glob;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::snapshot::{self, varying};

const ABOUT_SERVER: [&str; 2] = ["instructions", "capabilities"];

/// What an entry leaves out of its snapshot.
#[derive(Default)]
pub struct Omissions {
    resources: Vec<Glob>,
    values: Vec<Glob>,
}

impl Omissions {
    pub fn of(entry: &Declaration) -> Result<Self> {
        let resources: Result<_, _> = entry
            .skip_resources
            .iter()
            .map(|glob| Glob::for_names(glob))
            .collect();
        let values: Result<_, _> = entry
            .skip_values
            .iter()
            .map(|path| varying::skippable_path(path))
            .collect();
        Ok(Self {
            resources: resources.map_err(Error::Usage)?,
            values: values.map_err(Error::Usage)?,
        })
    }
}

#[derive(PartialEq)]
pub enum Form {
    /// Only the tools.
    Array,
    /// An object with these keys.
    Sections(Vec<&'static str>),
}

impl Form {
    pub fn whole() -> Self {
        Self::Sections(
            Kind::LISTED
                .map(Kind::section)
                .into_iter()
                .chain(ABOUT_SERVER)
                .collect(),
        )
    }

    pub fn of(saved: &Server) -> Self {
        let has = |key: &&str| saved.itself.definition.0.get(key).is_some();
        let lists = Kind::LISTED
            .into_iter()
            .filter(|kind| saved.records(*kind) || has(&kind.section()))
            .map(Kind::section);
        if saved.is_array {
            Self::Array
        } else {
            Self::Sections(lists.chain(ABOUT_SERVER.into_iter().filter(has)).collect())
        }
    }

    /// Of a file that cannot be read. Capturing it again must not drop its other lists.
    pub fn of_damaged(path: &Path) -> Self {
        let text = files::read_text(path).ok().flatten().unwrap_or_default();
        if text.trim_start().starts_with('[') {
            Self::Array
        } else {
            Self::whole()
        }
    }

    pub fn has_only_tools(&self) -> bool {
        !matches!(self, Self::Sections(keys) if keys.len() > 1)
    }

    /// Sorts every list and every object's keys, and drops what follows the content.
    pub fn shape(&self, mut captured: Value, omissions: &Omissions) -> Value {
        varying::leave_out(&mut captured, &omissions.values);
        captured.sort_all_objects();
        for kind in Kind::LISTED {
            let Some(items) = captured[kind.section()].as_array_mut() else {
                continue;
            };
            let identity = |item: &Value| {
                item[kind.identity()]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned()
            };
            items.retain(|item| {
                kind != Kind::Resource
                    || !omissions
                        .resources
                        .iter()
                        .any(|glob| glob.matches(&identity(item)))
            });
            for item in items.iter_mut().filter_map(Value::as_object_mut) {
                if matches!(kind, Kind::Resource | Kind::ResourceTemplate) {
                    item.shift_remove("size");
                    item.get_mut("annotations")
                        .and_then(Value::as_object_mut)
                        .map(|it| it.shift_remove("lastModified"));
                    item.retain(|key, value| {
                        key != "annotations" || !crate::base::json::is_blank(value)
                    });
                }
                let mut members: Vec<_> = std::mem::take(item).into_iter().collect();
                members.sort_by_key(|(key, _)| {
                    Definition::KEYS
                        .iter()
                        .position(|known| known == key)
                        .unwrap_or(usize::MAX)
                });
                *item = Map::from_iter(members);
            }
            items.sort_by_cached_key(|item| (identity(item), item.to_string()));
        }
        match self {
            Self::Array => captured["tools"].take(),
            Self::Sections(keys) => keys
                .iter()
                .map(|key| (*key, captured[*key].take()))
                .collect(),
        }
    }
}

/// Reads a capture in any form, as a file would be read.
pub fn read(value: &Value) -> Result<Server> {
    let whole = if value.is_array() {
        &json!({"tools": value})
    } else {
        value
    };
    snapshot::from_value("the server's answer", whole)
}

//! One thing that a tool's results no longer have.

use std::collections::BTreeSet;

use crate::base::before_after::BeforeAfter;
use crate::base::json_type::JsonType;
use crate::base::sentence::{Sentence, command, sentence};

/// A pointer leads into the data, with `*` for any item of a list or a map.
#[derive(Clone, Debug)]
pub enum Loss {
    Key {
        pointer: String,
    },
    Type {
        pointer: String,
        types: BeforeAfter<BTreeSet<JsonType>>,
    },
    /// The data became prose.
    Json,
    /// A kind of content block.
    Block(String),
    /// The shape itself was deleted.
    Record,
}

impl Loss {
    pub fn pointer(&self) -> &str {
        match self {
            Self::Key { pointer } | Self::Type { pointer, .. } => pointer,
            Self::Json | Self::Block(_) | Self::Record => "",
        }
    }

    /// What follows "the result". `probe` and `check` say it alike.
    pub fn predicate(&self) -> Sentence {
        match self {
            Self::Key { pointer } => sentence!["no longer has ", command(pointer)],
            Self::Type { pointer, types } => {
                let BeforeAfter { before, after } = types.as_ref().map(|types| {
                    Vec::from_iter(types.iter().map(|each| each.phrase())).join(" or ")
                });
                if pointer.is_empty() {
                    sentence!["is ", after, ", and was ", before]
                } else {
                    sentence![
                        "has ",
                        after,
                        " at ",
                        command(pointer),
                        ", where it had ",
                        before
                    ]
                }
            }
            Self::Json => "is prose, and was JSON".into(),
            Self::Block(kind) => sentence!["no longer has a block of type ", command(kind)],
            Self::Record => "no longer has a recorded shape".into(),
        }
    }
}

//! One thing that a tool's results no longer have.

use std::collections::BTreeSet;

use crate::base::before_after::BeforeAfter;
use crate::base::json_type::JsonType;
use crate::base::sentence::{Sentence, command, sentence};

/// A pointer leads into the data, with `*` for any item of a list or a map.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Loss {
    Key {
        pointer: String,
        /// Whether other keys came beside it, as they do in a map.
        has_newcomers: bool,
    },
    Type {
        pointer: String,
        types: BeforeAfter<BTreeSet<JsonType>>,
    },
    /// The data became prose.
    Json,
    /// The text became prose, while `structuredContent` stayed.
    JsonInText,
    /// One of several kinds of JSON in its text blocks.
    TextBlock,
    Structured,
    /// A type of content block.
    Block(String),
    Everything,
}

impl Loss {
    pub fn pointer(&self) -> &str {
        match self {
            Self::Key { pointer, .. } | Self::Type { pointer, .. } => pointer,
            Self::Json
            | Self::JsonInText
            | Self::TextBlock
            | Self::Structured
            | Self::Block(_)
            | Self::Everything => "",
        }
    }

    /// What follows "the result". `probe` and `check` say it alike.
    pub fn predicate(&self) -> Sentence {
        match self {
            Self::Key { pointer, .. } => sentence!["no longer has ", command(pointer)],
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
            Self::JsonInText => "has prose in its text, where it had JSON".into(),
            Self::TextBlock => "no longer has one of its blocks of JSON".into(),
            Self::Structured => sentence!["no longer has ", command("structuredContent")],
            Self::Everything => "is empty".into(),
        }
    }
}

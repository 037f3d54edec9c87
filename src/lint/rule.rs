//! What a rule is.

use strum::VariantArray;

use super::subject::{Catalog, Subject};
use crate::base::sentence::Sentence;
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::item::Item;

#[derive(Clone, Copy)]
pub struct Rule {
    pub id: &'static str,
    pub name: &'static str,
    pub group: Group,
    pub level: Level,
    pub explanation: Explanation,
    pub(super) check: Check,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Group {
    Spec,
    Portability,
    Text,
    Design,
    /// The rules of `probe`.
    Live,
}

impl Group {
    pub fn name(self) -> &'static str {
        match self {
            Self::Spec => "spec",
            Self::Portability => "portability",
            Self::Text => "text",
            Self::Design => "design",
            Self::Live => "live",
        }
    }

    /// Whether its findings keep a client from working, where the others are advice.
    pub fn breaks_clients(self) -> bool {
        matches!(self, Self::Spec | Self::Portability | Self::Live)
    }
}

#[derive(Clone, Copy)]
pub enum Check {
    Tool(fn(&Subject<'_>) -> Vec<Problem>),
    Server(fn(&Catalog<'_>) -> Vec<ServerProblem>),
    /// For prompts, resources and the server's own text.
    Items(for<'s> fn(&Catalog<'s>) -> Vec<(&'s Item, Problem)>),
    /// It needs more than a snapshot: the files that name items, or a running server.
    Elsewhere,
}

/// A problem with the tool at an index, or with the server as a whole.
pub type ServerProblem = (Option<usize>, Problem);

#[derive(Clone)]
pub struct Problem {
    /// Into the tool's definition.
    pub pointer: String,
    pub message: Sentence,
    pub help: Sentence,
    /// Lines to show as they are, such as the end of a log.
    pub details: Vec<String>,
    /// Where it differs from the rule's.
    pub level: Option<Level>,
}

impl Problem {
    pub fn new(
        pointer: impl Into<String>,
        message: impl Into<Sentence>,
        help: impl Into<Sentence>,
    ) -> Self {
        Self {
            pointer: pointer.into(),
            message: message.into(),
            help: help.into(),
            details: Vec::new(),
            level: None,
        }
    }

    pub fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }

    pub fn warning_if(self, is_mild: bool) -> Self {
        if is_mild {
            self.at_level(Level::Warning)
        } else {
            self
        }
    }

    pub fn at_level(self, level: Level) -> Self {
        Self {
            level: Some(level),
            ..self
        }
    }
}

impl Rule {
    pub const fn live(id: &'static str, level: Level, explanation: Explanation) -> Self {
        Self {
            id,
            name: id,
            group: Group::Live,
            level,
            explanation,
            check: Check::Elsewhere,
        }
    }

    pub fn is_per_tool(&self) -> bool {
        matches!(self.check, Check::Tool(_))
    }

    /// `C9 write-safety`, or just the name where that is the id.
    pub fn title(&self) -> String {
        if self.id == self.name {
            self.id.to_owned()
        } else {
            format!("{} {}", self.id, self.name)
        }
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.id)
    }
}

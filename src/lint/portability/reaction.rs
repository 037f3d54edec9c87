//! What clients do about a construct, and so how serious it is.

use crate::base::sentence::{Sentence, sentence};
use crate::base::text::listing;
use crate::lint::rule::Problem;
use crate::lint::subject::Catalog;
use crate::model::config::{Client, Config, Level};

#[derive(Clone, Copy, PartialEq)]
pub enum Reaction {
    /// The whole request fails, other tools included.
    Rejects,
    /// The tool cannot be used.
    Fails(&'static str),
    /// The tool is changed or hidden, or only some versions object.
    Mangles(&'static str),
}

/// What the targeted clients do about a construct.
pub struct AffectedClients {
    level: Level,
    sentences: String,
}

/// `None` when no targeted client minds.
pub fn affected(server: &Catalog<'_>, reactions: &[(Client, Reaction)]) -> Option<AffectedClients> {
    affected_under(server.config, reactions)
}

pub fn affected_under(
    config: &Config,
    reactions: &[(Client, Reaction)],
) -> Option<AffectedClients> {
    let reactions = || {
        reactions
            .iter()
            .filter(|(client, _)| config.targets(*client))
    };
    let rejecting: Vec<_> = reactions()
        .filter(|(_, it)| *it == Reaction::Rejects)
        .map(|(client, _)| client.name())
        .collect();
    let verb = if rejecting.len() == 1 {
        "rejects"
    } else {
        "reject"
    };
    let mut sentences: Vec<String> = Vec::from_iter(
        (!rejecting.is_empty())
            .then(|| format!("{} {verb} the whole request", listing(&rejecting, 9))),
    );
    for (_, reaction) in reactions() {
        if let Reaction::Fails(sentence) | Reaction::Mangles(sentence) = reaction {
            sentences.push((*sentence).to_owned());
        }
    }
    let level = if reactions().all(|(_, it)| matches!(it, Reaction::Mangles(_))) {
        Level::Warning
    } else {
        Level::Error
    };
    (!sentences.is_empty()).then(|| AffectedClients {
        level,
        sentences: sentences.join(". "),
    })
}

impl AffectedClients {
    pub fn problem(
        &self,
        pointer: impl Into<String>,
        what: impl Into<Sentence>,
        help: impl Into<Sentence>,
    ) -> Problem {
        Problem::new(pointer, sentence![what, ". ", &self.sentences], help).at_level(self.level)
    }
}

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

/// `None` when none of these clients, which all reject the whole request, is targeted.
pub fn rejected_by(server: &Catalog<'_>, clients: &[Client]) -> Option<AffectedClients> {
    let reactions = clients.iter().map(|client| (*client, Reaction::Rejects));
    affected(server, &Vec::from_iter(reactions))
}

pub fn affected_under(
    config: &Config,
    reactions: &[(Client, Reaction)],
) -> Option<AffectedClients> {
    let mut rejecting = Vec::new();
    let mut sentences = Vec::new();
    let mut level = Level::Warning;
    for &(client, reaction) in reactions.iter().filter(|(it, _)| config.targets(*it)) {
        match reaction {
            Reaction::Rejects => rejecting.push(client.name()),
            Reaction::Fails(text) | Reaction::Mangles(text) => sentences.push(text.to_owned()),
        }
        if !matches!(reaction, Reaction::Mangles(_)) {
            level = Level::Error;
        }
    }
    if !rejecting.is_empty() {
        let ending = if rejecting.len() == 1 { "s" } else { "" };
        let names = listing(&rejecting, 9);
        sentences.insert(0, format!("{names} reject{ending} the whole request"));
    }
    let sentences = sentences.join(". ");
    (!sentences.is_empty()).then_some(AffectedClients { level, sentences })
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

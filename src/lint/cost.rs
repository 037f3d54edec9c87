//! What a server's tools cost in a model's context.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::{parallel, tokens};
use crate::model::item::Item;
use crate::model::server::Server;

/// The tokens of each tool, in the server's order.
#[derive(Clone, Debug, Default)]
pub struct Cost(pub Vec<usize>);

impl Cost {
    pub fn of(server: &Server) -> Result<Self> {
        Self::default().reusing(&Server::empty(""), server)
    }

    /// The cost of `other`, given that this is the cost of `server`. The tools that they share are not counted again.
    pub fn reusing(&self, server: &Server, other: &Server) -> Result<Self> {
        let known: HashMap<_, _> = server
            .tools()
            .zip(&self.0)
            .map(|(tool, count)| (&tool.id, (tool, *count)))
            .collect();
        let count = |tool: &&Item| {
            let sent = tool.definition.as_sent();
            // Key order moves token boundaries, so the text must be the same.
            let same = known
                .get(&tool.id)
                .filter(|(known, _)| known.definition.as_sent() == sent);
            same.map_or_else(|| tokens::count(&sent), |(_, count)| *count)
        };
        parallel::map(&other.tools().collect::<Vec<_>>(), count).map(Self)
    }

    pub fn total(&self) -> usize {
        self.0.iter().sum()
    }
}

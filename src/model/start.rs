//! How a server is started, which its users' configurations repeat.

use super::listing::Listing;

#[derive(Clone, Debug, Default)]
pub struct StartLine {
    /// What its entry passes to the server itself, and the names of its variables.
    pub words: Vec<String>,
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct StartContract {
    /// `None` without an entry that has a command.
    pub line: Option<StartLine>,
    pub listing: Option<Listing>,
}

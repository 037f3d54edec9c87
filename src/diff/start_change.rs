//! One change to how a server is started.

/// Its JSON is part of a fingerprint, so no name in it may change.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub enum StartChange {
    /// In the listing: a variable or an argument.
    NowRequired(String),
    /// In the listing: a kind of package with its transport.
    WayLost(String),
    /// In the entry.
    NewWords(Vec<String>),
    NewVariable(String),
}

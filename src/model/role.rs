//! What a server is to the repository that has its snapshot.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Role {
    /// What the users of clients call it.
    pub name: Option<String>,
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Owner {
    /// Whoever reads the report can undo a change, and owes callers a version for it.
    #[default]
    Maintainer,
    /// Someone else's server. Whoever reads the report is one of its callers.
    Vendor,
}

/// By snapshot.
pub type Roles = BTreeMap<String, Role>;

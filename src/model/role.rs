//! What a server is to the repository that has its snapshot.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Role {
    /// What the users of clients call it.
    pub name: Option<String>,
    /// Whether it is someone else's.
    pub is_vendor: bool,
}

/// By snapshot.
pub type Roles = BTreeMap<String, Role>;

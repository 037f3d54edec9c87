//! Why a comparison could not be decided.

use std::sync::Arc;

use crate::base::text::clip;

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Doubt {
    #[error("the reference {:?} points outside the schema and is never fetched", clip(.0.trim_end_matches('#'), 120))]
    RemoteReference(String),
    #[error("the reference {:?} points to nothing", clip(.0, 120))]
    DanglingReference(String),
    #[error("a reference leads back to itself without entering a property or an item")]
    ReferenceCycle,
    /// Holds a digest of the whole document, on which the reference depends.
    #[error("a dynamic reference has several possible targets")]
    DynamicReference(Arc<str>),
    #[error("`unevaluatedProperties` or `unevaluatedItems` depends on a branch that changed")]
    Unevaluated,
    /// Holds a digest of the whole document.
    #[error("`unevaluatedProperties` or `unevaluatedItems` depends on too many schemas")]
    Entangled(Arc<str>),
    #[error("its parts could not be paired within the limits, so a field may be gone")]
    NotWalked,
    #[error("it may declare a contract, in a form that is not understood")]
    UnknownForm,
    #[error("{} is not valid JSON Schema", clip(.0, 120))]
    Malformed(String),
    #[error("the pattern {:?} is invalid, too large, or needs look-around or back-references", clip(.0, 120))]
    Pattern(String),
    #[error(
        "the alias moves or sets an argument in a way that the old schema cannot be rewritten for"
    )]
    Unmappable,
    #[error("the comparison ran out of steps")]
    Budget,
    #[error("an example would be too large")]
    TooLarge,
    #[error("the validator did not confirm the example that was found")]
    Unconfirmed,
    #[error("the validator cannot load the schema: {0}")]
    Unloadable(String),
}

impl Doubt {
    /// Whether the construct may declare fields that cannot be seen.
    pub fn hides_fields(&self) -> bool {
        matches!(
            self,
            Self::RemoteReference(_) | Self::DanglingReference(_) | Self::DynamicReference(_)
        )
    }

    /// Whether the validator is as blind here as the solver, so that its word proves nothing.
    pub fn hides_from_validator(&self) -> bool {
        matches!(
            self,
            Self::RemoteReference(_) | Self::DanglingReference(_) | Self::ReferenceCycle
        )
    }
}

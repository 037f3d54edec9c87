//! Something that is deprecated or due, with its remaining users.

use jiff::civil::Date;

use super::entry::Affected;
use crate::base::document::Place;
use crate::base::key_moves::KeyPath;
use crate::model::item::ItemId;

#[derive(Clone, Debug)]
pub struct Retirement {
    pub item: ItemId,
    /// Empty where the whole item goes.
    pub arguments: Vec<KeyPath>,
    pub cause: RetirementCause,
    pub place: Place,
    /// `None` without recorded calls.
    pub calls: Option<Affected>,
    pub files: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RetirementCause {
    /// By the change under check.
    Deprecated,
    SunsetDue(Date),
    AliasDue(Date),
}

impl Retirement {
    pub(in crate::gate) fn new(
        item: ItemId,
        arguments: Vec<KeyPath>,
        cause: RetirementCause,
        place: Place,
    ) -> Self {
        Self {
            item,
            arguments,
            cause,
            place,
            calls: None,
            files: Vec::new(),
        }
    }
}

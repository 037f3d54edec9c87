//! A change, with what the policy makes of it.

use jiff::civil::Date;
use serde::Serialize;

use super::pair::Pair;
use crate::base::document::Place;
use crate::diff::{Bump, Change, Edit};
use crate::model::role::Owner;

#[derive(Clone, Debug)]
pub struct Entry {
    pub change: Change,
    /// The snapshot at the head.
    pub snapshot: String,
    pub owner: Owner,
    pub standing: Standing,
    /// The recorded calls that it would fail.
    pub affected: Option<Affected>,
}

/// Where an entry stands with the gate. The first three are breaks, or other changes that
/// `[changes]` makes an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    /// It needs an acknowledgment, and has none.
    Open,
    Acknowledged {
        reason: String,
        /// Why it would have passed without the line too.
        excuse: Option<Excuse>,
    },
    Allowed(Excuse),
    Caution,
    /// A compatible change or a patch.
    Plain,
}

/// Why a change needs no acknowledgment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Excuse {
    Unstable,
    /// `[changes]` lets its category pass.
    Tolerated,
    SunsetPassed(Date),
    /// It was deprecated without a date, and the policy asks for none.
    Deprecated,
    /// The argument is now required in place of one whose sunset has come.
    Successor,
    /// The capability went with the last item of its list, whose removal is allowed.
    LastItemGone,
    /// Since the release at the base, it merged as a harmless change.
    PassedEarlier,
}

impl Excuse {
    pub fn rests_on_notice(self) -> bool {
        match self {
            Self::SunsetPassed(_) | Self::Deprecated | Self::Successor | Self::LastItemGone => true,
            Self::Unstable | Self::Tolerated | Self::PassedEarlier => false,
        }
    }
}

impl Standing {
    /// Where a change stands before any configuration or acknowledgment applies.
    pub fn of(change: &Change) -> Self {
        if change.is_breaking() {
            Self::Open
        } else if change.is_caution() {
            Self::Caution
        } else {
            Self::Plain
        }
    }

    /// Whether it would fail the gate if nothing excused it.
    pub fn is_gated(&self) -> bool {
        !matches!(self, Self::Caution | Self::Plain)
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Acknowledged { reason, .. } => Some(reason),
            _ => None,
        }
    }

    pub fn excuse(&self) -> Option<Excuse> {
        match self {
            Self::Acknowledged { excuse, .. } => *excuse,
            Self::Allowed(excuse) => Some(*excuse),
            Self::Open | Self::Caution | Self::Plain => None,
        }
    }
}

impl Entry {
    pub fn new(change: Change, pair: &Pair) -> Self {
        Self {
            standing: Standing::of(&change),
            change,
            snapshot: pair.head.name.clone(),
            owner: pair.owner,
            affected: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.standing == Standing::Open
    }

    pub fn is_vendors(&self) -> bool {
        self.owner == Owner::Vendor
    }

    /// Whether the reader could undo it with a row of the alias table.
    pub fn is_aliasable(&self) -> bool {
        !self.is_vendors() && self.change.is_aliasable()
    }

    /// Its file and line at the head. What is gone has only its snapshot.
    pub fn place(&self) -> Place {
        if let Edit::Aliased { alias, .. } = &self.change.edit {
            return alias.place.clone();
        }
        match self.change.location() {
            Some(location) => location.place(),
            None => Place::new(&self.snapshot, 1),
        }
    }
}

/// The version step that the maintainer owes for these entries.
pub fn owed_bump<'e>(entries: impl Iterator<Item = &'e Entry>) -> Bump {
    let own = entries.filter(|entry| !entry.is_vendors());
    Bump::of(own.map(|entry| &entry.change))
}

/// How many recorded calls something would fail.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Affected {
    pub count: usize,
    /// All calls that it could have hit.
    pub of: usize,
    #[serde(skip)]
    pub first: Option<Place>,
}

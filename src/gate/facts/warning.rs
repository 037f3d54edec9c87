//! What deserves a look without affecting the verdict. The wording is in `render`.

use super::retiring::Retirement;
use crate::base::before_after::BeforeAfter;
use crate::base::document::Place;
use crate::base::error::Error;
use crate::model::config::{Client, Level};
use crate::model::server::Gap;

#[derive(Clone, Debug)]
pub enum Warning {
    Gap(Gap),
    NothingCompared(SkipReason),
    SameFile,
    SameCommit,
    /// The working tree is compared with its own commit, and no snapshot in it was edited.
    SameSnapshots,
    /// A configuration or an acknowledgment that this change may be repairing.
    MalformedAtBase(Error),
    ConfigurationEdited,
    Loosened {
        file: String,
        loosening: Loosening,
    },
    /// A glob that only the configuration of the base has, and that matches nothing.
    UnmatchedAtBase(String),
    /// A submodule or a link that could not be entered, and that did not change.
    NotSearched(String),
    NoAcknowledgmentFile(String),
    /// An acknowledgment that covers no change.
    IdleLine(Place),
    /// An acknowledgment that would cover an open change, had the base not had it already.
    SpentLine(Place),
    /// A sunset that is no date, where no policy depends on it.
    UnreadableSunset(Error),
    /// A notice that will excuse no removal, since `deprecation-days` is not set.
    NoDeprecationPolicy,
    NoCallMatched,
    /// A server that the change adds to a client's file which other entries follow.
    ServerWithoutEntry {
        file: String,
        name: String,
    },
    /// A new row of the alias table, by its old name.
    AliasUnconfirmed {
        tool: String,
        place: Place,
    },
    Retirement(Box<Retirement>),
    /// The event is one in which a fork may have written the report of `probe`.
    ProbeReportNotRead,
    /// Why the commits between the base and the head could not be judged one by one.
    StepsNotChecked(Error),
    /// A snapshot that an earlier step of the job changed on the disk.
    DiffersInWorkspace(String),
    /// A version file that the base lacks, or has in a form that cannot be read.
    VersionNotChecked(String),
    /// A setting that names files, given to the library, which reads none.
    FilesNotRead {
        setting: &'static str,
    },
}

/// Why an event changes nothing that could break.
#[derive(Clone, Copy, Debug)]
pub enum SkipReason {
    DeletedRef,
    NoOpenPullRequest,
    NoCommitsOfItsOwn,
    OnlyProbing,
}

impl Warning {
    /// The line at the head that it is about.
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Gap(
                Gap::UnreadableList { place, .. } | Gap::ToolsUnderOtherKey { place, .. },
            )
            | Self::AliasUnconfirmed { place, .. }
            | Self::IdleLine(place)
            | Self::SpentLine(place) => Some(place.clone()),
            Self::UnreadableSunset(Error::Malformed { file, line, .. }) => {
                Some(Place::new(file, (*line)?))
            }
            Self::Retirement(retirement) => Some(retirement.place.clone()),
            _ => None,
        }
    }
}

/// A setting that a change loosens for later ones.
#[derive(Clone, Debug)]
pub enum Loosening {
    LintOff,
    OldErrorsPass,
    RulesOff(Vec<&'static str>),
    RulesLowered {
        to: Level,
        rules: Vec<&'static str>,
    },
    /// The globs of the items that are exempt from more rules.
    Exemptions(Vec<String>),
    ClientsDropped(Vec<Client>),
    CallsDropped(Vec<String>),
    Entry {
        snapshot: String,
        change: EntryChange,
    },
    ShorterServerName,
    OtherReferences,
    BudgetRaised(BeforeAfter<usize>),
    BudgetRemoved,
}

#[derive(Clone, Copy, Debug)]
pub enum EntryChange {
    Deleted,
    BecomesVendor,
    OtherProbes,
    OtherPackage,
    OtherWayToStart,
    /// A line that fails leaves later rehearsals without a base.
    OtherBuild,
    LeavesOutMore,
    OtherVersionFile,
}

//! The entries of a verdict, grouped once by where they stand. Every format reads these.

use super::groups::{self, EntryGroup};
use crate::diff::{ChangeType, Edit};
use crate::gate::{Entry, Standing, Verdict};

pub struct Sections<'v> {
    pub open: Gated<'v>,
    pub acknowledged: Gated<'v>,
    pub allowed: Gated<'v>,
    pub cautions: Vec<EntryGroup<'v>>,
    /// The new rows of the alias table.
    pub aliased: Vec<EntryGroup<'v>>,
    pub compatible: Vec<EntryGroup<'v>>,
    pub patches: Vec<EntryGroup<'v>>,
}

/// Groups that need an acknowledgment or an excuse.
pub struct Gated<'v> {
    pub breaks: Vec<EntryGroup<'v>>,
    /// The changes that break nothing, and that `[changes]` makes an error.
    pub others: Vec<EntryGroup<'v>>,
}

impl<'v> Gated<'v> {
    fn of(entries: Vec<&'v Entry>) -> Self {
        let (breaks, others) = groups::by_edit(entries)
            .into_iter()
            .partition(EntryGroup::is_breaking);
        Self { breaks, others }
    }

    pub fn all(&self) -> impl Iterator<Item = &EntryGroup<'v>> {
        self.breaks.iter().chain(&self.others)
    }

    /// One for each group.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.all().map(EntryGroup::first)
    }
}

impl<'v> Sections<'v> {
    pub fn of(verdict: &'v Verdict) -> Self {
        let mut open = Vec::new();
        let mut acknowledged = Vec::new();
        let mut allowed = Vec::new();
        let mut cautions = Vec::new();
        let mut aliased = Vec::new();
        let mut compatible = Vec::new();
        let mut patches = Vec::new();
        for entry in verdict.entries() {
            let section = match entry.standing {
                Standing::Open => &mut open,
                Standing::Acknowledged { .. } => &mut acknowledged,
                Standing::Allowed(_) => &mut allowed,
                Standing::Caution => &mut cautions,
                Standing::Plain if matches!(entry.change.edit, Edit::Aliased { .. }) => {
                    &mut aliased
                }
                Standing::Plain if entry.change.change_type() == Some(ChangeType::Patch) => {
                    &mut patches
                }
                Standing::Plain => &mut compatible,
            };
            section.push(entry);
        }
        Self {
            open: Gated::of(open),
            acknowledged: Gated::of(acknowledged),
            allowed: Gated::of(allowed),
            cautions: groups::by_edit(cautions),
            // Each row is confirmed by itself.
            aliased: aliased
                .into_iter()
                .flat_map(|entry| groups::by_edit(vec![entry]))
                .collect(),
            compatible: groups::by_edit(compatible),
            patches: groups::by_edit(patches),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &EntryGroup<'v>> {
        let gated = self
            .open
            .all()
            .chain(self.acknowledged.all())
            .chain(self.allowed.all());
        gated
            .chain(&self.cautions)
            .chain(&self.aliased)
            .chain(&self.compatible)
            .chain(&self.patches)
    }

    /// The groups of a type, wherever they stand. `None` counts the cautions.
    pub fn count(&self, change_type: Option<ChangeType>) -> usize {
        self.all()
            .filter(|group| group.change().change_type() == change_type)
            .count()
    }
}

//! The changes to how a server is started. Every user's configuration repeats that.

use super::change::{Change, Edit};
use super::start_change::StartChange;
use crate::base::before_after::BeforeAfter;
use crate::model::item::ItemId;
use crate::model::listing::Listing;
use crate::model::start::{StartContract, StartLine};
use crate::schema::{Effect, Proof};

pub fn changes(starts: BeforeAfter<&StartContract>) -> Vec<Change> {
    let BeforeAfter { before, after } = starts;
    let mut found = Vec::new();
    let mut effect = Effect::Breaking(Proof::Rule);
    if let (Some(before), Some(after)) = (&before.listing, &after.listing) {
        found = of_listings(BeforeAfter::new(before, after));
    }
    // An entry is only how the repository starts it, and the new word may be optional.
    if let (Some(before), Some(after), true) = (&before.line, &after.line, found.is_empty()) {
        found = of_lines(BeforeAfter::new(before, after));
        effect = Effect::Caution(None);
    }
    found
        .into_iter()
        .map(|change| Change::new(ItemId::server(), Edit::Start(change), effect.clone()))
        .collect()
}

fn of_listings(listings: BeforeAfter<&Listing>) -> Vec<StartChange> {
    let ways = listings.map(Listing::ways);
    let mut found = Vec::from_iter(
        ways.before
            .difference(&ways.after)
            .cloned()
            .map(StartChange::WayLost),
    );
    for old in listings.before.packages() {
        let successors = listings
            .after
            .packages()
            .filter(|new| new.way() == old.way());
        // A listing may offer a package twice, and then the nearer one continues it.
        let gained = successors
            .map(|new| &new.required() - &old.required())
            .min_by_key(|gained| gained.len());
        for label in gained.into_iter().flatten() {
            let change = StartChange::NowRequired(label.to_owned());
            if !found.contains(&change) {
                found.push(change);
            }
        }
    }
    found
}

fn of_lines(lines: BeforeAfter<&StartLine>) -> Vec<StartChange> {
    let BeforeAfter { before, after } = lines;
    let mut found = Vec::new();
    let words = Vec::from_iter(
        after
            .words
            .iter()
            .filter(|word| !before.words.contains(word))
            .cloned(),
    );
    if after.words.len() > before.words.len() && !words.is_empty() {
        found.push(StartChange::NewWords(words));
    }
    let variables = after
        .variables
        .iter()
        .filter(|name| !before.variables.contains(name));
    found.extend(variables.cloned().map(StartChange::NewVariable));
    found
}

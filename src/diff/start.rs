//! The changes to how a server is started. Every user's configuration repeats that.

use std::collections::BTreeSet;

use super::change::{Change, Edit};
use super::start_change::StartChange;
use crate::base::before_after::BeforeAfter;
use crate::model::item::ItemId;
use crate::model::listing::{ListedPackage, Listing};
use crate::model::start::{StartContract, StartLine};
use crate::schema::{Effect, Proof};

pub fn changes(starts: BeforeAfter<&StartContract>) -> Vec<Change> {
    let BeforeAfter { before, after } = starts;
    let mut found = Vec::new();
    let mut effect = Effect::Breaking(Proof::Rule);
    match (&before.listing, &after.listing) {
        (Some(before), Some(after)) => found = of_listings(BeforeAfter::new(before, after)),
        // What was published stays in the registry, so nobody breaks yet.
        (Some(before), None) => {
            found.extend(before.ways().into_iter().map(StartChange::WayLost));
            effect = Effect::Caution(None);
        }
        (None, _) => {}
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
    let mut labels = BTreeSet::new();
    for old in listings.before.packages() {
        let successors = listings
            .after
            .packages()
            .filter(|new| new.way() == old.way());
        // A listing may offer a package twice, and then the nearer one continues it.
        let gained = successors
            .map(|new| newly_required(BeforeAfter::new(old, new)))
            .min_by_key(Vec::len);
        labels.extend(gained.into_iter().flatten());
    }
    if listings.before.value["remotes"].is_array() {
        labels.extend(&listings.after.required_headers() - &listings.before.required_headers());
    }
    found.extend(
        labels
            .into_iter()
            .map(|label| StartChange::NowRequired(label.to_owned())),
    );
    found
}

fn newly_required<'l>(packages: BeforeAfter<ListedPackage<'l>>) -> Vec<&'l str> {
    let mut known = packages.before.required();
    let mut labels = Vec::new();
    for input in packages.after.required() {
        // Two without a name are both positional, whatever their hints say.
        match known
            .iter()
            .position(|earlier| earlier.name() == input.name())
        {
            Some(position) => _ = known.remove(position),
            None => labels.push(input.label()),
        }
    }
    labels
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

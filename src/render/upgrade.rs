//! What someone else's server now shows the model, beyond what it breaks.

use indexmap::{IndexMap, IndexSet};

use crate::base::sentence::{Sentence, named_list, sentence};
use crate::diff::Change;
use crate::gate::Verdict;
use crate::model::definition::Hint;

const LISTED_NAMES: usize = 20;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum News {
    Writers,
    Readers,
    Rewordings,
}

impl News {
    fn of(change: &Change) -> Option<Self> {
        if change.is_rewording() {
            return Some(Self::Rewordings);
        }
        let added = change.at_head.as_ref().filter(|_| change.is_new_tool())?;
        if added.definition.hint(Hint::ReadOnly) {
            Some(Self::Readers)
        } else {
            Some(Self::Writers)
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Writers => "New tools that may write",
            Self::Readers => "New tools that say they only read",
            Self::Rewordings => "Reworded",
        }
    }
}

/// One sentence for each server and kind of news.
pub fn news(verdict: &Verdict) -> Vec<Sentence> {
    let mut names = IndexMap::<(News, &str), IndexSet<&str>>::new();
    for entry in verdict.entries().filter(|entry| entry.is_vendors()) {
        if let Some(news) = News::of(&entry.change) {
            names
                .entry((news, &entry.snapshot))
                .or_default()
                .insert(&entry.change.item.name);
        }
    }
    names.sort_keys();
    let mut sentences = Vec::new();
    for ((news, snapshot), names) in names {
        sentences.push(sentence![
            news.label(),
            " in ",
            snapshot,
            ": ",
            named_list(names, LISTED_NAMES),
            "."
        ]);
    }
    sentences
}

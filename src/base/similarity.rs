//! Tells a rename from a removal and an addition, for tools and for fields.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::base::before_after::BeforeAfter;
use crate::base::text::{clip, spaced_words, words};

/// Up to this many pairs are all scored. Past it, only those that share a rare word are.
const ALL_PAIRS: usize = 10_000;
/// How many candidates one removed thing then gets.
const RARE: usize = 12;
/// How much of a name and of a description is compared.
const MAX_NAME_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 2_000;
/// Words that every description has.
const FILLER: &[&str] = &[
    "a", "an", "the", "of", "to", "for", "in", "on", "and", "or", "is", "by", "with", "this",
];
/// A name that swaps one of these for another of its group names something else, however alike the rest is.
const CONTRASTS: &[&[&str]] = &[
    &["min", "max"],
    &["minimum", "maximum"],
    &["start", "end", "stop"],
    &["from", "to"],
    &["before", "after"],
    &["since", "until"],
    &["first", "last"],
    &["source", "target"],
    &["old", "new"],
    &["include", "exclude"],
    &["enable", "disable"],
    &["open", "close"],
    &["back", "forward"],
    &["upload", "download"],
    &["add", "remove"],
    &["read", "write"],
    &["get", "set", "create", "update", "delete"],
    &["width", "height"],
    &["x", "y"],
];

/// What is known of something that was removed or added.
pub struct Profile {
    name: Vec<String>,
    pub description: BTreeSet<String>,
    /// Facts about its schema, such as its type and its fields.
    shape: BTreeSet<String>,
}

impl Profile {
    pub fn new(
        name: &str,
        description: Option<&str>,
        shape: impl IntoIterator<Item = String>,
    ) -> Self {
        let name = words(&clip(name, MAX_NAME_CHARS));
        Self {
            name,
            description: content_words(description.unwrap_or_default()),
            shape: shape.into_iter().collect(),
        }
    }

    /// From 0 to 1. The schema weighs so little that it never decides alone.
    fn score(&self, other: &Self) -> f64 {
        let shape = dice(&self.shape, &other.shape);
        if self.name.concat() == other.name.concat() {
            return 0.85 + 0.15 * shape;
        }
        let swaps = |group: &&[&str]| {
            let only = |a: &Self, b: &Self| {
                a.name
                    .iter()
                    .any(|it| group.contains(&it.as_str()) && !b.name.contains(it))
            };
            only(self, other) && only(other, self)
        };
        let name = name_likeness(&self.name, &other.name);
        let score = if self.description.is_empty() || other.description.is_empty() {
            0.75 * name + 0.25 * shape
        } else {
            let (own, others) = (&self.description, &other.description);
            let shorter = own.len().min(others.len());
            let kept = own.intersection(others).count() as f64 / shorter as f64;
            let was_extended = shorter >= 5 && kept >= 0.85;
            let description = if was_extended {
                kept
            } else {
                dice(own, others)
            };
            // A name that gains a word, and keeps its schema and most of its text, needs nothing more.
            let keeps_schema =
                shape == 1.0 || (!self.shape.is_empty() && self.shape.is_subset(&other.shape));
            let keeps_text = others.len() >= own.len() && kept >= 0.75;
            let has_grown =
                name >= 0.8 && other.name.len() > self.name.len() && keeps_schema && keeps_text;
            let description = if has_grown { 1.0 } else { description };
            // Either may carry it: a new name with the old text, or nearly the old name with a new text.
            f64::max(
                0.2 * name + 0.65 * description,
                0.6 * name + 0.25 * description,
            ) + 0.15 * shape
        };
        if score > 0.5 && CONTRASTS.iter().any(swaps) {
            score / 2.0
        } else {
            score
        }
    }

    /// Hashes of its words, and of its whole name and description.
    fn tokens(&self) -> Vec<u64> {
        let hash = FixedState::default();
        let whole = [
            hash.hash_one(self.name.concat()),
            hash.hash_one(&self.description),
        ];
        let own = self
            .name
            .iter()
            .filter(|word| !self.description.contains(*word));
        own.chain(&self.description)
            .map(|word| hash.hash_one(word))
            .chain(whole)
            .collect()
    }
}

/// The distinct words of a text that say something.
pub fn content_words(text: &str) -> BTreeSet<String> {
    spaced_words(&clip(text, MAX_DESCRIPTION_CHARS))
        .split_ascii_whitespace()
        .filter(|word| !FILLER.contains(word))
        .map(str::to_owned)
        .collect()
}

/// The share of members that two sets have in common. Two empty sets are alike.
pub fn dice(left: &BTreeSet<String>, right: &BTreeSet<String>) -> f64 {
    let total = left.len() + right.len();
    if total == 0 {
        1.0
    } else {
        2.0 * left.intersection(right).count() as f64 / total as f64
    }
}

fn name_likeness(left: &[String], right: &[String]) -> f64 {
    let alike = |a: &String, b: &String| {
        let shorter = a.len().min(b.len());
        let abbreviates = |short: &str, long: &str| {
            long.starts_with(
                short
                    .strip_suffix('s')
                    .filter(|it| it.len() > 2)
                    .unwrap_or(short),
            )
        };
        let is_abbreviation = shorter >= 2 && (abbreviates(a, b) || abbreviates(b, a));
        let is_word = |word: &String| !word.ends_with(|last: char| last.is_ascii_digit());
        let is_typo =
            || shorter >= 5 && a.len().abs_diff(b.len()) <= 1 && strsim::osa_distance(a, b) == 1;
        a == b || (is_word(a) && is_word(b) && (is_abbreviation || is_typo()))
    };
    let (short, long) = if left.len() <= right.len() {
        (left, right)
    } else {
        (right, left)
    };
    let shared = short
        .iter()
        .filter(|a| long.iter().any(|b| alike(a, b)))
        .count();
    let overlap = 2.0 * shared as f64 / (left.len() + right.len()).max(1) as f64;
    let gains_a_word = shared > 0 && shared == short.len() && long.len() == shared + 1;
    if gains_a_word {
        overlap.max(0.8)
    } else {
        overlap
    }
}

pub struct Renaming {
    pub threshold: f64,
    /// Old and new names, as words, that are a rename elsewhere in the same change.
    pub precedents: foldhash::HashSet<BeforeAfter<Vec<String>>>,
}

impl Renaming {
    /// Index pairs, one to one, best first.
    pub fn pairs(&self, removed: &[Profile], added: &[Profile]) -> Vec<(usize, usize)> {
        let score = |old: &Profile, new: &Profile| {
            let has_precedent = !self.precedents.is_empty()
                && self
                    .precedents
                    .contains(&BeforeAfter::new(old.name.clone(), new.name.clone()));
            old.score(new)
                .max(if has_precedent { self.threshold } else { 0.0 })
        };
        let scored = candidates(removed, added)
            .into_iter()
            .map(|(old, new)| (score(&removed[old], &added[new]), old, new));
        best_pairs(
            scored
                .filter(|(score, ..)| score + 1e-9 >= self.threshold)
                .collect(),
        )
    }
}

/// Takes pairs by falling score, each member at most once.
pub fn best_pairs(mut scored: Vec<(f64, usize, usize)>) -> Vec<(usize, usize)> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let (mut old_taken, mut new_taken) = (BTreeSet::new(), BTreeSet::new());
    let is_free = |(old, new): &(usize, usize)| {
        !old_taken.contains(old) && new_taken.insert(*new) && old_taken.insert(*old)
    };
    scored
        .into_iter()
        .map(|(_, old, new)| (old, new))
        .filter(is_free)
        .collect()
}

/// The pairs worth scoring: all of them while that is cheap, else those that share a rare word.
pub fn candidates(left: &[Profile], right: &[Profile]) -> Vec<(usize, usize)> {
    if left.len() * right.len() <= ALL_PAIRS {
        return (0..left.len())
            .flat_map(|old| (0..right.len()).map(move |new| (old, new)))
            .collect();
    }
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::default();
    for (index, profile) in right.iter().enumerate() {
        for token in profile.tokens() {
            holders.entry(token).or_default().push(index);
        }
    }
    let for_one = |(old, profile): (usize, &Profile)| {
        let mut lists: Vec<&Vec<usize>> = profile
            .tokens()
            .iter()
            .filter_map(|token| holders.get(token))
            .collect();
        lists.sort_by_key(|list| list.len());
        let rarest: BTreeSet<usize> = lists.into_iter().flatten().copied().take(RARE).collect();
        rarest.into_iter().map(move |new| (old, new))
    };
    left.iter().enumerate().flat_map(for_one).collect()
}

/// Terms for matching a request with a description: English words without a plural `s`, and pairs of Chinese characters.
pub fn terms(text: &str) -> BTreeSet<String> {
    const CHATTER: &[&str] = &[
        "i", "me", "my", "you", "it", "do", "can", "please", "what", "s", "that", "at", "use",
        "when", "user",
    ];
    let words = words(&clip(text, 4_000));
    let is_chinese = |word: &String| word.starts_with(crate::base::text::is_han);
    let pairs = words
        .windows(2)
        .filter(|pair| pair.iter().all(is_chinese))
        .map(<[String]>::concat);
    let plain = words.iter().filter(|word| {
        !is_chinese(word) && !FILLER.contains(&word.as_str()) && !CHATTER.contains(&word.as_str())
    });
    plain
        .map(|word| {
            word.strip_suffix('s')
                .filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'u']))
                .unwrap_or(word)
                .to_owned()
        })
        .chain(pairs)
        .collect()
}

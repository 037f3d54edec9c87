//! The shortest string that satisfies several automata and a length range.

use foldhash::HashSet;
use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID;
use regex_automata::util::start;

use super::Requirement;
use crate::base::ordered::OrderedMap;
use crate::schema::ranges::Count;

/// Characters in the order in which a witness prefers them.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_./:@ !#$%&'()*+,;<=>?[]^{}~|`\"\\";

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Printable,
    Unicode,
}

/// The search ran out of steps or of memory for states.
pub struct GaveUp;

pub fn shortest(
    parts: &[Requirement],
    length: Count,
    alphabet: Alphabet,
    steps: &mut u64,
) -> Result<Option<String>, GaveUp> {
    let mut product = Product {
        parts,
        alphabet: representatives(parts, alphabet),
        states: OrderedMap::default(),
    };
    let found = product.search(length, steps);
    if found.is_err() {
        for (automaton, _) in parts {
            automaton.cache.borrow_mut().reset(&automaton.dfa);
        }
    }
    found
}

fn spend(steps: &mut u64, cost: u64) -> Result<(), GaveUp> {
    *steps = steps.saturating_sub(cost);
    if *steps == 0 { Err(GaveUp) } else { Ok(()) }
}

/// One character from each range that all the automata treat alike.
fn representatives(parts: &[Requirement], alphabet: Alphabet) -> Vec<char> {
    let mut boundaries: Vec<u32> = parts
        .iter()
        .flat_map(|(automaton, _)| &automaton.boundaries)
        .copied()
        .collect();
    boundaries.extend([0, 0xE000]);
    boundaries.sort_unstable();
    let mut characters: Vec<char> = PLAIN.chars().collect();
    if alphabet == Alphabet::Unicode {
        characters.extend(['é', '\n']);
        characters.extend(boundaries.iter().filter_map(|code| char::from_u32(*code)));
    }
    let mut covered = HashSet::default();
    let range_of = |single: char| boundaries.partition_point(|boundary| *boundary <= single.into());
    characters.retain(|single| covered.insert(range_of(*single)));
    characters
}

struct Product<'p> {
    parts: &'p [Requirement],
    alphabet: Vec<char>,
    /// Each state with its distinct successors, once they are known.
    states: OrderedMap<Vec<LazyStateID>, Option<Vec<(usize, char)>>>,
}

impl Product<'_> {
    fn search(&mut self, length: Count, steps: &mut u64) -> Result<Option<String>, GaveUp> {
        let anchored = start::Config::new().anchored(Anchored::Yes);
        let start = |(automaton, _): &Requirement| {
            automaton
                .dfa
                .start_state(&mut automaton.cache.borrow_mut(), &anchored)
                .ok()
        };
        self.states.insert(
            self.parts
                .iter()
                .map(start)
                .collect::<Option<_>>()
                .ok_or(GaveUp)?,
            None,
        );

        // Entries are a state, the entry before it and the character between. A layer is a run of equal length.
        let mut entries = vec![(0, 0, ' ')];
        let mut layer = 0..1;
        let mut seen = HashSet::default();
        for reached in 0..=length.max {
            if reached >= length.min {
                for index in layer.clone() {
                    if self.accepts(entries[index].0)? {
                        let back =
                            std::iter::successors(Some(index), |index| Some(entries[*index].1));
                        let reversed: Vec<char> = back
                            .take(reached as usize)
                            .map(|index| entries[index].2)
                            .collect();
                        return Ok(Some(reversed.into_iter().rev().collect()));
                    }
                }
            } else {
                // While strings are too short, a state is worth reaching again at every length.
                seen.clear();
            }
            for index in layer.clone() {
                let successors = self.successors(entries[index].0, steps)?;
                spend(steps, 1 + successors.len() as u64 / 4)?;
                let fresh = successors.iter().filter(|(state, _)| seen.insert(*state));
                entries.extend(fresh.map(|(state, single)| (*state, index, *single)));
            }
            layer = layer.end..entries.len();
            if layer.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    fn members(&self, state: usize) -> Vec<LazyStateID> {
        self.states
            .get_index(state)
            .map(|(members, _)| members.clone())
            .unwrap_or_default()
    }

    fn accepts(&self, state: usize) -> Result<bool, GaveUp> {
        for ((automaton, accepts), member) in self.parts.iter().zip(self.members(state)) {
            let end = automaton
                .dfa
                .next_eoi_state(&mut automaton.cache.borrow_mut(), member)
                .map_err(|_| GaveUp)?;
            if end.is_match() != *accepts {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn successors(&mut self, state: usize, steps: &mut u64) -> Result<&[(usize, char)], GaveUp> {
        if self.states[state].is_none() {
            let members = self.members(state);
            let mut successors = OrderedMap::default();
            for single in self.alphabet.clone() {
                let next = self.advance(&members, single, steps)?;
                if self
                    .parts
                    .iter()
                    .zip(&next)
                    .all(|((_, accepts), member)| !(*accepts && member.is_dead()))
                {
                    let entry = self.states.entry(next);
                    successors.entry(entry.index()).or_insert(single);
                    entry.or_default();
                }
            }
            self.states[state] = Some(successors.into_iter().collect());
        }
        Ok(self.states[state].as_deref().unwrap_or_default())
    }

    fn advance(
        &self,
        members: &[LazyStateID],
        single: char,
        steps: &mut u64,
    ) -> Result<Vec<LazyStateID>, GaveUp> {
        let mut next = members.to_vec();
        for ((automaton, _), member) in self.parts.iter().zip(&mut next) {
            let mut cache = automaton.cache.borrow_mut();
            for byte in single.encode_utf8(&mut [0; 4]).bytes() {
                *member = automaton
                    .dfa
                    .next_state(&mut cache, *member, byte)
                    .map_err(|_| GaveUp)?;
            }
        }
        spend(steps, 1 + self.parts.len() as u64)?;
        Ok(next)
    }
}

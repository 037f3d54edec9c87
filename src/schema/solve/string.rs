//! Picks a string from lengths, patterns and formats.

use std::rc::Rc;

use serde_json::Value;

use super::state::{Fact, State};
use super::{Outcome, Solver, outcome::MAX_SAMPLE_SIZE};
use crate::schema::Doubt;
use crate::schema::pattern::{Alphabet, Automaton, GaveUp, Pattern, Requirement, shortest};
use crate::schema::ranges::Count;

pub const PLACEHOLDER: &str = "text";
const EVERYDAY: &[&str] = &[PLACEHOLDER, "example", "Example 1"];

struct StringDemands<'s, 'a> {
    state: &'s State<'a>,
    length: Count,
    /// Each pattern, and whether it must match.
    patterns: Vec<(Rc<Pattern>, bool)>,
}

impl StringDemands<'_, '_> {
    fn allows_unless_listed(&self, text: &str) -> bool {
        self.length.allows(text.chars().count())
            && self
                .patterns
                .iter()
                .all(|(pattern, matches)| pattern.matches(text) == Some(*matches))
    }

    fn allows(&self, text: &str) -> bool {
        self.allows_unless_listed(text) && !self.state.excludes(&text.into())
    }

    fn resized(&self, text: &str) -> String {
        let length = (text.len() as u64)
            .clamp(self.length.min, self.length.max)
            .min(MAX_SAMPLE_SIZE);
        let filler = if text.contains("://") { "/" } else { "" };
        match text.split_once('@') {
            Some((user, host)) => {
                format!(
                    "{user:a<width$}@{host}",
                    width = (length as usize).saturating_sub(host.len() + 1).min(60_000)
                )
            }
            None => text
                .chars()
                .chain(filler.chars())
                .chain(std::iter::repeat('a'))
                .take(length as usize)
                .collect(),
        }
    }
}

impl<'a> Solver<'a> {
    pub(super) fn string(&mut self, state: &State<'a>) -> Outcome {
        let atoms = || state.atoms.iter().map(|(_, atom)| atom);
        let formats = || atoms().filter_map(|atom| atom.format);
        let matching = atoms()
            .filter_map(|atom| atom.pattern.clone())
            .chain(formats().map(|format| format.pattern()));
        let mut wanted = StringDemands {
            state,
            length: state.sizes(|atom| atom.length),
            patterns: Vec::new(),
        };
        for pattern in matching {
            let (length, pattern) = pattern
                .without_length()
                .unwrap_or((Count::default(), pattern));
            wanted.length = wanted.length.and(length);
            wanted.patterns.push((pattern, true));
        }
        for fact in &state.facts {
            if let Fact::Mismatch(pattern) = fact {
                if wanted
                    .patterns
                    .iter()
                    .any(|(other, matches)| *matches && other.source() == pattern.source())
                {
                    return Outcome::Empty;
                }
                wanted.patterns.push((pattern.clone(), false));
            }
        }
        if wanted.length.is_empty() {
            return Outcome::Empty;
        }
        if wanted.length.min <= MAX_SAMPLE_SIZE {
            self.spend(wanted.length.min as usize / 16);
            let everyday = formats()
                .flat_map(|format| format.everyday())
                .chain(EVERYDAY);
            let taken = state.excluded_count();
            let candidates = everyday
                .clone()
                .map(|text| text.to_string())
                .chain(everyday.map(|it| wanted.resized(it)));
            let examples = wanted
                .patterns
                .iter()
                .filter(|(_, matches)| *matches)
                .filter_map(|(it, _)| it.example());
            let mut candidates = candidates
                .chain([format!("text{}", taken + 1)])
                .chain(examples.filter(|it| !it.is_empty()));
            if let Some(text) = candidates.find(|text| wanted.allows(text)) {
                return Outcome::plain(text.into());
            }
        }
        self.search_string(&wanted)
    }

    fn search_string(&mut self, wanted: &StringDemands<'_, 'a>) -> Outcome {
        // A pattern of several parts fails when any one does, so there may be several products to search.
        let mut products: Vec<Vec<Requirement>> = vec![Vec::new()];
        let mut ignored = None;
        for (pattern, matches) in &wanted.patterns {
            match pattern.parts() {
                Some(parts) if *matches => {
                    for product in &mut products {
                        product.extend_from_slice(parts);
                    }
                }
                Some(parts) if products.len() * parts.len() <= 64 => {
                    let failing =
                        |product: &Vec<Requirement>, (automaton, accepts): &Requirement| {
                            [product.as_slice(), &[(automaton.clone(), !accepts)]].concat()
                        };
                    products = products
                        .iter()
                        .flat_map(|all| parts.iter().map(move |it| failing(all, it)))
                        .collect();
                }
                _ => ignored = Some(pattern.doubt()),
            }
        }
        let listed = wanted
            .state
            .excluded()
            .flat_map(|values| values.values())
            .filter_map(|value| value.as_str());
        self.spend(wanted.state.excluded_count());
        let listed: Vec<&str> = listed
            .filter(|text| wanted.allows_unless_listed(text))
            .collect();
        let listed = if listed.is_empty() {
            None
        } else {
            Automaton::listing(listed)
        };

        self.first_of(products, |solver, mut parts| {
            parts.extend(listed.clone().map(|automaton| (automaton, false)));
            let too_long = wanted.length.min > MAX_SAMPLE_SIZE;
            let length = if too_long {
                Count::default()
            } else {
                wanted.length
            };
            match solver.readable_string(&parts, length) {
                Ok(None) => Outcome::Empty,
                Ok(Some(_)) if too_long => Outcome::Unknown(Doubt::TooLarge),
                Ok(Some(text)) => {
                    let doubt =
                        (!wanted.allows(&text)).then(|| ignored.clone().unwrap_or(Doubt::Budget));
                    Outcome::plain(Value::String(text)).doubted(doubt)
                }
                Err(GaveUp) => Outcome::Unknown(
                    wanted
                        .patterns
                        .last()
                        .map_or(Doubt::Budget, |(it, _)| it.doubt()),
                ),
            }
        })
    }

    fn readable_string(
        &mut self,
        parts: &[Requirement],
        length: Count,
    ) -> Result<Option<String>, GaveUp> {
        let Some(any) = shortest(parts, length, Alphabet::Unicode, &mut self.steps)? else {
            return Ok(None);
        };
        if !any.is_empty()
            && any
                .chars()
                .all(|next| next == ' ' || next.is_ascii_graphic())
        {
            return Ok(Some(any));
        }
        let filled = length.and(Count::at_least(1));
        if let Ok(Some(printable)) = shortest(parts, filled, Alphabet::Printable, &mut self.steps) {
            return Ok(Some(printable));
        }
        // In Python, `.` matches a carriage return and `$` matches before a final line break. A witness should fail there too.
        if (any.ends_with('\n') || any.contains(['\r', '\u{2028}', '\u{2029}']))
            && let Some(ending) = Pattern::new(r"^[^\r\u2028\u2029]*.$").parts()
            && let Ok(Some(text)) = shortest(
                &[parts, ending].concat(),
                length,
                Alphabet::Unicode,
                &mut self.steps,
            )
        {
            return Ok(Some(text));
        }
        Ok(Some(any))
    }
}

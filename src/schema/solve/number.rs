//! Picks a number within bounds and on or off a grid of multiples.

use super::Outcome;
use super::state::{Fact, State};
use crate::base::decimal::Decimal;
use crate::schema::ranges::Bound;
use crate::schema::{Doubt, Kinds};

/// Grid points tried in each direction, beyond those that a list excludes.
const SCAN: usize = 200;
/// Finer than any bound that can be written.
const MAX_PLACES: i32 = 820;

struct NumberDemands<'s, 'a> {
    state: &'s State<'a>,
    minimum: Option<Bound>,
    maximum: Option<Bound>,
    multiples: Vec<&'s Decimal>,
    not_multiples: Vec<&'s Decimal>,
}

pub fn number(state: &State<'_>) -> Outcome {
    let one = Decimal::from(1);
    let (mut floors, mut ceilings, mut multiples, mut not_multiples) =
        (vec![], vec![], vec![], vec![]);
    for (_, atom) in &state.atoms {
        floors.extend(&atom.minimum);
        ceilings.extend(&atom.maximum);
        multiples.extend(&atom.multiple_of);
    }
    for fact in &state.facts {
        match fact {
            Fact::Minimum(bound) => floors.push(bound),
            Fact::Maximum(bound) => ceilings.push(bound),
            Fact::NotMultipleOf(step) => not_multiples.push(step),
            _ => {}
        }
    }
    if state.kinds == Kinds::INTEGER {
        multiples.push(&one);
    } else {
        not_multiples.push(&one);
    }
    let wanted = NumberDemands {
        state,
        minimum: Bound::highest(floors),
        maximum: Bound::lowest(ceilings),
        multiples,
        not_multiples,
    };

    if let Some((minimum, maximum)) = wanted.minimum.as_ref().zip(wanted.maximum.as_ref())
        && minimum.value >= maximum.value
    {
        return wanted
            .first_of([minimum.value.clone()].into_iter())
            .unwrap_or(Outcome::Empty);
    }
    if let Some(step) = wanted
        .multiples
        .iter()
        .map(|step| (*step).clone())
        .reduce(|a, b| a.least_common_multiple(&b))
    {
        return wanted.on_grid(&step);
    }
    // An interval holds endlessly many fractions: some finer grid has one.
    let grids = (1..MAX_PLACES)
        .flat_map(|places| [5, 1].map(|digit| Decimal::from(digit).shifted(-places)));
    grids
        .map(|step| wanted.on_grid(&step))
        .find(Outcome::is_certain)
        .unwrap_or(Outcome::Unknown(Doubt::Budget))
}

impl NumberDemands<'_, '_> {
    fn in_range(&self, number: &Decimal) -> bool {
        Bound::enclose(self.minimum.as_ref(), self.maximum.as_ref(), number)
    }

    fn allows(&self, number: &Decimal) -> bool {
        self.in_range(number)
            && self
                .multiples
                .iter()
                .all(|step| number.is_multiple_of(step))
            && !self
                .not_multiples
                .iter()
                .any(|step| number.is_multiple_of(step))
            && !self.state.excludes(&number.to_json())
    }

    /// Prefers a number that validators which divide in floating point also see as a multiple.
    fn first_of(&self, candidates: impl Iterator<Item = Decimal>) -> Option<Outcome> {
        let mut allowed = candidates
            .filter(|number| self.allows(number))
            .take(8)
            .peekable();
        let first = allowed.peek()?.clone();
        let divides = |number: &Decimal| {
            self.multiples
                .iter()
                .all(|it| (number.to_f64() / it.to_f64()).fract() == 0.0)
        };
        Some(Outcome::plain(
            allowed.find(divides).unwrap_or(first).to_json(),
        ))
    }

    /// Walks the multiples of `step` outwards from the one nearest to 1.
    fn on_grid(&self, step: &Decimal) -> Outcome {
        if self
            .not_multiples
            .iter()
            .any(|other| step.is_multiple_of(other))
        {
            return Outcome::Empty;
        }
        let mut start = Decimal::from(1).round_up_to(step);
        if let Some(bound) = &self.minimum {
            let lowest = bound.value.round_up_to(step);
            start = start.max(if bound.is_below(&lowest) {
                lowest
            } else {
                lowest.plus(step)
            });
        }
        if let Some(bound) = &self.maximum {
            let highest = bound.value.round_down_to(step);
            start = start.min(if bound.is_above(&highest) {
                highest
            } else {
                highest.minus(step)
            });
        }
        let limit = SCAN + self.state.excluded_count();
        let up = std::iter::successors(Some(start.clone()), |it| Some(it.plus(step)))
            .take_while(|it| self.in_range(it));
        let down = std::iter::successors(Some(start.minus(step)), |it| Some(it.minus(step)));
        let down = down.take_while(|it| self.in_range(it));
        self.first_of(up.clone().take(limit).chain(down.clone().take(limit)))
            .unwrap_or_else(|| {
                if up.chain(down).nth(limit).is_some() {
                    Outcome::Unknown(Doubt::Budget)
                } else {
                    Outcome::Empty
                }
            })
    }
}

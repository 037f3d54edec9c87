//! The solver steps of a whole run. Counting steps, not time, keeps verdicts the same on every machine.

use super::change::Change;
use crate::base::error::Result;
use crate::base::parallel;
use crate::schema::Allowance;

/// What the comparisons that outgrow their ordinary allowance share.
const SHARED_STEPS: u64 = 4 * Allowance::MOST;

pub struct Budget {
    left: u64,
}

/// The changes to one item, and what finding them took.
#[derive(Default)]
pub struct Compared {
    pub changes: Vec<Change>,
    pub spent: u64,
    /// The allowance that was too small, if one was.
    pub outgrown: Option<u64>,
}

impl Budget {
    pub fn new() -> Self {
        Self { left: SHARED_STEPS }
    }

    /// Compares the hard items again, each with an equal share. The others keep what they have.
    pub fn retry(
        &mut self,
        compared: &mut [Compared],
        compare: impl Fn(usize, Allowance) -> Compared + Sync,
    ) -> Result<()> {
        let mut hard: Vec<usize> = (0..compared.len())
            .filter(|index| compared[*index].outgrown.is_some())
            .collect();
        let share = (self.left / hard.len().max(1) as u64).min(Allowance::MOST);
        hard.retain(|index| {
            compared[*index]
                .outgrown
                .is_some_and(|earlier| share >= earlier * 2)
        });
        for (index, again) in hard.iter().zip(parallel::map(&hard, |index| {
            compare(*index, Allowance::Steps(share))
        })?) {
            self.left = self.left.saturating_sub(again.spent);
            compared[*index] = again;
        }
        Ok(())
    }
}

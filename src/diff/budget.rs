//! The solver steps of a whole run. Counting steps, not time, keeps verdicts the same on every
//! machine.

use super::change::Change;
use crate::base::error::Result;
use crate::base::parallel;
use crate::schema::Allowance;

/// The steps that are shared by the comparisons that outgrow their ordinary allowance.
const SHARED_STEPS: u64 = 4 * Allowance::MOST;

pub struct Budget {
    steps_left: u64,
}

/// The changes to one item, and what finding them took.
#[derive(Default)]
pub struct ItemChanges {
    pub changes: Vec<Change>,
    pub steps_spent: u64,
    /// The allowance that was too small, if one was.
    pub outgrown_allowance: Option<u64>,
}

impl Budget {
    pub fn new() -> Self {
        Self {
            steps_left: SHARED_STEPS,
        }
    }

    /// Compares the items that ran out of steps again, each with an equal share of what is left.
    /// `compare` gets the item's position in `items`.
    pub fn retry(
        &mut self,
        items: &mut [ItemChanges],
        compare: impl Fn(usize, Allowance) -> ItemChanges + Sync,
    ) -> Result<()> {
        let hard_items = items
            .iter()
            .filter(|item| item.outgrown_allowance.is_some())
            .count();
        let share = (self.steps_left / hard_items.max(1) as u64).min(Allowance::MOST);
        let mut worth_retrying = Vec::new();
        for (index, item) in items.iter().enumerate() {
            // Less than twice the steps seldom decides more.
            if item
                .outgrown_allowance
                .is_some_and(|earlier| share >= earlier * 2)
            {
                worth_retrying.push(index);
            }
        }
        let results = parallel::map(&worth_retrying, |index| {
            compare(*index, Allowance::Steps(share))
        })?;
        for (index, result) in worth_retrying.into_iter().zip(results) {
            self.steps_left = self.steps_left.saturating_sub(result.steps_spent);
            items[index] = result;
        }
        Ok(())
    }
}

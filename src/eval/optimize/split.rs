//! Divides cases so that no number is measured on the cases that produced it.

use sha2::{Digest, Sha256};

use crate::base::error::{Error, Result};
use crate::eval::Case;

const MIN_CASES: usize = 4;
/// With fewer, a third split would be too small to say anything.
pub const MIN_CASES_FOR_TEST: usize = 20;

#[derive(Default)]
pub struct Split {
    /// The rewriting model reads their failures.
    pub training: Vec<Case>,
    /// They decide whether an edit stays.
    pub validation: Vec<Case>,
    /// They are run only once every decision is made.
    pub test: Vec<Case>,
}

/// Deals the cases of each expected tool around the splits, in an order that depends only on their ids.
pub fn split(mut cases: Vec<Case>) -> Result<Split> {
    if cases.len() < MIN_CASES {
        return Err(Error::Usage(format!(
            "optimize needs at least {MIN_CASES} cases that can be judged, to hold some back. Add more."
        )));
    }
    cases.sort_by_cached_key(|case| {
        (
            case.tools().next().map(str::to_owned),
            Sha256::digest(&case.id),
        )
    });
    let has_test = cases.len() >= MIN_CASES_FOR_TEST;
    let mut split = Split::default();
    for (position, case) in cases.into_iter().enumerate() {
        match position % 4 {
            0 | 2 => split.training.push(case),
            3 if has_test => split.test.push(case),
            _ => split.validation.push(case),
        }
    }
    Ok(split)
}

//! The answers of the solver.

use std::rc::Rc;

use serde_json::Value;

use crate::schema::Doubt;
use crate::schema::pattern::Pattern;
use crate::schema::ranges::Count;

/// The most characters, items and keys in a witness.
pub const MAX_SAMPLE_SIZE: u64 = 200_000;
const MAX_SAMPLE_DEPTH: usize = 120;

#[derive(Clone)]
pub enum Outcome {
    Empty,
    Found(Rc<Sample>),
    Unknown(Doubt),
}

pub struct Sample {
    pub value: Value,
    /// Set when the value was chosen without understanding some construct.
    pub doubt: Option<Doubt>,
    pub size: u64,
    pub(super) depth: usize,
}

impl Outcome {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    pub fn is_certain(&self) -> bool {
        matches!(self, Self::Found(sample) if sample.doubt.is_none())
    }

    pub(super) fn plain(value: Value) -> Self {
        let size = 1 + value.as_str().map_or(0, |text| text.len() as u64 / 8);
        Self::Found(Rc::new(Sample {
            value,
            doubt: None,
            size,
            depth: 0,
        }))
    }

    /// An array or object of `members`, which `build` copies only if it is small enough.
    pub(super) fn holding<'s>(
        members: impl Iterator<Item = &'s Rc<Sample>> + Clone,
        build: impl FnOnce() -> Value,
    ) -> Self {
        let size = 1 + members.clone().map(|member| member.size).sum::<u64>();
        let depth = 1 + members
            .clone()
            .map(|member| member.depth)
            .max()
            .unwrap_or(0);
        if size > MAX_SAMPLE_SIZE || depth > MAX_SAMPLE_DEPTH {
            return Self::Unknown(Doubt::TooLarge);
        }
        let doubt = members
            .filter_map(|member| member.doubt.clone())
            .max_by_key(Doubt::hides_from_validator);
        Self::Found(Rc::new(Sample {
            value: build(),
            doubt,
            size,
            depth,
        }))
    }

    pub(super) fn doubted(self, doubt: Option<Doubt>) -> Self {
        match (self, doubt) {
            (Self::Found(sample), Some(doubt))
                if sample.doubt.is_none() || doubt.hides_from_validator() =>
            {
                Self::Found(Rc::new(Sample {
                    value: sample.value.clone(),
                    doubt: Some(doubt),
                    ..*sample
                }))
            }
            (outcome, _) => outcome,
        }
    }

    /// The more useful answer of two alternatives.
    pub(super) fn or(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Empty, _) | (Self::Unknown(_), Self::Found(_)) => other,
            _ if other.is_certain() && !self.is_certain() => other,
            _ => self,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    Yes,
    No,
    Unknown(Doubt),
}

impl Truth {
    pub fn doubt(self) -> Option<Doubt> {
        if let Self::Unknown(doubt) = self {
            Some(doubt)
        } else {
            None
        }
    }

    pub(super) fn is(self, expected: bool) -> Self {
        match self {
            Self::Unknown(_) => self,
            known => ((known == Self::Yes) == expected).into(),
        }
    }

    pub(super) fn and(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::No => self,
            Self::Yes => other(),
            _ if other() == Self::No => Self::No,
            unknown => unknown,
        }
    }

    pub(super) fn all(truths: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::Yes;
        for truth in truths {
            all = all.and(|| truth);
            if all == Self::No {
                break;
            }
        }
        all
    }

    /// Whether the number of truths that hold is in range.
    pub(super) fn count(truths: impl Iterator<Item = Self>, range: Count) -> Self {
        let (mut certain, mut possible, mut doubt) = (0, 0, None);
        for truth in truths {
            certain += u64::from(truth == Self::Yes);
            possible += u64::from(truth != Self::No);
            doubt = doubt.or(truth.doubt());
        }
        match doubt {
            _ if certain > range.max || possible < range.min || range.is_empty() => Self::No,
            Some(doubt) if certain < range.min || possible > range.max => Self::Unknown(doubt),
            _ => Self::Yes,
        }
    }

    pub(super) fn matches(pattern: &Pattern, text: &str) -> Self {
        pattern
            .matches(text)
            .map_or_else(|| Self::Unknown(pattern.doubt()), Self::from)
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

//! Bounds on numbers, and on lengths and counts.

use crate::base::decimal::Decimal;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub value: Decimal,
    pub exclusive: bool,
}

impl Bound {
    pub fn enclose(minimum: Option<&Self>, maximum: Option<&Self>, number: &Decimal) -> bool {
        minimum.is_none_or(|it| it.is_below(number)) && maximum.is_none_or(|it| it.is_above(number))
    }

    pub fn is_below(&self, number: &Decimal) -> bool {
        self.value < *number || (!self.exclusive && self.value == *number)
    }

    pub fn is_above(&self, number: &Decimal) -> bool {
        self.value > *number || (!self.exclusive && self.value == *number)
    }

    /// The bound of the numbers on its other side.
    pub fn complement(&self) -> Self {
        Self {
            value: self.value.clone(),
            exclusive: !self.exclusive,
        }
    }

    pub fn highest<'b>(floors: impl IntoIterator<Item = &'b Self>) -> Option<Self> {
        floors
            .into_iter()
            .max_by_key(|bound| (&bound.value, bound.exclusive))
            .cloned()
    }

    pub fn lowest<'b>(ceilings: impl IntoIterator<Item = &'b Self>) -> Option<Self> {
        ceilings
            .into_iter()
            .min_by_key(|bound| (&bound.value, !bound.exclusive))
            .cloned()
    }
}

/// The allowed lengths or counts, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    pub min: u64,
    pub max: u64,
}

impl Count {
    pub fn at_least(min: u64) -> Self {
        Self { min, max: u64::MAX }
    }

    pub fn at_most(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    pub fn allows(self, count: usize) -> bool {
        (self.min..=self.max).contains(&(count as u64))
    }

    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    /// The ranges below and above this one.
    pub fn complement(self) -> impl Iterator<Item = Self> {
        self.min
            .checked_sub(1)
            .map(Self::at_most)
            .into_iter()
            .chain(self.max.checked_add(1).map(Self::at_least))
    }
}

impl Default for Count {
    fn default() -> Self {
        Self::at_least(0)
    }
}

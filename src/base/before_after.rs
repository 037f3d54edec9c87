//! One thing on both sides of a change.

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct BeforeAfter<T> {
    pub before: T,
    pub after: T,
}

/// Names a side, for code that treats both alike.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Before,
    After,
}

pub const SIDES: BeforeAfter<When> = BeforeAfter {
    before: When::Before,
    after: When::After,
};

impl When {
    pub fn other(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
        }
    }
}

impl<T> std::ops::Index<When> for BeforeAfter<T> {
    type Output = T;

    fn index(&self, side: When) -> &T {
        match side {
            When::Before => &self.before,
            When::After => &self.after,
        }
    }
}

impl<T: Clone> BeforeAfter<T> {
    pub fn same(value: T) -> Self {
        Self::new(value.clone(), value)
    }
}

impl<T> BeforeAfter<T> {
    pub fn new(before: T, after: T) -> Self {
        Self { before, after }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> BeforeAfter<U> {
        BeforeAfter::new(convert(self.before), convert(self.after))
    }

    pub fn try_map<U, E>(
        self,
        mut convert: impl FnMut(T) -> Result<U, E>,
    ) -> Result<BeforeAfter<U>, E> {
        Ok(BeforeAfter::new(
            convert(self.before)?,
            convert(self.after)?,
        ))
    }

    pub fn as_ref(&self) -> BeforeAfter<&T> {
        BeforeAfter::new(&self.before, &self.after)
    }

    /// The one before, then the one after.
    pub fn both(&self) -> impl Iterator<Item = &T> + Clone {
        [&self.before, &self.after].into_iter()
    }
}

impl<T: PartialEq> BeforeAfter<T> {
    pub fn differ(&self) -> bool {
        self.before != self.after
    }
}

impl<T> From<[T; 2]> for BeforeAfter<T> {
    fn from([before, after]: [T; 2]) -> Self {
        Self { before, after }
    }
}

//! Sets of JSON types. Whole numbers and fractions are apart, so that every value has exactly one kind.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use serde_json::Value;

use crate::base::decimal::Decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    // In the order in which witnesses prefer them.
    pub const STRING: Self = Self(1);
    pub const INTEGER: Self = Self(2);
    pub const FRACTION: Self = Self(4);
    pub const BOOLEAN: Self = Self(8);
    pub const OBJECT: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const NULL: Self = Self(64);
    pub const NUMBER: Self = Self(2 | 4);
    pub const ALL: Self = Self(127);

    const NAMES: [(&'static str, Self); 7] = [
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("object", Self::OBJECT),
        ("array", Self::ARRAY),
        ("null", Self::NULL),
    ];

    /// Reads the value of a `type` keyword.
    pub fn declared(keyword: &Value) -> Option<Self> {
        match keyword {
            Value::String(name) => Self::NAMES
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, kinds)| *kinds),
            Value::Array(names) => names
                .iter()
                .try_fold(Self::NONE, |all, name| Some(all | Self::declared(name)?)),
            _ => None,
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(n)
                if n.is_i64() || Decimal::from_json(n).is_some_and(|n| n.is_integer()) =>
            {
                Self::INTEGER
            }
            Value::Number(_) => Self::FRACTION,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..7)
            .map(|bit| Self(1 << bit))
            .filter(move |kind| self.meets(*kind))
    }
}

impl Default for Kinds {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitAnd for Kinds {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Kinds {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Vec::new();
        let mut rest = *self;
        for (name, kinds) in Self::NAMES {
            if rest & kinds == kinds {
                names.push(name);
                rest = rest - kinds;
            }
        }
        if rest == Self::FRACTION {
            names.push("non-integer number");
        }
        match *self {
            Self::ALL => out.write_str("any type"),
            Self::NONE => out.write_str("nothing"),
            _ => out.write_str(&names.join(" or ")),
        }
    }
}

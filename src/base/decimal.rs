//! JSON numbers without rounding.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use serde_json::{Number, Value};

/// Past the range of a double. Without a cap, `1e999999999` would fill memory.
const MAX_DIGITS: usize = 400;

/// A fraction whose decimal expansion ends. Every schema has room for three and few use any, hence the box.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal(Box<BigRational>);

impl Decimal {
    fn new(fraction: BigRational) -> Self {
        Self(Box::new(fraction))
    }

    /// `None` for a number too long to compute with.
    pub fn from_json(number: &Number) -> Option<Self> {
        if let Some(small) = number.as_i64() {
            return Some(small.into());
        }
        let text = number.as_str();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent: i32 = exponent.parse().ok()?;
        if mantissa.len() > MAX_DIGITS || exponent.unsigned_abs() as usize > MAX_DIGITS {
            return None;
        }
        let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
        Some(Self::new(digits.into()).shifted(exponent - fraction.len() as i32))
    }

    pub fn count(count: u64) -> Self {
        Self::new(BigInt::from(count).into())
    }

    pub fn of(value: &Value) -> Option<Self> {
        Self::from_json(value.as_number()?)
    }

    pub fn to_json(&self) -> Value {
        self.to_string().parse().map_or(Value::Null, Value::Number)
    }

    /// This number times `10^places`.
    pub fn shifted(&self, places: i32) -> Self {
        Self::new(&*self.0 * BigRational::from(BigInt::from(10)).pow(places))
    }

    pub fn is_integer(&self) -> bool {
        self.0.is_integer()
    }

    pub fn is_positive(&self) -> bool {
        self.0.is_positive()
    }

    /// A length or a count. Ones beyond 64 bits saturate, since nothing can be that long.
    pub fn to_count(&self) -> Option<u64> {
        (self.is_integer() && !self.0.is_negative()).then(|| self.0.to_u64().unwrap_or(u64::MAX))
    }

    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().unwrap_or(f64::NAN)
    }

    /// `step` must not be zero, here and below.
    pub fn is_multiple_of(&self, step: &Self) -> bool {
        (&*self.0 / &*step.0).is_integer()
    }

    pub fn round_up_to(&self, step: &Self) -> Self {
        Self::new((&*self.0 / &*step.0).ceil() * &*step.0)
    }

    pub fn round_down_to(&self, step: &Self) -> Self {
        Self::new((&*self.0 / &*step.0).floor() * &*step.0)
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::new(&*self.0 + &*other.0)
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self::new(&*self.0 - &*other.0)
    }

    pub fn least_common_multiple(&self, other: &Self) -> Self {
        Self::new(BigRational::new(
            self.0.numer().lcm(other.0.numer()),
            self.0.denom().gcd(other.0.denom()),
        ))
    }
}

impl From<i64> for Decimal {
    fn from(value: i64) -> Self {
        Self::new(BigInt::from(value).into())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, mut rest) = self.0.numer().abs().div_rem(self.0.denom());
        let sign = if self.0.is_negative() { "-" } else { "" };
        write!(
            out,
            "{sign}{whole}{}",
            if rest.is_zero() { "" } else { "." }
        )?;
        while !rest.is_zero() {
            let digit;
            (digit, rest) = (rest * 10u8).div_rem(self.0.denom());
            write!(out, "{digit}")?;
        }
        Ok(())
    }
}

//! The one kind of number: an exact fraction. So `0.1 + 0.2` is `0.3`, `1 / 3 * 3` is 1, and no id is too long.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::budget::{Budget, Stop};

#[derive(Clone, Debug)]
pub enum Number {
    /// Nearly every number. It needs no allocation.
    Small(Fraction<i64>),
    /// A longer one stays text until it is used, since `1e999999999` is short to write and costly to expand.
    Written(Arc<str>),
    Large(Arc<Fraction<BigInt>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self::Small(Fraction { numerator: whole, denominator: 1 })
    }
}

impl Number {
    /// Reads what JSON allows, and also `+1`, `.5` and `007`.
    pub fn parse(text: &str) -> Option<Self> {
        Some(Decimal::parse(text)?.small().map_or_else(|| Self::Written(text.into()), Self::Small))
    }

    pub fn compare(&self, other: &Self, budget: &mut Budget) -> Result<Ordering, Stop> {
        Ok(match (self, other) {
            (Self::Small(left), Self::Small(right)) => left.widen::<i128>().compare(right.widen()),
            _ => self.large(budget)?.compare(other.large(budget)?),
        })
    }

    pub fn apply(&self, operation: Arithmetic, other: &Self, budget: &mut Budget) -> Result<Self, Stop> {
        if let (Self::Small(left), Self::Small(right)) = (self, other) {
            let result = left.widen::<i128>().apply(operation, right.widen())?;
            if let (Some(numerator), Some(denominator)) = (result.numerator.to_i64(), result.denominator.to_i64()) {
                return Ok(Self::Small(Fraction { numerator, denominator }));
            }
        }
        Ok(Self::Large(Arc::new(self.large(budget)?.apply(operation, other.large(budget)?)?)))
    }

    /// Rounded towards zero.
    pub fn truncated(&self, budget: &mut Budget) -> Result<Self, Stop> {
        let fraction = self.apply(Arithmetic::Remainder, &1.into(), budget)?;
        self.apply(Arithmetic::Subtract, &fraction, budget)
    }

    pub fn as_index(&self, budget: &mut Budget) -> Result<usize, Stop> {
        match self {
            Self::Small(small) => small.as_index(),
            _ => self.large(budget)?.as_index(),
        }
    }

    /// In plain decimals with no needless zeros. One that never ends, like a third, is cut short.
    pub fn to_text(&self, budget: &mut Budget) -> Result<String, Stop> {
        const FEWEST_PLACES: usize = 16;
        let Fraction { numerator, denominator } = self.large(budget)?;
        // A decimal that ends has no more places than its denominator has bits.
        let places = (denominator.bits() as usize).max(FEWEST_PLACES);
        budget.spend(4 * cost(digits_in(&numerator) + places))?;
        let scaled = numerator.abs() * power_of_ten(places) / denominator;
        let digits = scaled.to_string();
        let padded = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = padded.split_at(padded.len() - places);
        let sign = if numerator.is_negative() { "-" } else { "" };
        Ok(format!("{sign}{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').to_owned())
    }

    /// Also pays for one operation on the result.
    fn large(&self, budget: &mut Budget) -> Result<Fraction<BigInt>, Stop> {
        match self {
            Self::Small(small) => budget.spend(cost(0)).map(|()| small.widen()),
            Self::Written(text) => Decimal::parse(text).ok_or(Stop::NoValue)?.large(budget),
            Self::Large(large) => {
                budget.spend(cost(digits_in(&large.numerator) + digits_in(&large.denominator)))?;
                Ok(Fraction::clone(large))
            }
        }
    }
}

/// The steps of an operation on a number of this many digits. Long multiplication is quadratic.
fn cost(digits: usize) -> usize {
    (digits / 40).saturating_pow(2).saturating_add(16 + digits / 4)
}

fn power_of_ten(exponent: usize) -> BigInt {
    num_traits::pow(BigInt::from(10), exponent)
}

fn digits_in(number: &BigInt) -> usize {
    number.bits() as usize / 3
}

/// The denominator is positive. It is not reduced: a filter has too few operators for that to pay.
#[derive(Clone, Debug)]
pub struct Fraction<T> {
    numerator: T,
    denominator: T,
}

impl Fraction<i64> {
    /// In `i128`, no operation on two small fractions overflows.
    fn widen<T: From<i64>>(&self) -> Fraction<T> {
        Fraction { numerator: self.numerator.into(), denominator: self.denominator.into() }
    }
}

impl<T: Signed + Ord + Clone + ToPrimitive> Fraction<T> {
    fn compare(self, other: Self) -> Ordering {
        (self.numerator * other.denominator).cmp(&(other.numerator * self.denominator))
    }

    fn apply(self, operation: Arithmetic, other: Self) -> Result<Self, Stop> {
        let left = self.numerator.clone() * other.denominator.clone();
        let right = other.numerator.clone() * self.denominator.clone();
        let denominator = self.denominator * other.denominator;
        Ok(match operation {
            Arithmetic::Add => Self { numerator: left + right, denominator },
            Arithmetic::Subtract => Self { numerator: left - right, denominator },
            Arithmetic::Multiply => Self { numerator: self.numerator * other.numerator, denominator },
            Arithmetic::Divide | Arithmetic::Remainder if right.is_zero() => return Err(Stop::NoValue),
            Arithmetic::Divide => Self { numerator: left * right.signum(), denominator: right.abs() },
            Arithmetic::Remainder => Self { numerator: left % right, denominator },
        })
    }

    fn as_index(&self) -> Result<usize, Stop> {
        if !(self.numerator.clone() % self.denominator.clone()).is_zero() {
            return Err(Stop::NoValue);
        }
        (self.numerator.clone() / self.denominator.clone()).to_usize().ok_or(Stop::NoValue)
    }
}

/// A number as it is written.
struct Decimal<'a> {
    sign: i64,
    whole: &'a str,
    fraction: &'a str,
    /// The power of ten that the last digit counts.
    exponent: i64,
}

impl<'a> Decimal<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (sign, mantissa) = split_sign(mantissa);
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (exponent_sign, exponent) = split_sign(exponent);
        let is_digits = [whole, fraction, exponent].iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
        if !is_digits || exponent.is_empty() || whole.is_empty() && fraction.is_empty() {
            return None;
        }
        // Any exponent that large is beyond every budget.
        let exponent = exponent_sign * i64::from(exponent.parse().unwrap_or(u32::MAX));
        Some(Self { sign, whole, fraction, exponent: exponent - fraction.len() as i64 })
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0')
    }

    fn small(&self) -> Option<Fraction<i64>> {
        let digits =
            self.digits().try_fold(0_i64, |number, digit| number.checked_mul(10)?.checked_add(digit.into()))?;
        let power = |exponent: i64| 10_i64.checked_pow(exponent.max(0).try_into().ok()?);
        let numerator = self.sign * digits.checked_mul(power(self.exponent)?)?;
        Some(Fraction { numerator, denominator: power(-self.exponent)? })
    }

    fn large(&self, budget: &mut Budget) -> Result<Fraction<BigInt>, Stop> {
        budget.spend(cost(self.whole.len() + self.fraction.len() + self.exponent.unsigned_abs() as usize))?;
        let digits: Vec<_> = self.digits().collect();
        let digits = BigInt::from_radix_be(num_bigint::Sign::Plus, &digits, 10).ok_or(Stop::NoValue)?;
        let power = |exponent: i64| power_of_ten(exponent.max(0) as usize);
        Ok(Fraction { numerator: self.sign * digits * power(self.exponent), denominator: power(-self.exponent) })
    }
}

fn split_sign(text: &str) -> (i64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

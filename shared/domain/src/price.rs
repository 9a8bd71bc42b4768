//! Exact prices and percentages, and the source versions that prices come from.

use std::fmt;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Invalid;
use crate::attempt::ErrorCode;
use crate::text::quoted;
use crate::time::Timestamp;

/// Written as a decimal string, so that no reader rounds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(value_type = String, examples("249.99"))]
pub struct Price(#[serde(with = "as_text")] Decimal);

mod as_text {
    use super::{Decimal, Deserialize};

    pub fn serialize<S: serde::Serializer>(price: &Decimal, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(price)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Decimal, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Price {
    pub const ZERO: Self = Self(Decimal::ZERO);

    /// Reads a JSON number or string from its own digits, never through a float.
    pub fn from_json(value: &RawValue) -> Result<Self, Invalid> {
        Self::parse(&digits_of(value))
    }

    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        let refuse = |why: &str| Err(Invalid::request(format!("{} {why}", quoted(text))));
        if text.contains(',') {
            return refuse("has a comma; write a point for decimals and no thousands separator, like 1249.99");
        }
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exact = if text.contains('_') { None } else { Decimal::from_str_exact(digits).ok() };
        let scaled = exact.zip(exponent.parse::<i32>().ok()).and_then(|(number, exponent)| {
            let scale = i64::from(number.scale()) - i64::from(exponent);
            let mantissa = number.mantissa().checked_mul(10_i128.checked_pow((-scale).max(0).try_into().ok()?)?)?;
            Decimal::try_from_i128_with_scale(mantissa, scale.max(0).try_into().ok()?).ok()
        });
        match scaled {
            Some(price) if price < Decimal::ZERO => refuse("is negative; a price is zero or more"),
            Some(price) => Ok(Self(price.abs())),
            None => refuse("is not a price; give a decimal of up to 28 digits, like 249.99"),
        }
    }

    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    /// For people: `235.9` as `235.90`. No digit is lost.
    pub fn with_cents(mut self) -> Self {
        if self.0.scale() == 1 {
            self.0.rescale(2);
        }
        self
    }

    /// `None` if the sum has too many digits.
    pub fn plus(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    pub fn less(self, Percent(percent): Percent) -> Self {
        Self((self.0 * (Decimal::ONE - percent / Decimal::ONE_HUNDRED)).normalize())
    }
}

fn digits_of(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned())
}

/// Above 0 and below 100. Like a price, it is written as a decimal string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(value_type = String, examples("10"))]
pub struct Percent(#[serde(with = "as_text")] Decimal);

impl Percent {
    pub fn from_json(value: &RawValue) -> Result<Self, Invalid> {
        Self::parse(&digits_of(value))
    }

    pub fn parse(text: &str) -> Result<Self, Invalid> {
        match Price::parse(text.trim().trim_end_matches('%')) {
            Ok(Price(percent)) if Decimal::ZERO < percent && percent < Decimal::ONE_HUNDRED => Ok(Self(percent)),
            _ => Err(Invalid::request(format!(
                "{} is not a percentage; give a number above 0 and below 100, like 10 or 7.5",
                quoted(text)
            ))),
        }
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub fn currency(text: &str) -> Result<String, Invalid> {
    match text.trim() {
        code if code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic()) => Ok(code.to_ascii_uppercase()),
        code => Err(Invalid::request(format!("{} is not a currency; give its ISO code, like EUR", quoted(code)))),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quote {
    pub price: Price,
    pub currency: String,
}

/// The source version that an event came from. Versions are told apart, and ordered, by when they were begun.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceTie {
    pub source: String,
    pub begun_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CurrentVersion {
    pub name: String,
    pub begun_at: Timestamp,
    pub expires_at: Timestamp,
}

impl SourceTie {
    /// Why what came from this version must no longer be sent.
    pub fn cancellation(&self, current: Option<&CurrentVersion>, now: Timestamp) -> Option<ErrorCode> {
        match current {
            Some(current) if current.begun_at == self.begun_at => {
                (current.expires_at <= now).then_some(ErrorCode::SourceExpired)
            }
            _ => Some(ErrorCode::SourceSuperseded),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Result<String, Invalid> {
        Price::from_json(serde_json::from_str(json).unwrap()).map(|price| price.to_string())
    }

    #[test]
    fn prices_keep_every_digit() {
        assert_eq!(read("249.999999999999999999").unwrap(), "249.999999999999999999");
        assert_eq!(
            [read("\" 249.90 \""), read("2.5e2"), read("15E-3")].map(Result::unwrap),
            ["249.90", "250", "0.015"]
        );
    }

    #[test]
    fn a_percentage_comes_off_exactly() {
        let less = |price, percent| Price::parse(price).unwrap().less(Percent::parse(percent).unwrap()).to_string();
        assert_eq!([less("100", "10"), less("0.30", "10 %"), less("19.99", "7.5")], ["90", "0.27", "18.49075"]);
        assert_eq!(less("7e28", "50"), format!("35{}", "0".repeat(27)));
        assert!(["0", "100", "-5", "7,5", "ten"].into_iter().all(|text| Percent::parse(text).is_err()));
    }

    #[test]
    fn what_is_not_an_exact_price_is_refused() {
        let too_fine = format!("0.{}1", "0".repeat(30));
        for json in ["\"249,99\"", "-1", "\"NaN\"", "null", "true", "\"\"", "1e999", "1e-999", "\"1_0\"", &too_fine] {
            assert!(read(json).is_err(), "{json}");
        }
    }
}

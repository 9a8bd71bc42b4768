//! Prices that went through a binary float, which turns 19.99 into 19.989999999999998 and so below a target of 19.99.

use std::borrow::Cow;

/// A number with fewer significant digits or decimals than these was written on purpose.
const NOISY_DIGITS: usize = 13;
const NOISY_DECIMALS: usize = 7;
/// A number that needs more was computed, like 100 / 3, and has no short form to go back to.
const CLEAN_DIGITS: usize = 10;

/// The short decimal that a printed float stands for. Any other text comes back as it is.
pub fn without_float_noise(number: &str) -> Cow<'_, str> {
    clean(number).map_or(Cow::Borrowed(number), Cow::Owned)
}

fn clean(number: &str) -> Option<String> {
    if number.len() <= NOISY_DIGITS {
        return None;
    }
    let decimals = number.split_once('.')?.1.len();
    let double: f64 = number.parse().ok()?;
    let is_printed_float = format!("{double:.decimals$}", decimals = decimals.min(100)) == number;
    if !is_printed_float || decimals < NOISY_DECIMALS || significant_digits(number) < NOISY_DIGITS {
        return None;
    }
    // A database's REAL column has 32 bits, and its noise begins at the eighth digit.
    let single = double as f32;
    if (f64::from(single) - double).abs() <= double * 1e-14 {
        return Some(single.to_string());
    }
    let rounded = format!("{double:.11e}").parse::<f64>().ok()?.to_string();
    (significant_digits(&rounded) <= CLEAN_DIGITS).then_some(rounded)
}

fn significant_digits(number: &str) -> usize {
    number.trim_matches(['0', '.']).bytes().filter(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_removed() {
        for (noisy, clean) in [
            ("19.989999999999998", "19.99"),
            ("0.30000000000000004", "0.3"),
            ("19.9899999999999", "19.99"),
            ("19.98999999999999843681", "19.99"),
            ("1234567.8900000001", "1234567.89"),
            ("99.99999999999999", "100"),
            ("19.989999771118164", "19.99"),
            ("19.9899997711182", "19.99"),
        ] {
            assert_eq!(without_float_noise(noisy), clean);
        }
    }

    #[test]
    fn digits_that_were_meant_are_kept() {
        for exact in ["19.9899", "0.000000000125", "33.333333333333336", "249.999999999999999999", "9999999999999.99"] {
            assert_eq!(without_float_noise(exact), exact);
        }
    }
}

//! Currencies as people write them: an ISO code, a sign or a name.

use std::fmt;

use iso_currency::Currency;

/// The currencies that each sign or name can mean.
const SIGNS: &[(&[&str], &[&str])] = &[
    (&["€", "e", "euro", "euros", "euroa"], &["EUR"]),
    (&["zł", "zł.", "zl"], &["PLN"]),
    (&["£"], &["GBP"]),
    (&["kč"], &["CZK"]),
    (&["us$"], &["USD"]),
    (&["$"], &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"]),
    (&["kr", "kr."], &["SEK", "NOK", "DKK", "ISK"]),
    (&["¥"], &["JPY", "CNY"]),
];
/// Codes that are no ordinary words, unlike ALL, CUP, PEN and TOP.
const FAMILIAR: &[&str] = &[
    "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "INR", "ISK", "JPY", "MXN", "NOK",
    "NZD", "PLN", "RON", "SEK", "SGD", "UAH", "USD",
];

/// What a text says of its currency. A sign like `$` leaves several open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denomination {
    One(&'static str),
    AnyOf(&'static [&'static str]),
}

impl Denomination {
    /// For a text that is meant to be a currency.
    pub fn parse(text: &str) -> Option<Self> {
        Self::of_code(text).or_else(|| Self::of_sign(text)).or_else(|| Self::of_code(&text.to_ascii_uppercase()))
    }

    /// For a word beside a number or in a heading, which may as well be a unit: a rare code counts only in capitals.
    pub fn of_word(word: &str) -> Option<Self> {
        Self::of_code(word).or_else(|| Self::parse(word).filter(|found| found.is_familiar()))
    }

    /// For a word of a sentence, where "TOP 100" and "e-shop" name no currency.
    pub fn in_prose(word: &str) -> Option<Self> {
        Self::parse(word).filter(|found| found.is_familiar() && !word.eq_ignore_ascii_case("e"))
    }

    pub fn allows(self, code: &str) -> bool {
        match self {
            Self::One(only) => only == code,
            Self::AnyOf(codes) => codes.contains(&code),
        }
    }

    /// The code, if there is just one.
    pub fn code(self) -> Option<&'static str> {
        match self {
            Self::One(code) => Some(code),
            Self::AnyOf(_) => None,
        }
    }

    fn is_familiar(self) -> bool {
        self.code().is_none_or(|code| FAMILIAR.contains(&code))
    }

    fn of_code(code: &str) -> Option<Self> {
        Currency::from_code(code).map(|currency| Self::One(currency.code()))
    }

    fn of_sign(sign: &str) -> Option<Self> {
        let sign = sign.to_lowercase();
        match SIGNS.iter().find(|(signs, _)| signs.contains(&sign.as_str()))?.1 {
            [code] => Some(Self::One(code)),
            codes => Some(Self::AnyOf(codes)),
        }
    }
}

impl fmt::Display for Denomination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(code) => f.write_str(code),
            Self::AnyOf(codes) => f.write_str(&codes.join(" or ")),
        }
    }
}

//! What a workbook's number format adds to the number that is stored: zeros, and a label such as the currency.

use std::rc::Rc;

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, without_float_noise};
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;

use crate::money::{Money, is_minor_code};

/// Excel keeps 15 digits, and writes zeros for the rest of a longer id.
const FIRST_INEXACT: f64 = 1e15;
/// As in Excel. It bounds what every cell of a style costs.
const MAX_CODE_CHARACTERS: usize = 255;

/// What a workbook's cell holds, if that is neither text nor a date.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    pub format: Rc<NumberFormat>,
}

#[derive(Debug, Default, PartialEq)]
pub struct NumberFormat {
    /// The least before the point. `0000000000000` is how a sheet keeps an EAN's leading zeros.
    digits: usize,
    /// The least after it.
    decimals: usize,
    label: String,
    /// `0%` shows 0.1 as 10%, whereas `0"%"` only adds the sign.
    is_percent: bool,
}

impl NumberFormat {
    /// Reads the part of a code like `#,##0.00\ "zł";[Red]…` that is for positive numbers.
    pub fn new(code: &str) -> Self {
        let mut format = Self::default();
        let mut is_fraction = false;
        let code: String = code.chars().take(MAX_CODE_CHARACTERS).collect();
        let code = code.replace("General", "").replace("GENERAL", "").replace("E+00", "");
        let mut rest = code.chars();
        while let Some(sign) = rest.next() {
            match sign {
                ';' => break,
                '0' if is_fraction => format.decimals += 1,
                '0' => format.digits += 1,
                '.' => is_fraction = true,
                '#' | '?' | ',' | '@' => {}
                // These pad the cell with the next character's width.
                '_' | '*' => drop(rest.next()),
                '\\' => format.label.extend(rest.next()),
                '"' => format.label.extend(rest.by_ref().take_while(|c| *c != '"')),
                // A colour, a condition, or a currency and its locale: `[$€-40B]`.
                '[' => {
                    let inside: String = rest.by_ref().take_while(|c| *c != ']').collect();
                    format.label.extend(inside.strip_prefix('$').and_then(|currency| currency.split('-').next()));
                }
                literal => {
                    format.is_percent |= literal == '%';
                    format.label.push(literal);
                }
            }
        }
        format.label = format.label.trim().to_owned();
        format
    }

    /// With a point for decimals, and never rounded to what the cell shows.
    pub fn text(&self, number: f64) -> String {
        if number >= FIRST_INEXACT {
            return format!("{number:E}").replace('E', "E+");
        }
        if number.fract() == 0.0 {
            return self.padded(number);
        }
        let as_excel_keeps_it = || format!("{number:.14e}").parse().unwrap_or(number).to_string();
        let stored = number.to_string();
        let clean = without_float_noise(&stored);
        if clean == stored { as_excel_keeps_it() } else { clean.into_owned() }
    }

    /// Every digit that is stored, behind the format's leading zeros.
    pub(crate) fn padded(&self, number: f64) -> String {
        format!("{number:0digits$}", digits = self.digits)
    }

    /// As one would type it, like `10%` or `5 zł`.
    pub(crate) fn labelled(&self, number: f64) -> String {
        if self.is_percent {
            return format!("{}%", self.text(number * 100.0));
        }
        format!("{} {}", self.text(number), self.label).trim_end().to_owned()
    }

    /// Not so for `12.10`, which is stored as 12.1, or for `"SKU-"000`.
    pub fn shows_as_stored(&self, id: &str) -> bool {
        self.label.is_empty() && (!id.contains('.') || id.contains('E'))
    }

    /// `number` is from [`Self::text`].
    pub fn money(&self, number: &str) -> Result<Money, Invalid> {
        let price = match number.split_once('.').unwrap_or((number, "")) {
            (whole, fraction) if fraction.len() < self.decimals && !number.contains('E') => {
                Price::parse(&format!("{whole}.{fraction:0<decimals$}", decimals = self.decimals))?
            }
            _ => Price::parse(number)?,
        };
        if self.label.is_empty() {
            return Ok(Money { price, currency: None });
        }
        match Amount::parse(&format!("1 {}", self.label)) {
            Ok(Amount { currency, .. }) if !is_minor_code(&self.label) => Ok(Money { price, currency }),
            _ => Err(Invalid::request(format!(
                "{number} is formatted with {}, which is no currency; format it as a number",
                quoted(&self.label)
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn money(code: &str, number: f64) -> Result<String, Invalid> {
        let format = NumberFormat::new(code);
        let Money { price, currency } = format.money(&format.text(number))?;
        Ok(currency.map_or(price.to_string(), |currency| format!("{price} {currency}")))
    }

    #[test]
    fn a_price_has_the_stored_value_and_the_formats_currency() {
        for (code, number, expected) in [
            ("General", 1.249, "1.249"),
            ("General", 0.1 + 0.2, "0.3"),
            ("0", 19.99, "19.99"),
            ("0.00", 12.3456, "12.3456"),
            (r#"#,##0.00\ "zł";[Red]\-#,##0.00\ "zł""#, 1249.9, "1249.90 PLN"),
            (r#"_-* #,##0.00\ [$€-40B]_-;\-* #,##0.00\ [$€-40B]_-"#, 5.0, "5.00 EUR"),
            (r#"[$-409]#,##0\ \z\ł"#, 5.0, "5 PLN"),
        ] {
            assert_eq!(money(code, number).as_deref(), Ok(expected), "{code}");
        }
        for code in ["0%", r#"0 "days""#, r#"0 "GBp""#] {
            assert!(money(code, 2.0).is_err(), "{code}");
        }
    }

    #[test]
    fn only_a_bare_percent_sign_scales_the_number() {
        for (code, number, expected) in [
            ("0%", 0.07, "7%"),
            ("0%", -0.29, "-29%"),
            (r"0.0\ %", 0.005, "0.5%"),
            (r#"0.0"%""#, 0.5, "0.5 %"),
            (r"0\%", 10.0, "10 %"),
            ("0_%", 10.0, "10"),
        ] {
            assert_eq!(NumberFormat::new(code).labelled(number), expected, "{code}");
        }
    }

    #[test]
    fn an_id_keeps_its_zeros_or_shows_that_it_lost_digits() {
        assert_eq!(NumberFormat::new("0000000000000").text(36000291452.0), "0036000291452");
        assert_eq!(NumberFormat::new("0.00E+00").text(5901234123457.0), "5901234123457");
        assert_eq!(NumberFormat::new("0").text(1234567890123450000.0), "1.23456789012345E+18");
    }
}

//! Amounts of money as people write them, like `1 249,90 zł`, `$1,249.90` or `1.299,-`.
//!
//! A number is read twice, once with each decimal mark. If both readings are possible and differ, as for `1.249`, the
//! caller must settle it or ask: nothing here guesses.

mod currency;
mod noise;

pub use self::currency::Denomination;
pub use self::noise::without_float_noise;
use crate::Invalid;
use crate::price::Price;
use crate::text::quoted;

/// What may part thousands, besides the mark that is not the decimal one.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const DASHES: [char; 4] = ['-', '−', '–', '—'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    pub number: Number,
    pub currency: Option<Denomination>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// The same with either decimal mark, like `1 249`.
    Plain(Price),
    /// Possible with only this decimal mark, like `12,50` or `1,249,000`.
    Marked { price: Price, mark: Mark, decimals: usize },
    /// Like `1.249`, where `mark` parts either the decimals or the thousands.
    Ambiguous { mark: Mark, as_decimal: Price, as_thousands: Price },
}

impl Amount {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        let refuse = |why: &str| Invalid::request(format!("{} {why}", quoted(text)));
        let not_a_price = || refuse("is not a price, like 1249.90 or 1 249,90");
        let parts = Parts::of(text).ok_or_else(not_a_price)?;
        if parts.before.contains(DASHES) {
            return Err(refuse("is negative; a price is zero or more"));
        }
        let currency = match (parts.before, parts.after) {
            ("", "") => None,
            ("", word) | (word, "") => Some(Denomination::of_word(word).ok_or_else(|| {
                refuse(&format!("is not a price, since {} is no currency; leave it out", quoted(word)))
            })?),
            (before, after) => Some(sign_and_code(before, after).ok_or_else(not_a_price)?),
        };
        Ok(Self { number: Number::parse(parts.number).ok_or_else(not_a_price)?, currency })
    }
}

/// Like `$12.50 CAD`.
fn sign_and_code(sign: &str, code: &str) -> Option<Denomination> {
    let named = Denomination::of_word(code)?;
    Denomination::of_word(sign)?.allows(named.code()?).then_some(named)
}

/// A number and the words around it.
struct Parts<'a> {
    before: &'a str,
    number: &'a str,
    after: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut start = text.bytes().position(|byte| byte.is_ascii_digit())?;
        let mut end = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
        // The point of `$.50` is the number's, and that of `kr.50` the word's.
        if text[..start].strip_suffix(['.', ',']).is_some_and(|word| !word.ends_with(char::is_alphabetic)) {
            start -= 1;
        }
        // In `1.299,-` a dash stands for no cents.
        if let Some(rest) = text[end..].strip_prefix(['.', ',']) {
            end = text.len() - rest.trim_start_matches(DASHES).len();
        }
        let number = text[start..end].trim_end_matches(DASHES);
        Some(Self { before: text[..start].trim_end(), number, after: text[end..].trim_start() })
    }
}

impl Number {
    fn parse(text: &str) -> Option<Self> {
        // Statistics programs write 100000 as 1e+05. Without the sign, 2e20 may be two euros twenty.
        if text.bytes().any(|byte| byte == b'+' || byte == b'-') {
            return Price::parse(&text.replace(',', ".")).ok().map(Self::Plain);
        }
        let Some(last) = text.bytes().rposition(|byte| byte == b'.' || byte == b',') else {
            return read(text, Mark::Point).map(Self::Plain);
        };
        let mark = if text.as_bytes()[last] == b'.' { Mark::Point } else { Mark::Comma };
        let decimals = text.len() - last - 1;
        let as_thousands = if decimals == 3 { read(text, mark.other()) } else { None };
        match (read(text, mark), as_thousands) {
            (Some(as_decimal), Some(as_thousands)) => Some(Self::Ambiguous { mark, as_decimal, as_thousands }),
            (Some(price), None) => Some(Self::Marked { price, mark, decimals }),
            (None, Some(price)) => Some(Self::Marked { price, mark: mark.other(), decimals: 0 }),
            (None, None) => None,
        }
    }

    /// Its value for a reader who knows the decimal mark, or nothing if it is written with the other.
    pub fn with(self, decimal_mark: Mark) -> Option<Price> {
        match self {
            Self::Plain(price) => Some(price),
            Self::Marked { price, mark, .. } => (mark == decimal_mark).then_some(price),
            Self::Ambiguous { mark, as_decimal, .. } if mark == decimal_mark => Some(as_decimal),
            Self::Ambiguous { as_thousands, .. } => Some(as_thousands),
        }
    }

    /// Its value when nothing else tells the decimal mark.
    pub fn alone(self) -> Result<Price, Invalid> {
        match self {
            Self::Plain(price) | Self::Marked { price, .. } => Ok(price),
            Self::Ambiguous { mark, as_decimal, as_thousands } => {
                let typed = as_decimal.to_string().replace('.', &mark.sign().to_string());
                let remedy = format!("write {as_thousands}, or {typed}0 for the decimal");
                Err(Invalid::request(format!("{typed} could be thousands or have three decimals; {remedy}")))
            }
        }
    }
}

/// The price written so that it reads back the same: 1.249 gets a fourth decimal.
pub fn unambiguous(price: Price) -> String {
    let text = price.to_string();
    match Number::parse(&text) {
        Some(Number::Ambiguous { .. }) => text + "0",
        _ => text,
    }
}

fn read(text: &str, mark: Mark) -> Option<Price> {
    let (whole, fraction) = text.split_once(mark.sign()).unwrap_or((text, ""));
    let mut plain = String::with_capacity(text.len() + 1);
    match whole.chars().find(|c| !c.is_ascii_digit()) {
        None => plain.push_str(if whole.is_empty() { "0" } else { whole }),
        Some(separator) if is_in_thousands(whole, separator, mark) => plain.extend(whole.split(separator)),
        Some(_) => return None,
    }
    if !fraction.is_empty() {
        plain.push('.');
        plain.push_str(fraction);
    }
    is_digits(fraction).then(|| Price::parse(&without_float_noise(&plain)).ok())?
}

fn is_in_thousands(whole: &str, separator: char, decimal_mark: Mark) -> bool {
    let Some((first, rest)) = whole.split_once(separator) else { return false };
    (separator == decimal_mark.other().sign() || GROUPING.contains(&separator))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.split(separator).all(|group| group.len() == 3 && is_digits(group))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Result<String, Invalid> {
        let Amount { number, currency } = Amount::parse(text)?;
        Ok(format!("{}{}", number.alone()?, currency.map(|currency| format!(" {currency}")).unwrap_or_default()))
    }

    #[test]
    fn an_amount_reads_as_it_does_to_a_person() {
        for (text, expected) in [
            ("249,90", "249.90"),
            (" 249.90 ", "249.90"),
            ("1 299,00", "1299.00"),
            ("1\u{a0}299\u{a0}zł", "1299 PLN"),
            ("1,299.00", "1299.00"),
            ("1.299,00 €", "1299.00 EUR"),
            ("1.299,-", "1299"),
            ("€ 1.299,–", "1299 EUR"),
            ("12,50 zł.", "12.50 PLN"),
            ("249,90e", "249.90 EUR"),
            ("CHF 1'299.50", "1299.50 CHF"),
            ("15.00 usd", "15.00 USD"),
            ("$12.50 CAD", "12.50 CAD"),
            ("£.50", "0.50 GBP"),
            ("kr.50", "50 SEK or NOK or DKK or ISK"),
            ("1.299.000", "1299000"),
            ("1,2499E+03", "1249.9"),
            ("0,125", "0.125"),
            ("1249.125", "1249.125"),
            ("1 249,125", "1249.125"),
            ("1,2490", "1.2490"),
            ("19,989999999999998", "19.99"),
        ] {
            assert_eq!(shown(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused_with_the_cause() {
        for (text, cause) in [
            ("1.249", "write 1249, or 1.2490"),
            ("12,500 €", "write 12500, or 12,5000"),
            ("-1", "negative"),
            ("€ −1", "negative"),
            ("12,50 SZT", "\"SZT\" is no currency"),
            ("5 cup", "no currency"),
            ("1.2k", "no currency"),
            ("15%", "no currency"),
            ("12-", "not a price"),
            ("(12.50)", "not a price"),
            ("€5 USD", "not a price"),
            ("12.5.2026", "not a price"),
            ("12 50", "not a price"),
            ("1 299.000,5", "not a price"),
            ("10-12", "not a price"),
            ("12.50,-", "not a price"),
            ("2e20", "not a price"),
            ("", "not a price"),
        ] {
            assert!(shown(text).is_err_and(|invalid| invalid.to_string().contains(cause)), "{text}: {:?}", shown(text));
        }
    }

    #[test]
    fn a_known_decimal_mark_settles_it() {
        let with = |text, mark| Amount::parse(text).unwrap().number.with(mark).map(|price| price.to_string());
        assert_eq!(with("1.249", Mark::Comma).unwrap(), "1249");
        assert_eq!(with("1.249", Mark::Point).unwrap(), "1.249");
        assert_eq!(with("12.50", Mark::Comma), None);
    }

    #[test]
    fn a_price_can_be_written_so_that_it_reads_back() {
        for text in ["1.249", "999.000", "0.125", "1249", "12.5"] {
            let price = Price::parse(text).unwrap();
            assert_eq!(Amount::parse(&unambiguous(price)).unwrap().number.alone(), Ok(price));
        }
    }
}

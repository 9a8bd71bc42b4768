//! Prices and currencies in cells, which must be in whole units.

use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;

/// Exchanges write these for pence and cents. Only their case tells some of them from the whole currency.
const MINOR_CODES: &str = "GBp GBX GBx USc USd ZAc ILa";

#[derive(Clone, Copy)]
pub struct Money {
    pub price: Price,
    pub currency: Option<Denomination>,
}

pub fn currency(cell: &str) -> Result<Denomination, Invalid> {
    if is_minor_code(cell) {
        return Err(Invalid::request(not_whole_units(cell)));
    }
    Denomination::parse(cell)
        .ok_or_else(|| Invalid::request(format!("{} is not a currency; give its ISO code, like EUR", quoted(cell))))
}

pub fn is_minor_code(word: &str) -> bool {
    MINOR_CODES.split(' ').any(|code| code == word)
}

/// Refuses an amount like `1999 GBp`.
pub fn check_code(amount: &str) -> Result<(), Invalid> {
    if amount.split(|c: char| !c.is_alphabetic()).any(|word| !word.is_empty() && is_minor_code(word)) {
        return Err(Invalid::request(not_whole_units(amount)));
    }
    Ok(())
}

pub fn not_whole_units(text: &str) -> String {
    format!("{} counts in fractions or multiples of a currency; write prices in whole units, like 19.99", quoted(text))
}

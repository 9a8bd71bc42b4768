//! What a title, a heading or a remark says that prices are counted in.

use watchpost_domain::amount::Denomination;
use watchpost_sheets::money::{is_minor_code, not_whole_units};

use super::heading::{self, is_among};

const SCALES: &str =
    "tys tysiącach mln milionach groszach sentteinä tuhansina tuhatta milj tsd mio teur keur kpln kusd";
/// These also occur in names, like "Thousand Oaks".
const POSSIBLE_SCALES: &str = "cent cents pence pennies minor thousand thousands million millions k 000 000s \
     gr grosze snt senttiä ct tausend millionen";
const PRICE_WORDS: &str = "price prices cena ceny cennik hinta hinnat hinnasto preis preise preisliste";

/// Refuses a text like `Ceny w tys. zł` or `price_cents`. We do not convert, since it may not hold for every price.
pub fn check_scale(text: &str) -> Result<(), String> {
    let words = heading::words(text);
    let is_currency = |word: &str| Denomination::in_prose(word).is_some();
    let is_scale = |at| {
        let (before, word, after) = in_context(&words, at);
        let before = before.to_lowercase();
        let lower = word.to_lowercase();
        let is_placed_as_unit = words.len() == 1
            || is_among(&before, heading::IN_WORDS)
            || is_among(&before, PRICE_WORDS)
            || is_currency(&before)
            || is_currency(after);
        let names_scale =
            is_minor_code(word) || is_among(&lower, SCALES) || is_placed_as_unit && is_among(&lower, POSSIBLE_SCALES);
        // "Free delivery from 2 tys. zł" names an amount.
        names_scale && (!is_number(&before) || mentions_prices(&words) && word != "000")
    };
    if (0..words.len()).any(is_scale) { Err(not_whole_units(text)) } else { Ok(()) }
}

/// The currencies that a remark like `Ceny w EUR` or `Lamps (EUR)` may put prices in.
pub fn currencies(text: &str) -> Vec<Denomination> {
    let words = heading::words(text);
    let stated = |at| {
        let (before, word, after) = in_context(&words, at);
        let currency = currency_in_prose(word)?;
        // As in "Gift card 50 EUR" and "Euro pallets".
        let is_amount_or_name = is_number(before) || is_number(after) || at == 0 && !after.is_empty();
        (mentions_prices(&words) || !is_amount_or_name).then_some(currency)
    };
    (0..words.len()).filter_map(stated).collect()
}

/// Also in the forms that a currency's name takes in a sentence.
pub fn currency_in_prose(word: &str) -> Option<Denomination> {
    Denomination::in_prose(match word.to_lowercase().as_str() {
        "euroina" | "euroissa" => "EUR",
        "złotych" | "złotówkach" => "PLN",
        "dollars" | "dolarach" => "$",
        _ => word,
    })
}

fn in_context<'a>(words: &[&'a str], at: usize) -> (&'a str, &'a str, &'a str) {
    (words[..at].last().unwrap_or(&""), words[at], words.get(at + 1).unwrap_or(&""))
}

fn mentions_prices(words: &[&str]) -> bool {
    words.iter().any(|word| is_among(&word.to_lowercase(), PRICE_WORDS))
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

//! The fields that the forms for a new and an existing watchlist share.

use maud::Markup;
use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Denomination, Mark, Number};
use watchpost_domain::language::Language;
use watchpost_domain::price::{Percent, Price};
use watchpost_service::Result;
use watchpost_sheets::watchlists as typed;

use crate::ui::format::notation;
use crate::ui::forms::field;
use crate::visit::Visit;

/// The currencies in which `1,249` is an everyday price with decimals.
const WITH_THREE_DECIMALS: [&str; 7] = ["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"];

/// A number as a field holds it: with the language's decimal mark, and no other.
pub fn as_typed(plain: impl ToString) -> String {
    plain.to_string().replace('.', notation().decimal_mark)
}

pub fn target_field(visit: &Visit, hint: String) -> Markup {
    field(visit, "target_price", t!("watchlists-target")).example(as_typed("249.99")).hint(hint).input("text")
}

pub fn percent_field(visit: &Visit, hint: String) -> Markup {
    field(visit, "percent", t!("watchlists-percent")).example("10").hint(hint).input("text")
}

pub fn label_field(visit: &Visit) -> Markup {
    field(visit, "label", t!("watchlists-label")).hint(t!("watchlists-label-hint")).input("text")
}

pub fn language_field(visit: &Visit) -> Markup {
    let options = [("en", t!("watchlists-english")), ("fi", t!("watchlists-finnish")), ("pl", t!("watchlists-polish"))];
    field(visit, "language", t!("watchlists-language")).select(&options.map(|(code, name)| (code.into(), name)))
}

/// With those of the product's `currencies` that the typed sign or code allows.
pub fn read_target(visit: &Visit, currencies: &[String]) -> Result<(Price, Vec<String>)> {
    let (price, sign) = required(visit, "target_price", |text| price(text, currencies))?;
    let allows = |code: &&String| sign.is_none_or(|sign: Denomination| sign.allows(code));
    let allowed: Vec<_> = currencies.iter().filter(allows).cloned().collect();
    if let (Some(sign), []) = (sign, &allowed[..]) {
        let reason = t!("watchlists-other-currency", actual = either(currencies), typed = meanings(sign));
        return Err(Invalid::field("target_price", reason).into());
    }
    Ok((price, allowed))
}

/// As in a spreadsheet, except that the language may settle what `1,249` is.
fn price(text: &str, currencies: &[String]) -> Result<(Price, Option<Denomination>), Invalid> {
    let number = Amount::parse(text).map(|amount| amount.number);
    let Ok(Number::Ambiguous { mark: Mark::Comma, as_decimal, as_thousands }) = number else {
        return typed::target_price(text);
    };
    let (_, sign) = typed::target_price(&text.replace(',', ""))?;
    let meant: Vec<_> = currencies.iter().filter(|code| sign.is_none_or(|sign| sign.allows(code))).collect();
    if notation().group_mark == ',' {
        Ok((as_thousands, sign))
    } else if meant.iter().all(|code| WITH_THREE_DECIMALS.contains(&code.as_str())) {
        // Where none is meant, the currency or the product is what gets refused.
        Ok((as_decimal, sign))
    } else {
        let [typed, thousands] = [as_decimal, as_thousands].map(as_typed);
        let decimal = format!("{typed}0");
        Err(Invalid::request(t!("watchlists-three-decimals", typed = typed, thousands = thousands, decimal = decimal)))
    }
}

pub fn read_currency(visit: &Visit) -> Result<Option<String>> {
    let Some(sign) = optional(visit, "currency", typed::currency)? else { return Ok(None) };
    let is_open = || Invalid::field("currency", t!("watchlists-open-currency", currencies = meanings(sign)));
    Ok(Some(sign.code().ok_or_else(is_open)?.to_owned()))
}

fn meanings(sign: Denomination) -> String {
    match sign {
        Denomination::One(code) => code.to_owned(),
        Denomination::AnyOf(codes) => either(codes),
    }
}

fn either(codes: &[impl ToString]) -> String {
    let codes = codes.iter().map(ToString::to_string);
    codes.reduce(|first, second| t!("watchlists-either", first = first, second = second)).unwrap_or_default()
}

pub fn read_percent(visit: &Visit) -> Result<Percent> {
    required(visit, "percent", typed::percent)
}

pub fn read_language(visit: &Visit) -> Result<Option<Language>> {
    optional(visit, "language", typed::language)
}

pub fn optional<T>(visit: &Visit, name: &str, parse: impl Fn(&str) -> Result<T, Invalid>) -> Result<Option<T>> {
    Ok(visit.form.get(name).map(parse).transpose().map_err(|invalid| invalid.at(name))?)
}

fn required<T>(visit: &Visit, name: &str, parse: impl Fn(&str) -> Result<T, Invalid>) -> Result<T> {
    Ok(optional(visit, name, parse)?.ok_or_else(|| Invalid::field(name, t!("watchlists-give-number")))?)
}

#[cfg(test)]
mod tests {
    use watchpost_domain::amount::unambiguous;

    use super::*;
    use crate::viewer::in_language;

    fn read(language: Language, text: &str, currency: &str) -> Option<String> {
        in_language(language, || price(text, &[currency.to_owned()])).ok().map(|(price, _)| price.to_string())
    }

    #[test]
    fn the_language_settles_only_what_it_can() {
        assert_eq!(read(Language::En, "€1,249", "EUR").unwrap(), "1249");
        assert_eq!(read(Language::En, "1,249 GBp", "GBP"), None);
        for language in [Language::Fi, Language::Pl] {
            assert_eq!(read(language, "1,249", "EUR"), None);
            assert_eq!(read(language, "1,249", "KWD").unwrap(), "1.249");
        }
        for language in Language::ALL {
            assert_eq!(read(language, "1.249", "KWD"), None);
            for text in ["1 249,90", "1,249.90", "1249.90"] {
                assert_eq!(read(language, text, "EUR").unwrap(), "1249.90");
            }
        }
    }

    #[test]
    fn what_a_field_is_filled_with_reads_back() {
        for language in Language::ALL {
            for stored in ["1.249", "1249", "1249.9", "0.125"].map(|text| Price::parse(text).unwrap()) {
                let read_back = in_language(language, || price(&as_typed(unambiguous(stored)), &["EUR".to_owned()]));
                assert_eq!(read_back, Ok((stored, None)));
            }
        }
    }
}

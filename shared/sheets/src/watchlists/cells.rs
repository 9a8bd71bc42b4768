//! A watchlist's values as people type them, in a cell or in a form.

use std::fmt::Display;

use serde_json::value::{RawValue, to_raw_value};
use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Denomination, without_float_noise};
use watchpost_domain::language::Language;
use watchpost_domain::matching::words;
use watchpost_domain::price::{Percent, Price};
use watchpost_domain::text::quoted;
use watchpost_service::prices::{Channel, Condition};

use crate::money;

const CONDITIONS: &[(Condition, &str)] = &[
    (
        Condition::TargetPrice,
        "target price, target, price, below, tavoitehinta, tavoite, hinta, alle, cena docelowa, cena, ponizej",
    ),
    (
        Condition::PercentDrop,
        "percent drop, percent, drop, price drop, prosentti, prosenttilasku, hinnanlasku, lasku, procent, spadek, \
         spadek ceny, spadek procentowy, obnizka",
    ),
    (
        Condition::BackInStock,
        "back in stock, in stock, restock, available, varastossa, takaisin varastossa, taas saatavilla, saatavilla, \
         takaisin varastoon, saatavuus, dostepny, dostepnosc, znow dostepny, ponownie dostepny",
    ),
];
const CHANNELS: &[(Channel, &str)] =
    &[(Channel::Email, "email, e mail, mail, sahkoposti"), (Channel::Webhook, "webhook")];
const LANGUAGES: &[(Language, &str)] = &[
    (Language::En, "en, en gb, en us, eng, english, englanti, angielski"),
    (Language::Fi, "fi, fin, finnish, suomi, finski"),
    (Language::Pl, "pl, pol, polish, puola, polski"),
];

/// Whether it has the words of one of the comma-separated `phrases`, whatever their order, case and diacritics.
pub fn is_among(text: &str, phrases: &str) -> bool {
    let typed = words(text);
    phrases.split(',').any(|phrase| words(phrase) == typed)
}

fn one_of<T: Copy>(text: &str, choices: &[(T, &str)], remedy: &str) -> Result<T, Invalid> {
    let found = choices.iter().find(|(_, phrases)| is_among(text, phrases));
    found.map(|(choice, _)| *choice).ok_or_else(|| Invalid::request(format!("{} is not known; {remedy}", quoted(text))))
}

pub fn condition(text: &str) -> Result<Condition, Invalid> {
    one_of(text, CONDITIONS, "write target price, percent drop or back in stock")
}

pub fn channel(text: &str) -> Result<Channel, Invalid> {
    one_of(text, CHANNELS, "write email or webhook")
}

pub fn language(text: &str) -> Result<Language, Invalid> {
    one_of(text, LANGUAGES, "write en, fi or pl")
}

/// The code that all of `stated` allow. `remedy` is for a sign like `$`, which leaves it open.
pub fn agreed_currency(stated: &[Option<Denomination>], remedy: &str) -> Result<Option<String>, Invalid> {
    let mut stated = stated.iter().copied().flatten();
    let Some(code) = stated.clone().find_map(Denomination::code) else {
        return match stated.next() {
            Some(sign) => Err(Invalid::request(format!("it could be in {sign}; {remedy}"))),
            None => Ok(None),
        };
    };
    match stated.find(|other| !other.allows(code)) {
        Some(other) => Err(Invalid::request(format!("it is in both {code} and {other}; keep one currency"))),
        None => Ok(Some(code.to_owned())),
    }
}

/// With the currency that is written beside it.
pub fn target_price(text: &str) -> Result<(Price, Option<Denomination>), Invalid> {
    money::check_code(text)?;
    let amount = Amount::parse(text)?;
    Ok((amount.number.alone()?, amount.currency))
}

/// Like `15`, `12,5 %` or `-15%`.
pub fn percent(text: &str) -> Result<Percent, Invalid> {
    let number = text.trim_start_matches(['-', '−', '–']).replace(',', ".");
    Percent::parse(&without_float_noise(&number))
}

/// As the API takes a price or a percentage.
pub fn as_json(decimal: impl Display) -> Box<RawValue> {
    to_raw_value(&decimal.to_string()).expect("a string can be written")
}

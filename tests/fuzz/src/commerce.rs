//! What must hold for amounts of money as people write them, and for offers.

use watchpost_domain::amount::{Amount, Denomination, Mark, unambiguous, without_float_noise};
use watchpost_domain::offer::{BestOffers, Details, MAX_NAME_CHARACTERS, Offer, product_name, web_link};
use watchpost_domain::price::Price;

pub fn amount(text: &str) {
    if let Some(code) = Denomination::parse(text).and_then(Denomination::code) {
        assert_eq!(Denomination::of_word(code), Some(Denomination::One(code)));
    }
    let Ok(Amount { number, .. }) = Amount::parse(text) else { return };
    let readings = [Mark::Point, Mark::Comma].map(|mark| number.with(mark));
    assert!(readings.iter().any(Option::is_some));
    if let Ok(price) = number.alone() {
        assert!(readings.iter().flatten().all(|reading| *reading == price));
    }
    for price in readings.into_iter().flatten() {
        let meant = Price::parse(&without_float_noise(&price.to_string()));
        assert_eq!(Amount::parse(&unambiguous(price)).and_then(|again| again.number.alone()), meant);
    }
    // Neither mark is favoured.
    if !text.contains(char::is_alphabetic) {
        let swapped = Amount::parse(&text.split('.').map(|it| it.replace(',', ".")).collect::<Vec<_>>().join(","));
        assert_eq!(swapped.map(|it| [Mark::Comma, Mark::Point].map(|mark| it.number.with(mark))), Ok(readings));
    }
}

pub fn float_noise(text: &str) {
    let clean = without_float_noise(text);
    if clean != text {
        let (before, after): (f64, f64) = (text.parse().unwrap(), clean.parse().unwrap());
        assert!((before - after).abs() <= before.abs() * 1e-7);
    }
}

pub fn listing(text: &str) {
    if let Some(name) = product_name(text) {
        assert!(name.chars().count() <= MAX_NAME_CHARACTERS && !name.contains(char::is_control));
    }
    if let Some(link) = web_link(text) {
        assert_eq!(web_link(link), Some(link));
        assert!(url::Url::parse(link).ok().is_none_or(|url| matches!(url.scheme(), "http" | "https")));
    }
}

/// Offers like `10+4.90;12;!9`, with shipping after the plus, and the last sold out.
pub fn best_offer(text: &str) {
    let offer = |text: &str| {
        let (price, shipping) = text.split_once('+').unwrap_or((text, ""));
        let details =
            Details { is_sold_out: text.starts_with('!'), shipping: Price::parse(shipping).ok(), ..Details::default() };
        let bare = serde_json::json!({"price": price.trim_start_matches('!'), "currency": "EUR"});
        Some(Offer { details, ..serde_json::from_value(bare).ok()? })
    };
    let offers: Vec<_> = text.split(';').filter_map(offer).collect();
    let mut best = BestOffers::default();
    offers.iter().for_each(|offer| best.add(offer.clone()));
    assert_eq!(best.available().next().and_then(|offer| offer.total()), offers.iter().filter_map(Offer::total).min());
}

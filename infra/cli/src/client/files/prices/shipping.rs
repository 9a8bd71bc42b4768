//! What an offer's shipping costs: an amount, a word for free, or Google's rates, like `FI:::4.90 EUR,SE:::9.90 EUR`.

use watchpost_domain::Invalid;
use watchpost_domain::amount::Amount;
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;
use watchpost_sheets::money::{self, Money};

use super::availability::letters;
use super::heading::is_among;
use super::layout::Layout;
use super::lookup::Column;
use super::offer_columns::OfferColumns;
use super::row::{Cells, is_filler, optional};
use crate::client::files::records::Fault;

/// As [`letters`] writes them.
const FREE: &str = "free freeshipping freedelivery ilmainen ilmainentoimitus maksuton maksutontoimitus \
     gratis darmowa darmowy darmowe darmowadostawa darmowawysylka dostawagratis wysylkagratis zadarmo bezplatna \
     bezplatnie kostenlos kostenfrei versandkostenfrei";
/// The ends of words like `arkipäivää`, as [`letters`] writes them.
const TIME_UNITS: &str = "day days week weeks hour hours paiva paivaa paivassa pv vrk viikko viikkoa vko tuntia \
     dni dzien godz godzin godziny tydzien tygodnie tygodni tag tage tagen woche wochen stunden";
/// A rate's parts, unless the heading names them as `shipping(country:price)` does.
const USUAL_PARTS: [&str; 4] = ["country", "region", "service", "price"];

#[derive(Clone, Copy)]
pub struct Shipping {
    pub cost: Price,
    /// The heading and the cell could as well give days, like `3` under `Delivery`.
    pub may_be_days: bool,
}

/// Whether the numbers under a heading like `Delivery` are costs. One cell that can only be a cost settles it for all.
#[derive(Default)]
pub struct DaysOrCost {
    has_cost: bool,
    /// With its line.
    first_in_doubt: Option<(u64, Price)>,
}

impl DaysOrCost {
    pub fn note(&mut self, line: u64, shipping: Shipping) {
        if !shipping.may_be_days {
            self.has_cost = true;
        } else if !shipping.cost.is_zero() {
            self.first_in_doubt.get_or_insert((line, shipping.cost));
        }
    }

    pub fn unsettled(&self) -> Option<Fault> {
        let (line, number) = self.first_in_doubt.filter(|_| !self.has_cost)?;
        let remedy = "name its column with --shipping-column if it is the cost, or else with --ignore-column";
        Some((line, format!("{number} could be the days that delivery takes, or its cost; {remedy}")))
    }
}

#[derive(Debug, PartialEq)]
struct Rate<'a> {
    /// Empty for the country that the feed is for.
    country: &'a str,
    cost: &'a str,
}

/// `currency` is the price's.
pub fn read(
    columns: &OfferColumns,
    cells: &mut impl Cells,
    currency: &str,
    layout: &Layout,
) -> Result<Option<Shipping>, Invalid> {
    let mut filled = Vec::new();
    for column in &columns.shipping {
        if !is_filler(cells.plain(column)?) {
            filled.push(column);
        }
    }
    let Some(&column) = filled.first() else { return Ok(None) };
    let cell = cells.plain(column)?;
    if filled.len() == 1 && is_free(cell) {
        return Ok(Some(Shipping { cost: Price::ZERO, may_be_days: false }));
    }
    let is_amount = filled.len() == 1 && !cell.contains(':');
    if is_amount && is_time(cell) {
        let [cell, heading] = [cell, &column.heading.text].map(quoted);
        let why = format!("{cell} under {heading} looks like a delivery time, and not a cost");
        return Err(Invalid::request(format!("{why}; give --ignore-column {heading}")));
    }
    let money = if is_amount { cells.money(column).map(Some) } else { cheapest_rate(&filled, cells, layout) };
    let heading = || quoted(&column.heading.text);
    let explain = |why| Invalid::request(format!("under {0}, {why}; or give --ignore-column {0}", heading()));
    let Some(money) = money.map_err(explain)? else { return Ok(None) };
    let in_column = Some(optional(cells, &columns.shipping_currency)?).filter(|cell| !cell.is_empty());
    let stated = [money.currency, column.heading.currency, in_column.map(money::currency).transpose()?];
    if let Some(other) = stated.iter().flatten().find(|stated| !stated.allows(currency)) {
        let remedy = format!("convert it, or give --ignore-column {}", heading());
        return Err(Invalid::request(format!("the shipping is in {other}, but the price is in {currency}; {remedy}")));
    }
    let may_be_days = columns.may_ship_in_days && stated.iter().all(Option::is_none) && is_like_days(money.price);
    Ok(Some(Shipping { cost: money.price, may_be_days }))
}

fn is_free(cell: &str) -> bool {
    !cell.contains(|c: char| c.is_ascii_digit()) && is_among(&letters(cell), FREE)
}

fn is_time(cell: &str) -> bool {
    let is_unit = |word: String| word == "h" || TIME_UNITS.split(' ').any(|unit| word.ends_with(unit));
    cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(letters).any(is_unit)
}

/// Whole or half, and not written with cents.
fn is_like_days(number: Price) -> bool {
    matches!(number.to_string().split_once('.'), None | Some((_, "0" | "5")))
}

fn cheapest_rate(columns: &[&Column], cells: &impl Cells, layout: &Layout) -> Result<Option<Money>, Invalid> {
    let mut all = Vec::new();
    for column in columns {
        all.extend(rates(cells.plain(column)?, &column.heading.parts)?);
    }
    let mut cheapest: Option<Money> = None;
    // A rate may give only its days.
    for rate in to_one_country(all, layout.shipping_country.as_deref())?.iter().filter(|rate| !rate.cost.is_empty()) {
        let Amount { number, currency } = Amount::parse(if is_free(rate.cost) { "0" } else { rate.cost })?;
        money::check_code(rate.cost)?;
        let price = layout.decimal.and_then(|mark| number.with(mark)).map_or_else(|| number.alone(), Ok)?;
        if let Some((one, other)) = cheapest.and_then(|money| money.currency).zip(currency)
            && one != other
        {
            return Err(Invalid::request(format!("the rates are in both {one} and {other}; keep to one")));
        }
        if cheapest.is_none_or(|money| price < money.price) {
            cheapest = Some(Money { price, currency });
        }
    }
    Ok(cheapest)
}

fn to_one_country<'a>(mut rates: Vec<Rate<'a>>, chosen: Option<&str>) -> Result<Vec<Rate<'a>>, Invalid> {
    let mut countries: Vec<_> = rates.iter().map(|rate| rate.country.to_ascii_uppercase()).collect();
    countries.sort();
    countries.dedup();
    let named = || countries.iter().filter(|code| !code.is_empty()).cloned().collect::<Vec<_>>().join(", ");
    let Some(chosen) = chosen else {
        let why = || format!("there are rates to several countries ({}); give --shipping-country", named());
        return if countries.len() > 1 { Err(Invalid::request(why())) } else { Ok(rates) };
    };
    let wanted = if countries.iter().any(|code| code == chosen) { chosen } else { "" };
    rates.retain(|rate| rate.country.eq_ignore_ascii_case(wanted));
    if rates.is_empty() {
        return Err(Invalid::request(format!("there is no rate to {chosen}, only to {}; add one", named())));
    }
    Ok(rates)
}

/// A comma parts the rates, but may also stand in a price or in a service's name, so the colons are counted.
fn rates<'a>(cell: &'a str, named_parts: &[String]) -> Result<Vec<Rate<'a>>, Invalid> {
    let names: Vec<_> = match named_parts {
        [] => USUAL_PARTS.to_vec(),
        named => named.iter().map(String::as_str).collect(),
    };
    let malformed = || Invalid::request(format!("{} is not an amount, or rates as {}", quoted(cell), names.join(":")));
    let mut rates = Vec::new();
    let mut rest = Some(cell.trim_end_matches([',', ' ']));
    while let Some(text) = rest.take() {
        let mut parts: Vec<_> = text.splitn(names.len(), ':').collect();
        let last = parts.get_mut(names.len() - 1).ok_or_else(malformed)?;
        if let Some(colon) = last.find(':') {
            let comma = last[..colon].rfind(',').ok_or_else(malformed)?;
            rest = Some(&last[comma + 1..]);
            *last = &last[..comma];
        }
        let part = |name| names.iter().position(|it| *it == name).map_or("", |at| parts[at].trim_matches([' ', '"']));
        let country = part("country");
        if !matches!(country.len(), 0 | 2) || !country.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Err(malformed());
        }
        rates.push(Rate { country, cost: part("price") });
    }
    Ok(rates)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_parted_by_their_colons() {
        let found = rates("FI::Posti, economy:4,90 EUR, SE:::9.90 EUR,:::1 EUR", &[]).unwrap();
        let expected = [("FI", "4,90 EUR"), ("SE", "9.90 EUR"), ("", "1 EUR")];
        assert_eq!(found, expected.map(|(country, cost)| Rate { country, cost }));

        let parts = ["country", "price", "maxtransittime"].map(str::to_owned);
        assert_eq!(rates("PL:9.99 PLN:3", &parts).unwrap(), [Rate { country: "PL", cost: "9.99 PLN" }]);
    }

    #[test]
    fn a_rate_with_other_parts_than_its_heading_says_is_refused() {
        for cell in ["FI:4.90 EUR", "FI:::4.90 EUR:1:3", "FI:::4.90 EUR SE:::9.90 EUR", "12:00", "1:2:3:4"] {
            assert!(rates(cell, &[]).is_err(), "{cell}");
        }
    }
}

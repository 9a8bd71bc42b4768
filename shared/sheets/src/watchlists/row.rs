//! One row as a new watchlist.

use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;
use watchpost_domain::price::{Percent, Price};
use watchpost_domain::text::{self, quoted};
use watchpost_service::prices::{Channel, Condition, NewWatchlist};

use super::cells::{self, as_json};
use super::headings::{Field, Headings};
use crate::cell::unwrapped;
use crate::money::{self, Money};
use crate::place::column_letters;
use crate::{Number, Row};

pub fn read(headings: &Headings, row: &Row) -> Result<NewWatchlist, Invalid> {
    check_shape(headings.row, row)?;
    let cells = Cells { headings, row };
    let product = cells.read_stored(Field::Product, product)?;
    let product = product.ok_or_else(|| Invalid::request("it has no product; fill that in, or delete the row"))?;
    let target = cells.read_stored(Field::Target, target)?;
    let percent = cells.read_stored(Field::Percent, percent)?;
    let condition = condition(cells.read(Field::Condition, cells::condition)?, target.is_some(), percent.is_some())?;
    let currencies = [
        cells.read(Field::Currency, money::currency)?,
        target.and_then(|(_, currency)| currency),
        target.and(headings.target_currency()),
    ];
    let currency = cells::agreed_currency(&currencies, "give its code in a column headed Currency")?;
    let email = cells.read(Field::Email, email)?;
    Ok(NewWatchlist {
        canonical_product_id: product,
        condition,
        target_price: target.map(|(price, _)| as_json(price)),
        percent: percent.map(as_json),
        currency,
        label: cells.read(Field::Label, |label| Ok(label.split_whitespace().collect::<Vec<_>>().join(" ")))?,
        channel: cells.read(Field::Channel, cells::channel)?.unwrap_or(match email {
            Some(_) => Channel::Email,
            None => Channel::Webhook,
        }),
        // Only a mail has a language, and a column is often filled all the way down.
        language: cells.read(Field::Language, cells::language)?.filter(|_| email.is_some()),
        email,
    })
}

struct Cells<'a> {
    headings: &'a Headings<'a>,
    row: &'a Row,
}

impl Cells<'_> {
    /// `None` for a cell that is blank or a dash. A fault is named by the column's own heading.
    fn read<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T, Invalid>) -> Result<Option<T>, Invalid> {
        let cell = self.headings.cell(self.row, field);
        // A label's quotation marks are its own.
        match if field == Field::Label { cell } else { unwrapped(cell) } {
            "" | "-" | "–" | "—" => Ok(None),
            cell => parse(cell).map(Some).map_err(|invalid| invalid.at(self.headings.name(field))),
        }
    }

    /// For a field where a workbook's number format changes the meaning.
    fn read_stored<T>(
        &self,
        field: Field,
        parse: fn(&str, Option<&Number>) -> Result<T, Invalid>,
    ) -> Result<Option<T>, Invalid> {
        self.read(field, |cell| parse(cell, self.headings.number(self.row, field)))
    }
}

/// A stray separator or quotation mark in a CSV file moves cells, or makes one cell of several rows.
fn check_shape(headings: &Row, row: &Row) -> Result<(), Invalid> {
    let width = headings.cells.len();
    if let Some(last) = row.cells.get(width..).and_then(<[_]>::last) {
        return Err(Invalid::request(format!(
            "{} is in column {}, which has no heading; add one, or put a value that has a comma in quotation marks",
            quoted(last),
            column_letters(row.cells.len() - 1),
        )));
    }
    let is_a_row = |line: &str| [';', ',', '\t'].into_iter().any(|separator| line.split(separator).count() >= width);
    if row.cells.iter().flat_map(|cell| cell.lines().skip(1)).any(is_a_row) {
        return Err(Invalid::request("a cell runs on over further rows; look for a stray \""));
    }
    Ok(())
}

fn condition(stated: Option<Condition>, has_target: bool, has_percent: bool) -> Result<Condition, Invalid> {
    let fault = match (stated, has_target, has_percent) {
        (None | Some(Condition::TargetPrice), true, false) => return Ok(Condition::TargetPrice),
        (None | Some(Condition::PercentDrop), false, true) => return Ok(Condition::PercentDrop),
        (Some(Condition::BackInStock), false, false) => return Ok(Condition::BackInStock),
        (_, true, true) => "it has both a target price and a percent; keep one, or give each a row",
        (None, false, false) => "it has no target price or percent; fill one in, or give the condition back in stock",
        (Some(Condition::TargetPrice), ..) => "its condition needs a target price, and no percent",
        (Some(Condition::PercentDrop), ..) => "its condition needs a percent, and no target price",
        (Some(Condition::BackInStock), ..) => "back in stock takes no target price or percent",
    };
    Err(Invalid::request(fault))
}

/// What is stored could be another product's id.
fn product(id: &str, number: Option<&Number>) -> Result<String, Invalid> {
    if number.is_some_and(|number| !number.format.shows_as_stored(id)) {
        return Err(Invalid::request(format!(
            "{id} is stored as a number that the sheet may show otherwise; format the column as text and fill it again"
        )));
    }
    Ok(id.to_owned())
}

fn target(cell: &str, number: Option<&Number>) -> Result<(Price, Option<Denomination>), Invalid> {
    let Some(Number { value, format }) = number else { return cells::target_price(cell) };
    let Money { price, currency } = format.money(&format.text(*value))?;
    Ok((price, currency))
}

/// A bare 0.1 may be 10% that has lost its format.
fn percent(cell: &str, number: Option<&Number>) -> Result<Percent, Invalid> {
    let cell = number.map_or_else(|| cell.to_owned(), |Number { value, format }| format.labelled(*value));
    let percent = cells::percent(&cell)?;
    match Percent::parse(&format!("{percent}e2")) {
        Ok(hundredfold) if !cell.contains('%') => Err(Invalid::request(format!(
            "{cell} could be {hundredfold}% or {percent}%; write one of those, with its sign"
        ))),
        _ => Ok(percent),
    }
}

/// Mail programs copy an address as `Name <address>`, and links as `mailto:address`.
fn email(cell: &str) -> Result<String, Invalid> {
    let bracketed =
        cell.strip_suffix('>').and_then(|rest| rest.split_once('<')).filter(|(name, _)| !name.contains('@'));
    let address = bracketed.map_or(cell.trim_start_matches("mailto:"), |(_, address)| address);
    let refuse = |_| Invalid::request(format!("{} is not one address, like name@example.com", quoted(cell)));
    text::email("email", address).map(str::to_owned).map_err(refuse)
}

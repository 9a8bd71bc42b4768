//! Prices in JSON Lines or a JSON array. Fields are found as a sheet's columns are, and prices are written as in the API.

use std::borrow::Cow;
use std::io::Read;

use anyhow::Result;
use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Mark, without_float_noise};
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;
use watchpost_sheets::money::{self, Money};

use super::currency::Fallback;
use super::fields::FieldSets;
use super::layout::Layout;
use super::lookup::Column;
use super::row::{Cells, RowReader};
use super::tally::Tally;
use crate::client::files::records::{self, Fault, Fields};

pub fn read(text: impl Read, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let reader = RowReader::new(layout, Fallback::new(layout.currency));
    let mut field_sets = FieldSets::new(layout, "objects");
    records::read(text, None, &mut |record| {
        let offer = record.fields.and_then(|fields| {
            let columns = field_sets.columns(fields.keys(), tally)?;
            reader.read(columns, &mut Object::new(&fields))
        });
        tally.add(record.line, offer)
    })
}

/// The values of an object's fields, in the order of their names.
struct Object<'a>(Vec<Value<'a>>);

struct Value<'a> {
    /// A string's content, and anything else as it is written.
    text: Cow<'a, str>,
    is_string: bool,
}

impl<'a> Object<'a> {
    fn new(fields: &'a Fields) -> Self {
        Self(fields.values().map(|json| Value::new(json.get())).collect())
    }
}

impl<'a> Value<'a> {
    fn new(json: &'a str) -> Self {
        let content = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let text = match content {
            Some(plain) if !plain.contains('\\') => Some(plain.into()),
            Some(_) => serde_json::from_str::<String>(json).ok().map(Cow::Owned),
            None => (json == "null").then_some("".into()),
        };
        Self { is_string: text.is_some(), text: text.unwrap_or(json.into()) }
    }
}

impl Cells for Object<'_> {
    fn text(&self, column: &Column) -> Result<&str, Invalid> {
        let Value { text, is_string } = &self.0[column.at];
        if !is_string && text.starts_with(['{', '[']) {
            let name = quoted(&column.heading.text);
            let remedy = format!("give a single value, or --ignore-column {name}");
            return Err(Invalid::request(format!("{name} is an object or a list; {remedy}")));
        }
        Ok(text.trim())
    }

    fn id(&self, column: &Column) -> Result<&str, Invalid> {
        let Value { text, is_string } = &self.0[column.at];
        if !is_string && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Invalid::request("give the product's id as a string"));
        }
        self.text(column)
    }

    fn money(&mut self, column: &Column) -> Result<Money, Invalid> {
        let text = self.text(column)?;
        Price::parse(&without_float_noise(text)).map(|price| Money { price, currency: None }).or_else(|invalid| {
            money::check_code(text)?;
            with_currency(text).ok_or(invalid)
        })
    }
}

/// Like `12.99 EUR`, as Google writes it. `1.299 €` may be from a page, where it is over a thousand.
fn with_currency(text: &str) -> Option<Money> {
    let Amount { number, currency } = Amount::parse(text).ok()?;
    let price = number.alone().ok().filter(|price| number.with(Mark::Point) == Some(*price))?;
    currency.is_some().then_some(Money { price, currency })
}

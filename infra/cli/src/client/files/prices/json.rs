//! Prices in JSON Lines or a JSON array. Fields are found as a sheet's columns are, and prices are written as in the API.

use std::collections::HashMap;
use std::io::Read;

use anyhow::Result;
use watchpost_domain::Invalid;
use watchpost_domain::amount::without_float_noise;
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;

use super::columns::{Column, Columns};
use super::currency::Fallback;
use super::heading::Heading;
use super::layout::Layout;
use super::row::{Cells, Money, Observation, RowReader};
use super::tally::Tally;
use crate::client::files::records::{self, Fault, Fields};

/// Objects leave out their empty fields, so one file has several sets of names.
const MAX_REMEMBERED_SETS: usize = 1024;

pub fn read(text: impl Read, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let reader = RowReader::new(layout, Fallback::new(layout.currency));
    let mut known: HashMap<Vec<String>, Result<Columns, Invalid>> = HashMap::new();
    records::read(text, None, &mut |record| {
        if known.len() == MAX_REMEMBERED_SETS {
            known.clear();
        }
        let columns = known.entry(record.fields.keys().cloned().collect()).or_insert_with_key(|names| {
            let columns = find_columns(names, layout, tally.columns())?;
            tally.use_columns(&columns);
            Ok(columns)
        });
        let columns = columns.as_ref().map_err(Invalid::clone);
        tally.add(record.line, columns.and_then(|columns| observe(&reader, columns, &record.fields)))
    })
}

/// The product and the price must be in the fields that held them in `earlier` objects.
fn find_columns(names: &[String], layout: &Layout, earlier: Option<&Columns>) -> Result<Columns, Invalid> {
    let headings: Vec<_> = names.iter().map(|name| Heading::new(name)).collect();
    let missing = || Invalid::request(format!("there is no {}", Columns::missing(&headings, layout).join(" and no ")));
    let columns = Columns::find(&headings, layout).map_err(Invalid::request)?.ok_or_else(missing)?;
    let Some(earlier) = earlier else { return Ok(columns) };
    for (here, before) in [(&columns.product, &earlier.product), (&columns.price, &earlier.price)] {
        if here.heading.distance(&before.heading).is_none() {
            let [here, before] = [here, before].map(|column| quoted(&column.heading.text));
            return Err(Invalid::request(format!("it has {here} where earlier objects have {before}")));
        }
    }
    Ok(columns)
}

fn observe(reader: &RowReader, columns: &Columns, fields: &Fields) -> Result<Observation, Invalid> {
    let value = |(at, json): (usize, &'_ str)| match json {
        _ if json == "null" || !columns.is_used(at) => Value::Text(String::new()),
        _ => serde_json::from_str(json).map_or_else(|_| Value::Other(json.to_owned()), Value::Text),
    };
    reader.read(columns, &mut Object(fields.values().map(|json| json.get()).enumerate().map(value).collect()))
}

enum Value {
    Text(String),
    /// As it is written. Usually a number.
    Other(String),
}

struct Object(Vec<Value>);

impl Cells for Object {
    fn text(&self, column: &Column) -> Result<&str, Invalid> {
        let (Value::Text(text) | Value::Other(text)) = &self.0[column.at];
        Ok(text.trim())
    }

    fn id(&self, column: &Column) -> Result<&str, Invalid> {
        match &self.0[column.at] {
            Value::Other(json) if !json.bytes().all(|byte| byte.is_ascii_digit()) => {
                Err(Invalid::request("give the product's id as a string"))
            }
            _ => self.text(column),
        }
    }

    fn money(&mut self, column: &Column) -> Result<Money, Invalid> {
        Ok(Money { price: Price::parse(&without_float_noise(self.text(column)?))?, currency: None })
    }
}

//! Prices in JSON Lines or a JSON array. Fields are found as a sheet's columns are, and prices are written as in the API.

use std::borrow::Cow;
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
use super::row::{Cells, Money, RowReader};
use super::tally::Tally;
use crate::client::files::records::{self, Fault, Fields};

const MAX_KNOWN_SETS: usize = 64;

/// Objects may leave out their empty fields, so one file can have several of these.
struct FieldSet {
    names: Vec<String>,
    columns: Result<Columns, Invalid>,
}

pub fn read(text: impl Read, layout: &Layout, tally: &mut Tally) -> Result<Option<Fault>> {
    let reader = RowReader::new(layout, Fallback::new(layout.currency));
    let mut known: Vec<FieldSet> = Vec::new();
    records::read(text, None, &mut |record| {
        let fields = match record.fields {
            Ok(fields) => fields,
            Err(invalid) => return tally.add(record.line, Err(invalid)),
        };
        let at = known.iter().position(|set| set.names.iter().eq(fields.keys())).unwrap_or_else(|| {
            let names: Vec<_> = fields.keys().cloned().collect();
            let columns = find_columns(&names, layout, tally.columns()).inspect(|columns| tally.use_columns(columns));
            known.truncate(MAX_KNOWN_SETS - 1);
            known.push(FieldSet { names, columns });
            known.len() - 1
        });
        let columns = known[at].columns.as_ref().map_err(Invalid::clone);
        tally.add(record.line, columns.and_then(|columns| reader.read(columns, &mut Object::new(&fields))))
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
        Ok(self.0[column.at].text.trim())
    }

    fn id(&self, column: &Column) -> Result<&str, Invalid> {
        let Value { text, is_string } = &self.0[column.at];
        if !is_string && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Invalid::request("give the product's id as a string"));
        }
        self.text(column)
    }

    fn money(&mut self, column: &Column) -> Result<Money, Invalid> {
        Ok(Money { price: Price::parse(&without_float_noise(self.text(column)?))?, currency: None })
    }
}

//! A price file, in CSV or JSON Lines, as one observation for each product.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::Result;
use clap::Args;
use encoding_rs::Encoding;
use serde_json::json;
use sha2::{Digest, Sha256};
use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::price::{self, Price, Quote};
use watchpost_domain::text::{self, quoted};

use super::amounts::Mark;
use super::faults::{Faults, Line, Tolerance};
use super::records::{self, Fields};
use super::sheet;
use super::spool::Spool;
use super::text::{Input, unreadable};
use crate::client::failure::Failure;

/// Enough to tell JSON from CSV, and to find a header under any title.
const HEAD_BYTES: u64 = 64 * 1024;

#[derive(Args)]
#[command(next_help_heading = "The file's layout")]
pub struct Layout {
    /// The column or field of the product's id
    #[arg(long, value_name = "NAME")]
    pub product_column: Option<String>,
    /// The column or field of the price
    #[arg(long, value_name = "NAME")]
    pub price_column: Option<String>,
    /// The column or field of the currency
    #[arg(long, value_name = "NAME")]
    pub currency_column: Option<String>,
    /// The currency of rows that give none, like EUR
    #[arg(long, value_name = "CODE", value_parser = price::currency)]
    pub currency: Option<String>,
    /// The decimal mark of a CSV file, for prices like 1,234 that could be read both ways
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Mark>,
    /// If it is not Unicode: windows-1250 from a Polish Excel, windows-1252 from a Finnish one
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("give a name like windows-1250 or iso-8859-2")
}

/// A product's id and what it costs, or why the row gives neither.
pub type Observation = Result<(String, Quote), Invalid>;

/// Returns a digest of the observations, which is the same however the file spelled them.
pub fn read(path: &Path, layout: &Layout, spool: &mut Spool) -> Result<[u8; 32]> {
    let (Input { mut text, bar }, mut head) = (Input::open(path, layout.encoding)?, Vec::new());
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| unreadable(path, &error))?;
    let whole = Cursor::new(&head).chain(text);
    let (mut products, mut content, mut faults) =
        (Products::default(), Sha256::new(), Faults::new(path, Tolerance::default()));
    let mut each = |line: u64, observation: Observation| {
        match observation.and_then(|(product, quote)| products.admit(line, &product, &quote)) {
            Ok(None) => {}
            Ok(Some(json)) => {
                content.update(&json);
                spool.push(line, &json)?;
            }
            Err(invalid) => bar.suspend(|| faults.add(Line(line), invalid)),
        }
        Ok(())
    };
    let mut start = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    let last_fault = match (start.next(), start.next()) {
        (None, _) => None,
        (Some(b'{'), _) | (Some(b'['), Some(b'{' | b']')) => {
            records::read(whole, None, &mut |record| each(record.line, from_json(&record.fields, layout)))?
        }
        _ => {
            let header = sheet::Header::find(&head, layout);
            header.map_err(|why| Failure::bad_file(format!("{}: {why}", path.display())))?.read(whole, &mut each)?
        }
    };
    bar.finish_and_clear();
    last_fault.into_iter().for_each(|(line, why)| faults.refuse_file(Line(line), why));
    faults.finish("nothing was loaded")?;
    if spool.len() == 0 {
        return Err(Failure::bad_file(format!("{} has no prices; nothing was loaded", path.display())));
    }
    Ok(content.finalize().into())
}

fn from_json(fields: &Fields, layout: &Layout) -> Observation {
    let field = |option: &Option<String>, usual: &str, flag: &str| {
        let name = option.as_deref().unwrap_or(usual);
        let value = fields.get(name).filter(|value| value.get() != "null");
        value.ok_or_else(|| Invalid::request(format!("there is no {}; add it, or give {flag}", quoted(name))))
    };
    let product = field(&layout.product_column, "canonical_product_id", "--product-column")?.get();
    let product = match serde_json::from_str::<String>(product) {
        Ok(product) => product,
        Err(_) if product.bytes().all(|byte| byte.is_ascii_digit()) => product.to_owned(),
        Err(_) => return Err(Invalid::request("give the product's id as a string")),
    };
    let price = Price::from_json(field(&layout.price_column, "price", "--price-column")?)?;
    let currency = match field(&layout.currency_column, "currency", "--currency") {
        Ok(code) => price::currency(code.get().trim_matches('"'))?,
        Err(missing) => layout.currency.clone().ok_or(missing)?,
    };
    Ok((product, Quote { price, currency }))
}

/// The only thing that grows with the file: a digest of each product's id, with its price, currency and line.
#[derive(Default)]
struct Products(HashMap<[u8; 12], (Price, [u8; 3], u32)>);

impl Products {
    /// The observation as it is sent, or nothing if an earlier row said the same.
    fn admit(&mut self, line: u64, product: &str, quote: &Quote) -> Result<Option<String>, Invalid> {
        let product = text::composed(text::line("the product's id", product, 250)?);
        let id = digest(&[product.as_bytes()]);
        let (price, currency) = (quote.price, quote.currency.as_bytes().try_into().unwrap_or_default());
        match self.0.entry(std::array::from_fn(|position| id[position])) {
            Entry::Vacant(entry) => {
                entry.insert((price, currency, line.try_into().unwrap_or(u32::MAX)));
                Ok(Some(
                    json!({"canonical_product_id": product, "price": price, "currency": quote.currency}).to_string(),
                ))
            }
            Entry::Occupied(entry) => match *entry.get() {
                (first_price, first_currency, _) if (first_price, first_currency) == (price, currency) => Ok(None),
                (.., first_line) => Err(Invalid::request(format!(
                    "{} has another price on line {first_line}; keep one row for each product",
                    quoted(&product)
                ))),
            },
        }
    }
}

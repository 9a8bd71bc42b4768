//! Collects a file's rows into one observation for each product, and tells the user what was read and what was not.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use serde::Serialize;
use sha2::{Digest, Sha256};
use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::price::Price;
use watchpost_domain::text::{self, quoted};

use super::columns::Columns;
use super::row::Observation;
use crate::client::failure::Failure;
use crate::client::files::faults::{Faults, Line, Tolerance};
use crate::client::files::records::Fault;
use crate::client::files::spool::Spool;
use crate::client::output::{self, count};

pub struct PriceList {
    pub spool: Spool,
    /// Of the observations, so it is the same however the file spelled them.
    pub digest: [u8; 32],
    pub columns: Option<Columns>,
    pub skipped: u64,
}

/// A row that is no product, and no mistake either.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    Total,
    /// Like a section's title, or the row that Shopify writes for a further image.
    NoProduct,
}

struct AsideRows {
    rows: u64,
    first_line: u64,
}

/// A product's first row.
struct Product {
    price: Price,
    currency: &'static str,
    line: u64,
    is_on_sale: bool,
    /// A later row gave another price, and neither can be trusted.
    is_contested: bool,
}

/// As it is sent. The order of the fields is part of the digest.
#[derive(Serialize)]
struct Sent<'a> {
    canonical_product_id: &'a str,
    currency: &'a str,
    price: Price,
}

pub struct Tally<'a> {
    path: &'a Path,
    bar: ProgressBar,
    faults: Faults<'a>,
    columns: Option<Columns>,
    spool: Spool,
    content: Sha256,
    /// These two are all that grows with the file: each product in the spool's order, and its place by its id's digest.
    products: Vec<Product>,
    places: HashMap<[u8; 12], u32>,
    asides: BTreeMap<Aside, AsideRows>,
}

impl<'a> Tally<'a> {
    pub fn new(path: &'a Path, tolerance: Tolerance, bar: ProgressBar) -> Result<Self> {
        Ok(Self {
            path,
            bar,
            faults: Faults::new(path, tolerance),
            columns: None,
            spool: Spool::new()?,
            content: Sha256::new(),
            products: Vec::new(),
            places: HashMap::new(),
            asides: BTreeMap::new(),
        })
    }

    pub fn columns(&self) -> Option<&Columns> {
        self.columns.as_ref()
    }

    /// Says so again if a later JSON object has more fields to read.
    pub fn use_columns(&mut self, columns: &Columns) {
        if self.columns.as_ref().is_none_or(|known| known.used().count() < columns.used().count()) {
            self.note(&columns.describe());
            self.columns = Some(columns.clone());
        }
    }

    pub fn set_aside(&mut self, line: u64, kind: Aside) {
        self.asides.entry(kind).or_insert(AsideRows { rows: 0, first_line: line }).rows += 1;
    }

    pub fn add(&mut self, line: u64, row: Result<Observation, Invalid>) -> Result<()> {
        match row.and_then(|observation| self.admit(line, &observation)) {
            Ok(Some(json)) => {
                self.content.update(&json);
                self.spool.push(line, &json)?;
            }
            Ok(None) => {}
            Err(invalid) => self.bar.suspend(|| self.faults.add(Line(line), invalid)),
        }
        Ok(())
    }

    /// The observation as it is sent, or nothing if an earlier row said the same.
    fn admit(&mut self, line: u64, observation: &Observation) -> Result<Option<String>, Invalid> {
        let Observation { price, currency, is_on_sale, .. } = *observation;
        let id = text::composed(text::line("the product's id", &observation.product, 250)?);
        let id_digest = digest(&[id.as_bytes()]);
        let first = match self.places.entry(*id_digest.first_chunk().expect("a digest is longer")) {
            Entry::Occupied(place) => &mut self.products[*place.get() as usize],
            Entry::Vacant(place) => {
                place.insert(self.products.len() as u32);
                self.products.push(Product { price, currency, line, is_on_sale, is_contested: false });
                let sent = Sent { canonical_product_id: &id, currency, price };
                return Ok(Some(serde_json::to_string(&sent).expect("strings can be written")));
            }
        };
        if !first.is_contested && (first.price, first.currency) == (price, currency) {
            return Ok(None);
        }
        let conflict =
            |other: &str| Invalid::request(format!("{} has {other}; keep one row for each product", quoted(&id)));
        if std::mem::replace(&mut first.is_contested, true) {
            return Err(conflict(&format!("several prices from line {} on", first.line)));
        }
        self.bar.suspend(|| self.faults.add(Line(first.line), conflict(&format!("another price on line {line}"))));
        Err(conflict(&format!("another price on line {}", first.line)))
    }

    pub fn finish(mut self, file_fault: Option<Fault>) -> Result<PriceList> {
        self.bar.finish_and_clear();
        if let Some((line, why)) = file_fault {
            self.faults.refuse_file(Line(line), why);
        }
        if self.products.iter().any(|product| product.is_contested) {
            self.drop_contested()?;
        }
        let summary = self.summary();
        let skipped = self.faults.finish("nothing was loaded")?;
        if self.products.is_empty() {
            return Err(Failure::bad_file(format!("{} has no prices; nothing was loaded", self.path.display())));
        }
        output::note(format!("{}: {summary}", self.path.display()));
        Ok(PriceList { spool: self.spool, digest: self.content.finalize().into(), columns: self.columns, skipped })
    }

    /// Their first rows were spooled before the second ones were seen.
    fn drop_contested(&mut self) -> Result<()> {
        let mut all = std::mem::replace(&mut self.spool, Spool::new()?);
        self.content = Sha256::new();
        for (row, product) in all.rows()?.zip(&self.products).filter(|(_, product)| !product.is_contested) {
            let row = row?;
            self.content.update(&row.json);
            self.spool.push(product.line, &row.json)?;
        }
        self.products.retain(|product| !product.is_contested);
        Ok(())
    }

    /// The range of the prices shows at a glance if they were read a thousand times too high or low.
    fn summary(&self) -> String {
        struct Range {
            products: u64,
            lowest: Price,
            highest: Price,
        }

        let mut ranges = BTreeMap::new();
        for &Product { price, currency, .. } in &self.products {
            let range = ranges.entry(currency).or_insert(Range { products: 0, lowest: price, highest: price });
            *range = Range {
                products: range.products + 1,
                lowest: range.lowest.min(price),
                highest: range.highest.max(price),
            };
        }
        let describe = |(currency, Range { products, lowest, highest })| {
            let range = if lowest == highest { format!("of {lowest}") } else { format!("from {lowest} to {highest}") };
            format!("{} {range} {currency}", count(products, "price"))
        };
        let mut parts: Vec<_> = ranges.into_iter().map(describe).collect();
        let on_sale = self.products.iter().filter(|product| product.is_on_sale).count();
        parts.extend((on_sale > 0).then(|| format!("{on_sale} on sale")));
        for (kind, &AsideRows { rows, first_line }) in &self.asides {
            let what = match kind {
                Aside::Total => count(rows, "total"),
                Aside::NoProduct => format!("{} without a product or a price", count(rows, "row")),
            };
            parts.push(format!("left out {what} ({}line {first_line})", if rows > 1 { "the first on " } else { "" }));
        }
        parts.join("; ")
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| output::note(format!("{}: {text}", self.path.display())));
    }
}

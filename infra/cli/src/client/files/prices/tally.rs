//! Collects a file's rows into one offer for each product and seller, and tells the user what was read and what was not.

use std::collections::{BTreeMap, HashMap, HashSet, hash_map};
use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use indicatif::ProgressBar;
use serde::Serialize;
use sha2::{Digest, Sha256};
use watchpost_domain::Invalid;
use watchpost_domain::ids::digest;
use watchpost_domain::offer::web_link;
use watchpost_domain::price::Price;
use watchpost_domain::product::filing_id;
use watchpost_domain::text::quoted;

use super::columns::Columns;
use super::heading::Heading;
use super::layout::Layout;
use super::row::Offer;
use super::shipping::DaysOrCost;
use super::summary::{self, Lines};
use super::usage::Usage;
use crate::client::failure::Failure;
use crate::client::files::dedupe::{ShortDigest, shortened};
use crate::client::files::faults::{Faults, Line, Tolerance};
use crate::client::files::records::Fault;
use crate::client::files::spool::Spool;
use crate::client::output;

pub struct PriceList {
    /// A row for each offer.
    pub spool: Spool,
    /// Of the offers, so it is the same however the file spelled them.
    pub digest: [u8; 32],
    pub products: u64,
    pub columns: Usage,
    /// Of a workbook.
    pub sheet: Option<String>,
    pub skipped: u64,
}

/// What is left out, and is no mistake.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    Total,
    /// Like a section's title, or the row that Shopify writes for a further image.
    NoProduct,
    /// One that is no web address. Its offer is loaded.
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    product: ShortDigest,
    pub seller: Option<ShortDigest>,
}

/// What two rows of one offer must agree on.
#[derive(Clone, Copy, PartialEq)]
pub struct Terms {
    pub price: Price,
    pub currency: &'static str,
    pub shipping: Option<Price>,
    pub is_available: bool,
}

/// An offer's first row.
pub struct Entry {
    pub key: Key,
    pub terms: Terms,
    pub is_on_sale: bool,
    pub is_withdrawn: bool,
    line: u64,
    /// A later row gave other terms, and neither can be trusted.
    is_contested: bool,
}

/// As it is sent. The order of the fields is part of the digest, and so is leaving out those that say nothing.
#[derive(Serialize)]
struct Sent<'a> {
    canonical_product_id: &'a str,
    currency: &'a str,
    price: Price,
    #[serde(skip_serializing_if = "Option::is_none")]
    seller: Option<&'a str>,
    #[serde(skip_serializing_if = "Clone::clone")]
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    shipping: Option<Price>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
}

pub struct Tally<'a> {
    path: &'a Path,
    bar: ProgressBar,
    faults: Faults<'a>,
    usage: Usage,
    sheet: Option<String>,
    spool: Spool,
    content: Sha256,
    /// These two are all that grows with the file: each offer in the spool's order, and its place there.
    offers: Vec<Entry>,
    places: HashMap<Key, u32>,
    asides: BTreeMap<Aside, Lines>,
    days_or_cost: DaysOrCost,
}

impl<'a> Tally<'a> {
    pub fn new(path: &'a Path, layout: &Layout, tolerance: Tolerance, bar: ProgressBar) -> Result<Self> {
        Ok(Self {
            path,
            bar,
            faults: Faults::new(path, tolerance),
            usage: Usage::new(layout),
            sheet: None,
            spool: Spool::new()?,
            content: Sha256::new(),
            offers: Vec::new(),
            places: HashMap::new(),
            asides: BTreeMap::new(),
            days_or_cost: DaysOrCost::default(),
        })
    }

    /// For a file whose rows cannot be read at all.
    pub fn refusal(&self, why: impl Display) -> anyhow::Error {
        Failure::bad_file(format!("{}: {why}", self.path.display()))
    }

    pub fn use_sheet(&mut self, name: &str, others: &[String]) {
        let others: Vec<_> = others.iter().map(|name| quoted(name)).collect();
        let unused = if others.is_empty() { String::new() } else { format!("; not using {}", others.join(", ")) };
        self.note(&format!("reading the sheet {}{unused}", quoted(name)));
        self.sheet = Some(name.to_owned());
    }

    pub fn use_columns(&mut self, headings: &[Heading], columns: &Columns) {
        self.usage.add(headings, columns);
    }

    /// Once all headings are known.
    pub fn check_named_columns(&self) -> Result<(), String> {
        self.usage.check()
    }

    pub fn set_aside(&mut self, line: u64, kind: Aside) {
        self.asides.entry(kind).or_default().add(line);
    }

    pub fn add(&mut self, line: u64, row: Result<Offer, Invalid>) -> Result<()> {
        match row.and_then(|offer| self.admit(line, &offer)) {
            Ok(Some(json)) => {
                self.content.update(&json);
                self.spool.push(line, &json)?;
            }
            Ok(None) => {}
            Err(invalid) => self.bar.suspend(|| self.faults.add(Line(line), invalid)),
        }
        Ok(())
    }

    /// The offer as it is sent, or nothing if an earlier row said the same.
    fn admit(&mut self, line: u64, offer: &Offer) -> Result<Option<String>, Invalid> {
        let Offer { price, currency, is_available, is_on_sale, is_withdrawn, .. } = *offer;
        let terms = Terms { price, currency, shipping: offer.shipping.map(|shipping| shipping.cost), is_available };
        let short = |text: &str| shortened(&digest(&[text.as_bytes()]));
        let key = Key { product: short(filing_id(&offer.product)), seller: offer.seller.as_deref().map(short) };
        if let Some(shipping) = offer.shipping {
            self.days_or_cost.note(line, shipping);
        }
        let first = match self.places.entry(key) {
            hash_map::Entry::Occupied(place) => &mut self.offers[*place.get() as usize],
            hash_map::Entry::Vacant(place) => {
                place.insert(self.offers.len() as u32);
                self.offers.push(Entry { key, terms, line, is_on_sale, is_withdrawn, is_contested: false });
                return Ok(Some(self.sent(line, offer)));
            }
        };
        if !first.is_contested && first.terms == terms {
            return Ok(None);
        }
        let conflict = |other: &str| {
            let from = offer.seller.as_ref().map(|seller| format!(" from {}", quoted(seller))).unwrap_or_default();
            let remedy = "keep one row for each product and seller";
            Invalid::request(format!("{}{from} has {other}; {remedy}", quoted(&offer.product)))
        };
        if std::mem::replace(&mut first.is_contested, true) {
            return Err(conflict(&format!("several offers from line {} on", first.line)));
        }
        let what = first.terms.difference(&terms);
        self.bar.suspend(|| self.faults.add(Line(first.line), conflict(&format!("another {what} on line {line}"))));
        Err(conflict(&format!("another {what} on line {}", first.line)))
    }

    fn sent(&mut self, line: u64, offer: &Offer) -> String {
        let url = offer.link.as_deref().and_then(web_link);
        if offer.link.is_some() && url.is_none() {
            self.set_aside(line, Aside::Link);
        }
        let sent = Sent {
            canonical_product_id: &offer.product,
            currency: offer.currency,
            price: offer.price,
            seller: offer.seller.as_deref(),
            available: offer.is_available,
            shipping: offer.shipping.map(|shipping| shipping.cost),
            name: offer.name.as_deref(),
            url,
        };
        serde_json::to_string(&sent).expect("strings can be written")
    }

    pub fn finish(mut self, file_fault: Option<Fault>) -> Result<PriceList> {
        self.bar.finish_and_clear();
        if !self.usage.is_empty() {
            self.note(&self.usage.describe());
            if file_fault.is_none() {
                self.usage.check().map_err(|why| self.refusal(why))?;
            }
        }
        if let Some((line, why)) = file_fault.or_else(|| self.days_or_cost.unsettled()) {
            self.faults.refuse_file(Line(line), why);
        }
        if self.offers.iter().any(|offer| offer.is_contested) {
            self.drop_contested()?;
        }
        let skipped = self.faults.finish("nothing was loaded")?;
        if self.offers.is_empty() {
            return Err(Failure::bad_file(format!("{} has no prices; nothing was loaded", self.path.display())));
        }
        let is_sold_out = |offer: &Entry| !offer.terms.is_available && !offer.is_withdrawn;
        if self.offers.iter().all(|offer| offer.terms.price.is_zero() && !is_sold_out(offer))
            && self.offers.iter().any(|offer| offer.terms.is_available)
        {
            let remedy = "export it again, or give --price-column if the prices are in another column";
            let why = "every price is zero and nothing is marked sold out, so nothing was loaded";
            return Err(Failure::bad_file(format!("{}: {why}; {remedy}", self.path.display())));
        }
        output::note(format!("{}: {}", self.path.display(), summary::describe(&self.offers, &self.asides)));
        let products: HashSet<_> = self.offers.iter().map(|offer| offer.key.product).collect();
        Ok(PriceList {
            spool: self.spool,
            digest: self.content.finalize().into(),
            products: products.len() as u64,
            columns: self.usage,
            sheet: self.sheet,
            skipped,
        })
    }

    /// Their first rows were spooled before the second ones were seen.
    fn drop_contested(&mut self) -> Result<()> {
        let mut all = std::mem::replace(&mut self.spool, Spool::new()?);
        self.content = Sha256::new();
        for (row, offer) in all.rows()?.zip(&self.offers).filter(|(_, offer)| !offer.is_contested) {
            let row = row?;
            self.content.update(&row.json);
            self.spool.push(offer.line, &row.json)?;
        }
        self.offers.retain(|offer| !offer.is_contested);
        Ok(())
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| output::note(format!("{}: {text}", self.path.display())));
    }
}

impl Terms {
    fn difference(&self, other: &Self) -> &'static str {
        if (self.price, self.currency) != (other.price, other.currency) {
            "price"
        } else if self.shipping != other.shipping {
            "shipping cost"
        } else {
            "availability"
        }
    }
}

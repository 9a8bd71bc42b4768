//! One row's offer as it stands today, whichever kind of file it came from.

use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;
use watchpost_domain::offer::MAX_NAME_CHARACTERS;
use watchpost_domain::price::Price;
use watchpost_domain::text::{self, quoted};
use watchpost_sheets::cell::unwrapped;
use watchpost_sheets::money::{self, Money};

use super::columns::Columns;
use super::currency::{self, Fallback, Statement};
use super::layout::Layout;
use super::listing::Withdrawals;
use super::lookup::Column;
use super::offer_columns::OfferColumns;
use super::sale::{self, SaleDates};
use super::shipping::{self, Shipping};
use super::{availability, ids};
use crate::client::when;

const MAX_ID_CHARACTERS: usize = 250;
const MAX_SELLER_CHARACTERS: usize = 200;

pub struct Offer {
    pub product: String,
    pub price: Price,
    pub currency: &'static str,
    /// The row's own cells settle the currency, without a heading or `--currency`.
    pub has_own_currency: bool,
    pub is_on_sale: bool,
    pub seller: Option<String>,
    pub is_available: bool,
    /// Its status or its expiry is why it is not available.
    pub is_withdrawn: bool,
    pub shipping: Option<Shipping>,
    pub name: Option<String>,
    pub link: Option<String>,
}

/// What the formats write differently.
pub trait Cells {
    /// Trimmed, and empty where there is none.
    fn text(&self, column: &Column) -> Result<&str, Invalid>;
    fn id(&self, column: &Column) -> Result<&str, Invalid>;
    /// For a cell that is not empty.
    fn money(&mut self, column: &Column) -> Result<Money, Invalid>;

    /// As [`Self::text`], for a cell that may be left out: a database's word for no value is empty too.
    fn plain(&self, column: &Column) -> Result<&str, Invalid> {
        self.text(column).map(|cell| if ids::is_nothing(cell) { "" } else { cell })
    }
}

pub struct RowReader<'a> {
    layout: &'a Layout,
    fallback: Fallback,
    now: jiff::Timestamp,
    withdrawals: Withdrawals,
}

impl<'a> RowReader<'a> {
    pub fn new(layout: &'a Layout, fallback: Fallback) -> Self {
        let now = jiff::Timestamp::from_microsecond(when::now().micros().cast_signed()).unwrap_or_default();
        Self { layout, fallback, now, withdrawals: Withdrawals::default() }
    }

    pub fn read(&self, columns: &Columns, cells: &mut impl Cells) -> Result<Offer, Invalid> {
        // First, since even a bad row gives the status of the variants under it.
        let is_withdrawn = self.withdrawals.include(&columns.listing, cells, self.layout, self.now);
        let product = self.product(&columns.product, cells)?;
        let is_withdrawn = is_withdrawn?;
        let is_available = !is_withdrawn && self.is_available(&columns.offer, cells)?;
        if is_available {
            columns.listing.check_whole_price(cells)?;
        }
        // An empty availability may mean sold out too, but with no price either the row is likelier a remark.
        let may_lack_price = is_withdrawn || !is_available && !optional(cells, &columns.offer.availability)?.is_empty();
        let lacks_price =
            cells.text(&columns.price)?.is_empty() || may_lack_price && is_filler(cells.plain(&columns.price)?);
        let regular = if lacks_price { None } else { Some(cells.money(&columns.price)?) };
        let sale = self.sale(columns, cells)?;
        let price = match (regular, sale) {
            (Some(regular), Some(sale)) if sale.price > regular.price => {
                let why = format!("the sale price {} is above the price {}", sale.price, regular.price);
                return Err(Invalid::request(format!("{why}; correct it, or give --no-sale-prices")));
            }
            (_, Some(money)) | (Some(money), None) => money.price,
            (None, None) if may_lack_price => Price::ZERO,
            (None, None) => {
                return Err(Invalid::request(
                    "the price is empty; give one, or leave the row out with --skip-bad-rows",
                ));
            }
        };
        let in_column = Some(optional(cells, &columns.currency)?).filter(|cell| !cell.is_empty());
        let in_column = in_column.map(money::currency).transpose()?;
        let in_prices = [regular, sale].into_iter().filter_map(|money| money?.currency);
        let has_own_currency = in_prices.chain(in_column).any(|currency| currency.code().is_some());
        let statements = [
            ("the currency column", in_column),
            ("the price's heading", columns.price.heading.currency),
            ("the price", regular.and_then(|regular| regular.currency)),
            (
                "the sale price's heading",
                sale.and(columns.sale_price.as_ref()).and_then(|column| column.heading.currency),
            ),
            ("the sale price", sale.and_then(|sale| sale.currency)),
        ];
        let statements =
            statements.iter().filter_map(|&(place, currency)| Some(Statement { place, currency: currency? }));
        let currency = currency::agree(statements, &self.fallback)?;
        let shipping = shipping::read(&columns.offer, cells, currency, self.layout)?;
        Ok(Offer {
            product: text::composed(text::line("the product's id", &product, MAX_ID_CHARACTERS)?),
            price,
            currency,
            has_own_currency,
            is_on_sale: sale.is_some(),
            seller: self.seller(&columns.offer.seller, cells)?,
            is_available,
            is_withdrawn,
            shipping,
            name: filled(cells, &columns.offer.name)?
                .map(|name| folded(name).chars().take(MAX_NAME_CHARACTERS).collect()),
            link: filled(cells, &columns.offer.link)?.map(str::to_owned),
        })
    }

    fn seller(&self, column: &Option<Column>, cells: &impl Cells) -> Result<Option<String>, Invalid> {
        let written = filled(cells, column)?.map(seller).transpose()?;
        match (written, &self.layout.seller) {
            (Some(written), Some(given)) if written != *given => Err(Invalid::request(format!(
                "the seller is {}, but --seller is {}; leave out the option, or give --ignore-column",
                quoted(&written),
                quoted(given)
            ))),
            (written, given) => Ok(written.or_else(|| given.clone())),
        }
    }

    fn is_available(&self, columns: &OfferColumns, cells: &impl Cells) -> Result<bool, Invalid> {
        for column in &columns.possible_stock {
            availability::check_unread(cells.text(column).unwrap_or_default(), column)?;
        }
        let Some(column) = &columns.availability else { return Ok(true) };
        if columns.stock_tracker.is_some() && optional(cells, &columns.stock_tracker)?.is_empty() {
            return Ok(true);
        }
        availability::read(unwrapped(cells.text(column)?), column, columns.availability_kind, self.layout)
    }

    fn product(&self, column: &Column, cells: &impl Cells) -> Result<String, Invalid> {
        let written = cells.text(column)?;
        if written.is_empty() {
            let remedy = "give the product's id, or leave the row out with --skip-bad-rows";
            return Err(Invalid::request(format!("{} is empty; {remedy}", quoted(&column.heading.text))));
        }
        if self.layout.exact_ids {
            return Ok(written.to_owned());
        }
        let id = cells.id(column)?;
        ids::check(id, column.heading.is_gtin)?;
        Ok(id.to_owned())
    }

    /// The sale price, if there is one and the sale is on.
    fn sale(&self, columns: &Columns, cells: &mut impl Cells) -> Result<Option<Money>, Invalid> {
        let Some(column) = &columns.sale_price else { return Ok(None) };
        if is_filler(cells.text(column)?) {
            return Ok(None);
        }
        let sale = cells.money(column)?;
        let dates = SaleDates {
            period: optional(cells, &columns.sale_period)?,
            start: optional(cells, &columns.sale_start)?,
            end: optional(cells, &columns.sale_end)?,
        };
        if sale.price.is_zero() || !dates.include(self.now)? {
            return Ok(None);
        }
        for column in &columns.possible_sale_dates {
            // Text in an old code page does no harm in an unread column.
            sale::check_unread(&column.heading, cells.text(column).unwrap_or_default())?;
        }
        Ok(Some(sale))
    }
}

/// The seller's name as the deployment compares it.
pub fn seller(written: &str) -> Result<String, Invalid> {
    text::line("the seller", &folded(written), MAX_SELLER_CHARACTERS).map(str::to_owned)
}

/// Nothing, or a dash, to which Excel's accounting format adds the currency.
pub fn is_filler(cell: &str) -> bool {
    let is_filler =
        |word: &str| matches!(word, "-" | "–") || Denomination::of_word(word.trim_end_matches('-')).is_some();
    cell.split_whitespace().all(is_filler)
}

fn folded(written: &str) -> String {
    let words = written.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    text::composed(&words.collect::<Vec<_>>().join(" "))
}

fn filled<'a>(cells: &'a impl Cells, column: &Option<Column>) -> Result<Option<&'a str>, Invalid> {
    let cell = column.as_ref().map(|column| cells.plain(column)).transpose()?;
    Ok(cell.filter(|cell| !matches!(*cell, "" | "-" | "–")))
}

pub fn optional<'a>(cells: &'a impl Cells, column: &Option<Column>) -> Result<&'a str, Invalid> {
    column.as_ref().map_or(Ok(""), |column| cells.text(column))
}

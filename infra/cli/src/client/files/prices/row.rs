//! One row's product and what it costs today, whichever kind of file it came from.

use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;
use watchpost_domain::price::Price;
use watchpost_domain::text::quoted;

use super::columns::{Column, Columns};
use super::currency::{self, Fallback, Statement};
use super::ids;
use super::layout::Layout;
use super::sale::{self, SaleDates};
use crate::client::when;

pub struct Observation {
    pub product: String,
    pub price: Price,
    pub currency: &'static str,
    /// The row's own cells settle the currency, without a heading or `--currency`.
    pub has_own_currency: bool,
    pub is_on_sale: bool,
}

#[derive(Clone, Copy)]
pub struct Money {
    pub price: Price,
    pub currency: Option<Denomination>,
}

/// What a sheet and JSON write differently.
pub trait Cells {
    /// Trimmed, and empty where there is none.
    fn text(&self, column: &Column) -> Result<&str, Invalid>;
    fn id(&self, column: &Column) -> Result<&str, Invalid>;
    /// For a cell that is not empty.
    fn money(&mut self, column: &Column) -> Result<Money, Invalid>;
}

pub struct RowReader<'a> {
    layout: &'a Layout,
    fallback: Fallback,
    now: jiff::Timestamp,
}

impl<'a> RowReader<'a> {
    pub fn new(layout: &'a Layout, fallback: Fallback) -> Self {
        let now = jiff::Timestamp::from_microsecond(when::now().micros().cast_signed()).unwrap_or_default();
        Self { layout, fallback, now }
    }

    pub fn read(&self, columns: &Columns, cells: &mut impl Cells) -> Result<Observation, Invalid> {
        let product = self.product(&columns.product, cells)?;
        let regular = if cells.text(&columns.price)?.is_empty() { None } else { Some(cells.money(&columns.price)?) };
        let sale = self.sale(columns, cells)?;
        let price = match (regular, sale) {
            (Some(regular), Some(sale)) if sale.price > regular.price => {
                let why = format!("the sale price {} is above the price {}", sale.price, regular.price);
                return Err(Invalid::request(format!("{why}; correct it, or give --no-sale-prices")));
            }
            (_, Some(money)) | (Some(money), None) => money.price,
            (None, None) => {
                return Err(Invalid::request(
                    "the price is empty; give one, or leave the row out with --skip-bad-rows",
                ));
            }
        };
        let in_column = Some(optional(cells, &columns.currency)?).filter(|cell| !cell.is_empty());
        let in_column = in_column.map(currency::of_cell).transpose()?;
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
        Ok(Observation {
            product,
            price,
            currency: currency::agree(statements, &self.fallback)?,
            has_own_currency,
            is_on_sale: sale.is_some(),
        })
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
        // No sale may be a zero or a dash, to which Excel's accounting format adds the currency.
        let is_filler =
            |word: &str| matches!(word, "-" | "–") || Denomination::of_word(word.trim_end_matches('-')).is_some();
        if cells.text(column)?.split_whitespace().all(is_filler) {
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

fn optional<'a>(cells: &'a impl Cells, column: &Option<Column>) -> Result<&'a str, Invalid> {
    column.as_ref().map_or(Ok(""), |column| cells.text(column))
}

//! Which column of a sheet, or field of an object, holds what.

use watchpost_domain::text::quoted;

use super::heading::{self, Heading, SaleDate};
use super::layout::Layout;
use super::listing::ListingColumns;
use super::lookup::{Column, Lookup, only};
use super::offer_columns::OfferColumns;
use super::{tax, units};

pub struct Columns {
    pub product: Column,
    pub price: Column,
    pub currency: Option<Column>,
    pub sale_price: Option<Column>,
    pub sale_period: Option<Column>,
    pub sale_start: Option<Column>,
    pub sale_end: Option<Column>,
    pub offer: OfferColumns,
    pub listing: ListingColumns,
    /// Those that are not read, although the user did not ask for that.
    pub unread: Vec<Column>,
    /// Unread columns where a date could be an end of the sale that no other column gives.
    pub possible_sale_dates: Vec<Column>,
}

/// What a column is for.
#[derive(Clone, Copy)]
pub struct Role {
    /// In `--json`.
    pub key: &'static str,
    /// In a sentence.
    pub noun: &'static str,
}

impl Columns {
    /// Nothing if these headings lack the product or the price.
    pub fn find(headings: &[Heading], layout: &Layout) -> Result<Option<Self>, String> {
        let mut lookup = Lookup::new(headings, &layout.ignore_column);
        let products = lookup.best(layout.product_column.as_deref(), heading::PRODUCT);
        let prices = lookup.best(layout.price_column.as_deref(), heading::PRICE);
        if products.is_empty() || prices.is_empty() {
            return Ok(None);
        }
        let (Some(product), Some(price)) = (only(products, "product")?, only(prices, "price")?) else {
            return Ok(None);
        };
        if let (Some(stated), Some(given)) = (price.heading.currency, layout.currency)
            && !stated.allows(given)
        {
            return Err(format!("{} is in {stated}, but --currency is {given}", quoted(&price.heading.text)));
        }
        let sale_price = if layout.no_sale_prices { None } else { sale_price(&lookup, &price, layout)? };
        let sale_date = |kind| {
            sale_price.as_ref()?;
            sale_date(&lookup, kind)
        };
        let mut columns = Self {
            product,
            price,
            currency: lookup.optional(layout.currency_column.as_deref(), heading::CURRENCY, "currency")?,
            sale_period: sale_date(SaleDate::Period),
            sale_start: sale_date(SaleDate::Start),
            sale_end: sale_date(SaleDate::End),
            sale_price,
            offer: OfferColumns::default(),
            listing: ListingColumns::default(),
            unread: Vec::new(),
            possible_sale_dates: Vec::new(),
        };
        lookup.exclude(columns.used().map(|column| column.at));
        columns.offer = OfferColumns::find(&lookup, &columns.price, layout)?;
        columns.amounts().try_for_each(|column| units::check_scale(&column.heading.text))?;
        lookup.exclude(columns.used().map(|column| column.at));
        columns.listing = ListingColumns::find(&lookup, &Lookup::new(headings, &layout.ignore_column));
        lookup.exclude(columns.used().map(|column| column.at));
        columns.unread = lookup.matching(|_| true).collect();
        if layout.price_column.is_none() {
            tax::check_rivals(&columns.price, &columns.unread)?;
        }
        if columns.sale_period.is_none() && (columns.sale_start.is_none() || columns.sale_end.is_none()) {
            columns.possible_sale_dates = lookup.matching(|heading| !heading.bounds_no_sale()).collect();
        }
        Ok(Some(columns))
    }

    /// Says what was looked for, when [`Self::find`] found nothing.
    pub fn missing(headings: &[Heading], layout: &Layout) -> Vec<String> {
        let lookup = Lookup::new(headings, &layout.ignore_column);
        let wanted = [
            (layout.product_column.as_deref(), heading::PRODUCT, "canonical_product_id", "--product-column"),
            (layout.price_column.as_deref(), heading::PRICE, "price", "--price-column"),
        ];
        let missing = wanted.into_iter().filter(|(given, ranks, ..)| lookup.best(*given, ranks).is_empty());
        missing
            .map(|(given, _, usual, option)| format!("{} (or give {option})", quoted(given.unwrap_or(usual))))
            .collect()
    }

    /// Every role, with the columns that fill it.
    pub fn roles(&self) -> impl Iterator<Item = (Role, &[Column])> {
        [
            ("product", "product", std::slice::from_ref(&self.product)),
            ("price", "price", std::slice::from_ref(&self.price)),
            ("currency", "currency", self.currency.as_slice()),
            ("sale_price", "sale price", self.sale_price.as_slice()),
            ("sale_period", "sale dates", self.sale_period.as_slice()),
            ("sale_start", "sale start", self.sale_start.as_slice()),
            ("sale_end", "sale end", self.sale_end.as_slice()),
            ("seller", "seller", self.offer.seller.as_slice()),
            ("availability", "availability", self.offer.availability.as_slice()),
            ("stock_tracker", "stock tracking", self.offer.stock_tracker.as_slice()),
            ("status", "status", self.listing.statuses.as_slice()),
            ("expiry", "expiry", self.listing.expiry.as_slice()),
            ("shipping", "shipping cost", self.offer.shipping.as_slice()),
            ("shipping_currency", "shipping currency", self.offer.shipping_currency.as_slice()),
            ("name", "name", self.offer.name.as_slice()),
            ("link", "link", self.offer.link.as_slice()),
        ]
        .into_iter()
        .map(|(key, noun, columns)| (Role { key, noun }, columns))
    }

    pub fn used(&self) -> impl Iterator<Item = &Column> {
        self.roles().flat_map(|(_, columns)| columns)
    }

    pub fn is_used(&self, at: usize) -> bool {
        self.used().any(|column| column.at == at)
    }

    /// The price's column, and the sale price's.
    pub fn prices(&self) -> impl Iterator<Item = &Column> {
        std::iter::once(&self.price).chain(&self.sale_price)
    }

    /// All that hold money.
    pub fn amounts(&self) -> impl Iterator<Item = &Column> {
        self.prices().chain(&self.offer.shipping)
    }
}

/// A heading that names the sale wins over one like `Valid to`, and of two like that neither is taken.
fn sale_date(lookup: &Lookup, kind: SaleDate) -> Option<Column> {
    let named = |kind| lookup.matching(move |heading| heading.sale_date() == Some(kind)).next();
    let mut bare = lookup.matching(|heading| heading.bare_date() == Some(kind));
    match (named(kind), bare.next(), bare.next()) {
        (None, Some(only), None) if named(SaleDate::Period).is_none() => Some(only),
        (named, ..) => named,
    }
}

fn sale_price(lookup: &Lookup, price: &Column, layout: &Layout) -> Result<Option<Column>, String> {
    let given = layout.sale_price_column.as_deref();
    let known = lookup.optional(given, heading::SALE_PRICE, "sale price")?;
    if given.is_some() || price.heading.mentions_sale() {
        return Ok(known.filter(|column| given.is_some() && column.at != price.at));
    }
    // A sale price belongs to the usual price, and not to one like the cost that the user chose instead.
    let is_usual_price = matches!(&lookup.best(None, heading::PRICE)[..], [usual] if usual.at == price.at);
    if known.is_some() && is_usual_price {
        return Ok(known);
    }
    let is_likely =
        |heading: &Heading| heading.mentions_sale() && heading.mentions_price() && heading.sale_date().is_none();
    match known.or_else(|| lookup.matching(is_likely).next()) {
        Some(column) => Err(format!(
            "{} may hold sale prices for {}; give --sale-price-column or --no-sale-prices",
            quoted(&column.heading.text),
            quoted(&price.heading.text)
        )),
        None => Ok(None),
    }
}

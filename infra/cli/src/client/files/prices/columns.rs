//! Which column of a sheet, or field of a JSON object, holds what.

use serde::{Serialize, Serializer};
use watchpost_domain::text::quoted;

use super::heading::{self, Heading, Ranks, SaleDate};
use super::layout::Layout;
use super::units;

#[derive(Clone)]
pub struct Column {
    pub at: usize,
    pub heading: Heading,
}

impl Serialize for Column {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.heading.text)
    }
}

#[derive(Clone, Serialize)]
pub struct Columns {
    pub product: Column,
    pub price: Column,
    pub currency: Option<Column>,
    pub sale_price: Option<Column>,
    pub sale_period: Option<Column>,
    pub sale_start: Option<Column>,
    pub sale_end: Option<Column>,
    /// Unread columns where a date could be an end of the sale that no other column gives.
    #[serde(skip)]
    pub possible_sale_dates: Vec<Column>,
    /// So that the user sees what else there was to choose.
    pub unused_prices: Vec<Column>,
}

impl Columns {
    /// Nothing if these headings lack the product or the price.
    pub fn find(headings: &[Heading], layout: &Layout) -> Result<Option<Self>, String> {
        let header = Header(headings);
        let products = header.best(layout.product_column.as_deref(), heading::PRODUCT);
        let prices = header.best(layout.price_column.as_deref(), heading::PRICE);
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
        let sale_price = if layout.no_sale_prices { None } else { header.sale_price(&price, layout)? };
        let sale_date = |kind| {
            sale_price.as_ref()?;
            header.sale_date(kind)
        };
        let mut columns = Self {
            product,
            price,
            currency: header.optional(layout.currency_column.as_deref(), heading::CURRENCY, "currency")?,
            sale_period: sale_date(SaleDate::Period),
            sale_start: sale_date(SaleDate::Start),
            sale_end: sale_date(SaleDate::End),
            sale_price,
            possible_sale_dates: Vec::new(),
            unused_prices: Vec::new(),
        };
        columns.amounts().try_for_each(|column| units::check_scale(&column.heading.text))?;
        if columns.sale_period.is_none() && (columns.sale_start.is_none() || columns.sale_end.is_none()) {
            let others = header.matching(|heading| !heading.is_history());
            columns.possible_sale_dates = others.filter(|column| !columns.is_used(column.at)).collect();
        }
        let prices = header.matching(|heading| heading.mentions_price() && heading.sale_date().is_none());
        columns.unused_prices = prices.filter(|column| !columns.is_used(column.at)).collect();
        Ok(Some(columns))
    }

    /// Says what was looked for, when [`Self::find`] found nothing.
    pub fn missing(headings: &[Heading], layout: &Layout) -> Vec<String> {
        let wanted = [
            (layout.product_column.as_deref(), heading::PRODUCT, "canonical_product_id", "--product-column"),
            (layout.price_column.as_deref(), heading::PRICE, "price", "--price-column"),
        ];
        let missing = wanted.into_iter().filter(|(given, ranks, ..)| Header(headings).best(*given, ranks).is_empty());
        missing
            .map(|(given, _, usual, option)| format!("{} (or give {option})", quoted(given.unwrap_or(usual))))
            .collect()
    }

    /// Each used column, with what it holds.
    pub fn used(&self) -> impl Iterator<Item = (&'static str, &Column)> {
        [
            ("product", Some(&self.product)),
            ("price", Some(&self.price)),
            ("currency", self.currency.as_ref()),
            ("sale price", self.sale_price.as_ref()),
            ("sale dates", self.sale_period.as_ref()),
            ("sale start", self.sale_start.as_ref()),
            ("sale end", self.sale_end.as_ref()),
        ]
        .into_iter()
        .filter_map(|(role, column)| Some((role, column?)))
    }

    pub fn is_used(&self, at: usize) -> bool {
        self.used().any(|(_, column)| column.at == at)
    }

    /// The price's column, and the sale price's.
    pub fn amounts(&self) -> impl Iterator<Item = &Column> {
        std::iter::once(&self.price).chain(&self.sale_price)
    }

    pub fn describe(&self) -> String {
        let used: Vec<_> =
            self.used().map(|(role, column)| format!("the {role} from {}", quoted(&column.heading.text))).collect();
        let unused: Vec<_> = self.unused_prices.iter().map(|column| quoted(&column.heading.text)).collect();
        let unused = if unused.is_empty() { String::new() } else { format!("; not using {}", unused.join(", ")) };
        format!("reading {}{unused}", used.join(", "))
    }
}

#[derive(Clone, Copy)]
struct Header<'a>(&'a [Heading]);

impl Header<'_> {
    fn matching(self, test: impl Fn(&Heading) -> bool) -> impl Iterator<Item = Column> {
        let found = self.0.iter().enumerate().filter(move |(_, heading)| test(heading));
        found.map(|(at, heading)| Column { at, heading: heading.clone() })
    }

    /// The columns that best match the name that the user gave, or else a usual one.
    fn best(self, given: Option<&str>, usual: Ranks) -> Vec<Column> {
        let given = given.map(Heading::new);
        let rank =
            |heading: &Heading| given.as_ref().map_or_else(|| heading.rank(usual), |given| heading.distance(given));
        let Some(best) = self.0.iter().filter_map(rank).min() else { return Vec::new() };
        self.matching(|heading| rank(heading) == Some(best)).collect()
    }

    fn optional(self, given: Option<&str>, usual: Ranks, role: &str) -> Result<Option<Column>, String> {
        match (only(self.best(given, usual), role)?, given) {
            (None, Some(name)) => Err(format!("there is no column {} for the {role}", quoted(name))),
            (found, _) => Ok(found),
        }
    }

    /// A heading that names the sale wins over one like `Valid to`, and of two like that neither is taken.
    fn sale_date(self, kind: SaleDate) -> Option<Column> {
        let named = |kind| self.matching(move |heading| heading.sale_date() == Some(kind)).next();
        let mut bare = self.matching(|heading| heading.bare_date() == Some(kind));
        match (named(kind), bare.next(), bare.next()) {
            (None, Some(only), None) if named(SaleDate::Period).is_none() => Some(only),
            (named, ..) => named,
        }
    }

    fn sale_price(self, price: &Column, layout: &Layout) -> Result<Option<Column>, String> {
        let given = layout.sale_price_column.as_deref();
        let known = self.optional(given, heading::SALE_PRICE, "sale price")?;
        if given.is_some() || price.heading.mentions_sale() {
            return Ok(known.filter(|column| given.is_some() && column.at != price.at));
        }
        // A sale price belongs to the usual price, and not to one like the cost that the user chose instead.
        let is_usual_price = matches!(&self.best(None, heading::PRICE)[..], [usual] if usual.at == price.at);
        if known.is_some() && is_usual_price {
            return Ok(known);
        }
        let is_likely =
            |heading: &Heading| heading.mentions_sale() && heading.mentions_price() && heading.sale_date().is_none();
        match known.or_else(|| self.matching(is_likely).next()) {
            Some(column) => Err(format!(
                "{} may hold sale prices for {}; give --sale-price-column or --no-sale-prices",
                quoted(&column.heading.text),
                quoted(&price.heading.text)
            )),
            None => Ok(None),
        }
    }
}

fn only(mut found: Vec<Column>, role: &str) -> Result<Option<Column>, String> {
    let [first, second, ..] = &found[..] else { return Ok(found.pop()) };
    let remedy = match first.heading.text == second.heading.text {
        true => "rename one".to_owned(),
        false => format!("give --{}-column", role.replace(' ', "-")),
    };
    Err(format!(
        "both {} and {} could be the {role}; {remedy}",
        quoted(&first.heading.text),
        quoted(&second.heading.text)
    ))
}

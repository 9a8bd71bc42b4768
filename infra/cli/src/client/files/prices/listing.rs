//! Whether a product is for sale at its price at all, whatever its stock. Exports also hold drafts, archived products
//! and expired items.

use std::cell::RefCell;
use std::collections::HashSet;

use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;
use watchpost_sheets::cell::unwrapped;

use super::availability::{self, letters};
use super::heading::{Heading, is_among};
use super::layout::Layout;
use super::lookup::{Column, Lookup};
use super::row::{Cells, is_filler};
use super::sale;

const SWITCHES: &str = "published ispublished publishedononlinestore productonline active isactive active01 enabled \
     julkaistu aktiivinen opublikowano opublikowany opublikowane aktywny veröffentlicht aktiv";
const STATUSES: &str = "status productstatus poststatus tila tuotteentila statusproduktu";
const EXPIRY: &str = "expirationdate";
/// Google's, beside which the price may be only the first payment.
const FURTHER_PAYMENTS: &str = "subscriptioncost installment";

// As `letters` writes them. A status may also give the goods' condition.
const LISTED: &str = "active enabled published publish live online unlisted ok forsale onsale new used refurbished \
     aktiivinen julkaistu myynnissa valikoimassa uusi uutuus kaytetty aktywny opublikowany opublikowano wsprzedazy \
     nowy nowosc uzywany aktiv neu gebraucht";
const WITHDRAWN: &str = "archived draft inactive disabled unpublished private pending trash deleted expired offline \
     arkistoitu luonnos poistettu eimyynnissa eiaktiivinen nieaktywny szkic zarchiwizowany archiwalny inaktiv entwurf";

#[derive(Default)]
pub struct ListingColumns {
    pub statuses: Vec<Column>,
    pub expiry: Option<Column>,
    further_payments: Vec<Column>,
    /// Shopify gives the status only in the first row of each handle.
    handle: Option<Column>,
    /// A WooCommerce variation names its product here, by one of `names`.
    parent: Option<Column>,
    names: Vec<Column>,
}

impl ListingColumns {
    /// `free` lacks the columns that are read for something else, and `all` has them.
    pub fn find(free: &Lookup, all: &Lookup) -> Self {
        // Google's own spelling never means the end of a sale.
        let googles_expiry = all.matching(|heading| heading.text.trim_start_matches("g:") == "expiration_date").next();
        let is_further_payment = |heading: &Heading| {
            Heading::new(heading.text.split('(').next().unwrap_or_default()).is_among(&[FURTHER_PAYMENTS])
        };
        Self {
            statuses: free.matching(|heading| heading.is_among(&[SWITCHES, STATUSES])).collect(),
            expiry: googles_expiry.or_else(|| free.best(None, &[EXPIRY]).pop()),
            further_payments: free.matching(is_further_payment).collect(),
            handle: all.best(None, &["handle urlhandle"]).pop(),
            parent: all.best(None, &["parent ylätuote päätuote nadrzędny"]).pop(),
            names: all.matching(|heading| heading.is_among(&["id sku tunnus tuotetunnussku identyfikator"])).collect(),
        }
    }

    /// Refuses an offer whose price may be only a part of what it costs.
    pub fn check_whole_price(&self, cells: &impl Cells) -> Result<(), Invalid> {
        // A cell that cannot be read as text has parts, like the months and the amount.
        let is_filled = |column: &&Column| {
            !cells.plain(column).is_ok_and(|cell| is_filler(cell) || availability::of_state(cell) == Some(false))
        };
        let Some(column) = self.further_payments.iter().find(is_filled) else { return Ok(()) };
        Err(Invalid::request(format!(
            "it has {0}, so its price may be only part of the cost; leave it out with --skip-bad-rows, \
             or give --ignore-column {0} if the price is the whole cost",
            quoted(&column.heading.text)
        )))
    }
}

/// Remembers the withdrawn products, since the rows of their variants do not repeat the status.
#[derive(Default)]
pub struct Withdrawals(RefCell<HashSet<String>>);

impl Withdrawals {
    pub fn include(
        &self,
        columns: &ListingColumns,
        cells: &impl Cells,
        layout: &Layout,
        now: jiff::Timestamp,
    ) -> Result<bool, Invalid> {
        let text = |column: &Column| unwrapped(cells.plain(column).unwrap_or_default());
        let mut products = self.0.borrow_mut();
        if is_withdrawn(columns, cells, layout, now)? {
            let names = columns.handle.iter().chain(columns.names.iter().filter(|_| columns.parent.is_some()));
            for column in names.filter(|column| !text(column).is_empty()) {
                let prefix = if column.heading.is_among(&["id tunnus identyfikator"]) { "id:" } else { "" };
                products.insert(format!("{prefix}{}", text(column)));
            }
            return Ok(true);
        }
        let handle = columns.handle.iter().filter(|_| columns.statuses.iter().all(|column| text(column).is_empty()));
        Ok(handle.chain(&columns.parent).any(|column| products.contains(text(column))))
    }
}

fn is_withdrawn(
    columns: &ListingColumns,
    cells: &impl Cells,
    layout: &Layout,
    now: jiff::Timestamp,
) -> Result<bool, Invalid> {
    let mut doubt = None;
    for column in &columns.statuses {
        let cell = unwrapped(cells.plain(column)?);
        match is_listed(cell, &column.heading, layout) {
            Some(true) => {}
            Some(false) => return Ok(true),
            None => doubt = doubt.or(Some([cell, &column.heading.text].map(quoted))),
        }
    }
    if let Some(column) = &columns.expiry {
        let cell = cells.plain(column)?;
        let unreadable = || {
            let [cell, heading] = [cell, &column.heading.text].map(quoted);
            let remedy = format!("correct it, or give --ignore-column {heading}");
            Invalid::request(format!("{cell} under {heading} is not a date like 2026-03-01; {remedy}"))
        };
        if !is_filler(cell) && sale::last_moment(cell).ok_or_else(unreadable)? < now {
            return Ok(true);
        }
    }
    let Some([value, heading]) = doubt else { return Ok(false) };
    Err(Invalid::request(format!(
        "{value} under {heading} may mean that it is not for sale; \
         give --available {value} or --sold-out {value}, or --ignore-column {heading}"
    )))
}

fn is_listed(cell: &str, heading: &Heading, layout: &Layout) -> Option<bool> {
    let is_switch = heading.is_among(&[SWITCHES]);
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    // Before the options, whose "" or 0 is meant for the availability's column.
    match cell.strip_suffix(".0").unwrap_or(cell) {
        "" | "-" | "–" | "1" => return Some(true),
        // WooCommerce's private, draft and pending, and Magento's disabled.
        "0" | "-1" | "2" if is_switch => return Some(false),
        // When a book or an Atom entry was published.
        _ if is_switch && digits >= 4 => return Some(true),
        _ => {}
    }
    availability::as_given(cell, layout).or_else(|| match letters(cell) {
        // A bare 0 or 2 is a code of the shop's own.
        word if word.is_empty() => None,
        word if digits == 0 && is_among(&word, LISTED) => Some(true),
        word if digits == 0 && is_among(&word, WITHDRAWN) => Some(false),
        _ => availability::of_state(cell),
    })
}

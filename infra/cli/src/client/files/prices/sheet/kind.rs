//! Tells products from the other rows of a sheet.

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Denomination};
use watchpost_domain::text::quoted;

use super::header::Header;
use super::rows::Row;
use crate::client::files::prices::columns::Columns;
use crate::client::files::prices::heading::is_among;
use crate::client::files::prices::layout::Layout;
use crate::client::files::prices::tally::Aside;

const TOTALS: &str = "total totals subtotal grandtotal sum average yhteensä summa välisumma keskiarvo \
     razem suma ogółem łącznie średnia summe zwischensumme gesamt gesamtsumme gesamtergebnis mittelwert \
     vat tax gst payable alv arvonlisävero maksettava maksettavaa loppusumma podatek ptu \
     mwst ust mehrwertsteuer umsatzsteuer gesamtbetrag endbetrag rechnungsbetrag zahlbetrag nettobetrag bruttobetrag";
/// Labels whose words mean nothing apart.
const TOTAL_PHRASES: [&str; 8] =
    ["do zapłaty", "wartość netto", "wartość brutto", "amount due", "balance due", "net amount", "to pay", "zu zahlen"];
/// Words that stand beside one of those in a label.
const TOTAL_QUALIFIERS: &str = "grand sub net gross kaikki netto brutto końcowa \
     amount due sales incl excl kwota w tym sis veroton verollinen inkl zzgl";

pub enum Kind {
    Product,
    /// An empty row, or the header again.
    Filler,
    Aside(Aside),
}

impl Kind {
    /// Fails for a row that could be a total or a product.
    pub fn of(row: &Row, header: &Header, layout: &Layout) -> Result<Self, Invalid> {
        let product_at = header.columns.product.at;
        let Some(first_at) = row.filled().next() else { return Ok(Self::Filler) };
        if header.is_repeated_in(row) {
            return Ok(Self::Filler);
        }
        if row.is_empty_at(product_at) {
            return Ok(Self::without_product(row, &header.columns));
        }
        if layout.exact_ids {
            return Ok(Self::Product);
        }
        let is_total = |at| label(row, at) == Label::Total && has_only_figures_beside(row, at);
        let label_at = match label(row, product_at) {
            Label::Total if is_total(product_at) => return Ok(Self::Aside(Aside::Total)),
            Label::Total | Label::TotalAmongOtherWords => product_at,
            // In `Total,3,30` the product's column may count the rows.
            Label::Other if first_at != product_at && is_count(row, product_at) && is_total(first_at) => first_at,
            Label::Other => return Ok(Self::Product),
        };
        let remedy = "remove the row, or give --exact-ids if it is a product";
        Err(Invalid::request(format!("{} may mark a total; {remedy}", quoted(row.text(label_at)?))))
    }

    fn without_product(row: &Row, columns: &Columns) -> Self {
        if row.filled().any(|at| label(row, at) == Label::Total && has_only_figures_beside(row, at)) {
            return Self::Aside(Aside::Total);
        }
        // A row that ends before these columns may be a product with another delimiter.
        let reaches_both = row.cells.len() > columns.product.at.max(columns.price.at);
        let has_no_price = columns.prices().all(|column| row.is_empty_at(column.at));
        if reaches_both && has_no_price { Self::Aside(Aside::NoProduct) } else { Self::Product }
    }
}

#[derive(PartialEq)]
enum Label {
    /// Like `Total:` or `Razem netto`.
    Total,
    /// Like `Lamps total`, but also `Total Quartz 9000`.
    TotalAmongOtherWords,
    Other,
}

fn label(row: &Row, at: usize) -> Label {
    let cell = row.bytes(at);
    // Most ids end here.
    if !cell.contains(&b' ') && !cell.contains(&b'%') && cell.iter().any(u8::is_ascii_digit) {
        return Label::Other;
    }
    let mut cell = String::from_utf8_lossy(cell).to_lowercase();
    if let Some(phrase) = TOTAL_PHRASES.iter().find(|phrase| cell.contains(**phrase)) {
        cell = cell.replace(phrase, "total");
    }
    // The rate in `VAT 23%` is part of the label.
    if cell.contains('%') {
        cell = cell.replace(|c: char| c.is_ascii_digit(), " ");
    }
    let words = || cell.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    if !words().any(|word| is_among(word, TOTALS)) {
        Label::Other
    } else if words().all(|word| word.is_empty() || is_among(word, TOTALS) || is_among(word, TOTAL_QUALIFIERS)) {
        Label::Total
    } else {
        Label::TotalAmongOtherWords
    }
}

fn is_count(row: &Row, at: usize) -> bool {
    row.bytes(at).iter().all(u8::is_ascii_digit)
}

fn has_only_figures_beside(row: &Row, label_at: usize) -> bool {
    let is_figure = |cell: &str| {
        cell.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            || Amount::parse(cell).is_ok()
            || Denomination::parse(cell).is_some()
    };
    row.filled().all(|at| at == label_at || row.text(at).is_ok_and(is_figure))
}

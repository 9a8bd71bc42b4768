//! A price list saved by a spreadsheet: any usual delimiter, a title above the header, empty rows, other columns.

use std::io::{self, Read};

use anyhow::Result;
use csv::ByteRecord;
use watchpost_domain::Invalid;
use watchpost_domain::price::Quote;
use watchpost_domain::text::quoted;

use super::amounts::{self, Amounts};
use super::prices::{Layout, Observation};
use super::records::Fault;
use super::text::Meter;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Headings in English, Finnish and Polish, without case, spaces or punctuation. The first outranks the others.
const PRODUCT: &[&str] = &[
    "canonicalproductid",
    "productid",
    "sku",
    "ean",
    "gtin",
    "tuotekoodi",
    "tuotenumero",
    "tuotetunnus",
    "idproduktu",
    "kodproduktu",
];
const PRICE: &[&str] = &["price", "hinta", "cena"];
const CURRENCY: &[&str] = &["currency", "valuutta", "waluta"];
/// What stands in the product column of a row that sums the prices.
const TOTAL: &[&str] = &["total", "grandtotal", "subtotal", "yhteensä", "summa", "razem", "suma"];

pub struct Header<'a> {
    layout: &'a Layout,
    delimiter: u8,
    /// The rows up to and including it.
    rows: usize,
    cells: ByteRecord,
    product: usize,
    price: usize,
    currency: Option<usize>,
}

impl<'a> Header<'a> {
    /// The first row that, with some delimiter, has a product column and a price column.
    pub fn find(head: &[u8], layout: &'a Layout) -> Result<Self, String> {
        let mut readers = DELIMITERS.map(|delimiter| (delimiter, reader(head, delimiter).into_byte_records()));
        for rows in 1..=100 {
            for (delimiter, records) in &mut readers {
                let Some(Ok(mut cells)) = records.next() else { continue };
                cells.trim();
                let (products, prices) =
                    (columns(&cells, &layout.product_column, PRODUCT), columns(&cells, &layout.price_column, PRICE));
                let (Some(product), Some(price)) = (products.first().copied(), prices.first().copied()) else {
                    continue;
                };
                let currencies = columns(&cells, &layout.currency_column, CURRENCY);
                for (found, name) in [(&products, "product"), (&prices, "price"), (&currencies, "currency")] {
                    if let [first, second, ..] = found[..] {
                        let [first, second] = [first, second].map(|at| quoted(&String::from_utf8_lossy(&cells[at])));
                        return Err(format!("both {first} and {second} could be the {name}; give --{name}-column"));
                    }
                }
                if let Some(name) = layout.currency_column.as_ref().filter(|_| currencies.is_empty()) {
                    return Err(format!("the header has no column {}", quoted(name)));
                }
                let (delimiter, currency) = (*delimiter, currencies.first().copied());
                return Ok(Self { layout, delimiter, rows, cells, product, price, currency });
            }
        }
        let name = |option: &Option<String>, usual| quoted(option.as_deref().unwrap_or(usual));
        let (product, price) =
            (name(&layout.product_column, "canonical_product_id"), name(&layout.price_column, "price"));
        let remedy = "save the sheet as CSV UTF-8 with a header, or give --product-column and --price-column";
        Err(format!("no header has the columns {product} and {price}; {remedy}"))
    }

    /// `text` is the whole file. A fault that ends the reading, or that only the whole file shows, is returned.
    pub fn read(&self, text: impl Read, each: &mut dyn FnMut(u64, Observation) -> Result<()>) -> Result<Option<Fault>> {
        let (meter, mut amounts, mut cells) = (Meter::default(), Amounts::new(self.layout.decimal), ByteRecord::new());
        let mut reader = reader(meter.watch(text), self.delimiter);
        for row in 1.. {
            let earliest = reader.position().line();
            match reader.read_byte_record(&mut cells) {
                Ok(true) => meter.end_record(),
                Ok(false) => break,
                Err(error) => return Ok(Some((earliest, error.to_string()))),
            }
            // Counted back from its end, since the reader passes over empty lines before it.
            let breaks = cells.as_slice().iter().filter(|byte| **byte == b'\n').count() as u64;
            let line = earliest.max(reader.position().line().saturating_sub(breaks + 1));
            cells.trim();
            if row > self.rows && !self.is_decoration(&cells) {
                each(line, self.check_shape(&cells).and_then(|()| self.observation(line, &cells, &mut amounts)))?;
            }
        }
        Ok(amounts.unsettled(self.delimiter))
    }

    /// An empty row, the header again, or a total.
    fn is_decoration(&self, cells: &ByteRecord) -> bool {
        let is_total = cells.get(self.product).is_some_and(|cell| TOTAL.contains(&fold(cell).as_str()));
        let may_be_filled = |at| is_total && [Some(self.product), Some(self.price), self.currency].contains(&Some(at));
        *cells == self.cells || cells.iter().enumerate().all(|(at, cell)| cell.is_empty() || may_be_filled(at))
    }

    fn observation(&self, line: u64, cells: &ByteRecord, amounts: &mut Amounts) -> Observation {
        // Only the cells that matter must be UTF-8, so a product's name in an old code page does no harm.
        let cell = |column: usize| {
            let remedy = "it is not UTF-8; save it as CSV UTF-8, or give --encoding, like windows-1250";
            str::from_utf8(cells.get(column).unwrap_or_default()).map(str::trim).or(Err(Invalid::request(remedy)))
        };
        let product = cell(self.product)?;
        let is_number = |digits: &str| digits.replace(',', ".").parse::<f64>().is_ok();
        if product.split_once("E+").is_some_and(|(digits, exponent)| is_number(digits) && is_number(exponent)) {
            let why = "is an id that a spreadsheet rounded; format the column as text and fill it again";
            return Err(Invalid::request(format!("{} {why}", quoted(product))));
        }
        let (price, in_price) = amounts.read(line, cell(self.price)?)?;
        let in_column = self.currency.map(cell).transpose()?.filter(|code| !code.is_empty());
        let currency = (in_column.map(amounts::currency).transpose()?)
            .or_else(|| in_price.first().filter(|_| in_price.len() == 1).cloned())
            .or_else(|| self.layout.currency.clone())
            .ok_or_else(|| Invalid::request("it has no currency; add one, or give --currency"))?;
        if !in_price.is_empty() && !in_price.contains(&currency) {
            let signed = in_price.join(" or ");
            return Err(Invalid::request(format!("the price is in {signed}, but the currency is {currency}")));
        }
        Ok((product.to_owned(), Quote { price, currency }))
    }

    /// Refuses the two slips that would otherwise load a wrong price or leave products out.
    fn check_shape(&self, cells: &ByteRecord) -> Result<(), Invalid> {
        let is_digits = |cell: &[u8]| !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
        let named = (0..self.cells.len()).rfind(|column| !self.cells[*column].is_empty()).map_or(0, |last| last + 1);
        let overflows = cells.len() > self.cells.len();
        let may_be_split = self.delimiter == b','
            && (overflows || self.price + 1 == named)
            && [self.price, self.price + 1].iter().all(|column| cells.get(*column).is_some_and(is_digits));
        if may_be_split || cells.iter().skip(self.cells.len()).any(|cell| !cell.is_empty()) {
            let delimiter = char::from(self.delimiter);
            let why =
                format!("it has more cells than the header; put quotes around a value with a {delimiter:?} in it");
            return Err(Invalid::request(why));
        }
        let is_row = |line: &[u8]| {
            let cells: Vec<_> = line.split(|byte| *byte == self.delimiter).collect();
            cells.len() >= named
                && cells.get(self.price).and_then(|cell| cell.trim_ascii().first()).is_some_and(u8::is_ascii_digit)
        };
        if cells.iter().any(|cell| cell.split(|byte| *byte == b'\n').skip(1).any(is_row)) {
            return Err(Invalid::request("a quote is not closed, so the rows after it are read as one cell"));
        }
        Ok(())
    }
}

fn fold(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The columns that have the name that the user gave, or else a usual one.
fn columns(cells: &ByteRecord, given: &Option<String>, usual: &[&str]) -> Vec<usize> {
    let headings: Vec<_> = cells.iter().map(fold).collect();
    let named = |names: &[&str]| (0..headings.len()).filter(|at| names.contains(&headings[*at].as_str())).collect();
    match given {
        Some(name) => named(&[&fold(name.as_bytes())]),
        None if headings.iter().any(|heading| heading == usual[0]) => named(&usual[..1]),
        None => named(usual),
    }
}

fn reader(text: impl Read, delimiter: u8) -> csv::Reader<impl Read> {
    let lines = LineFeeds { text, after_return: false }.chain(&b"\n"[..]);
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(lines)
}

/// Ends every line with a line feed alone, which is all that `csv` counts lines by.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (length, mut kept) = (self.text.read(buffer)?, 0);
            for position in 0..length {
                let byte = buffer[position];
                if !(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

//! The options that say how to read a price file.

use clap::Args;
use encoding_rs::Encoding;
use watchpost_domain::amount::{Denomination, Mark};
use watchpost_sheets::money;

use super::row;

#[derive(Args)]
#[command(next_help_heading = "The file's layout")]
pub struct Layout {
    /// The column or field of the product's id
    #[arg(long, value_name = "NAME")]
    pub product_column: Option<String>,
    /// The column or field of the price
    #[arg(long, value_name = "NAME")]
    pub price_column: Option<String>,
    /// The column or field of the sale price, which replaces the price where it is filled
    #[arg(long, value_name = "NAME")]
    pub sale_price_column: Option<String>,
    /// Load the regular prices, whatever is on sale
    #[arg(long, conflicts_with = "sale_price_column")]
    pub no_sale_prices: bool,
    /// The column or field of the currency
    #[arg(long, value_name = "NAME")]
    pub currency_column: Option<String>,
    /// The currency of rows that give none, like EUR
    #[arg(long, value_name = "CODE", value_parser = currency)]
    pub currency: Option<&'static str>,
    /// The column or field of the seller
    #[arg(long, value_name = "NAME")]
    pub seller_column: Option<String>,
    /// The seller of every offer, for a file that is one shop's
    #[arg(long, value_name = "NAME", value_parser = row::seller, conflicts_with = "seller_column")]
    pub seller: Option<String>,
    /// The column or field that says whether an offer is in stock
    #[arg(long, value_name = "NAME")]
    pub availability_column: Option<String>,
    /// The same, for one whose numbers count the items in stock
    #[arg(long, value_name = "NAME", conflicts_with = "availability_column")]
    pub stock_column: Option<String>,
    /// A value of that column that means available, like "2-3 days" or "". May be repeated
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub available: Vec<String>,
    /// A value of that column that means sold out. May be repeated
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub sold_out: Vec<String>,
    /// The column or field of the shipping cost
    #[arg(long, value_name = "NAME")]
    pub shipping_column: Option<String>,
    /// The country whose rates count, like FI, if a feed ships to several
    #[arg(long, value_name = "CODE", value_parser = country)]
    pub shipping_country: Option<String>,
    /// The column or field of the product's name
    #[arg(long, value_name = "NAME")]
    pub name_column: Option<String>,
    /// The column or field of the offer's web address
    #[arg(long, value_name = "NAME")]
    pub link_column: Option<String>,
    /// A column or field to leave unread, whatever its heading. May be repeated
    #[arg(long, value_name = "NAME")]
    pub ignore_column: Vec<String>,
    /// The sheet of a workbook, if several have prices
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The file's decimal mark, point or comma, for prices like 1,234 that could be read both ways
    #[arg(long, value_name = "MARK", value_parser = mark)]
    pub decimal: Option<Mark>,
    /// Take ids as they are written, even those that look damaged or like a total, such as 12.0
    #[arg(long)]
    pub exact_ids: bool,
    /// If it is not Unicode: windows-1250 from a Polish Excel, windows-1252 from a Finnish one
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

impl Layout {
    /// Each option that names a column which some records may lack, with that name.
    pub fn named_offer_columns(&self) -> impl Iterator<Item = (&'static str, &String)> {
        [
            ("--seller-column", self.seller_column.as_slice()),
            ("--availability-column", self.availability_column.as_slice()),
            ("--stock-column", self.stock_column.as_slice()),
            ("--shipping-column", self.shipping_column.as_slice()),
            ("--name-column", self.name_column.as_slice()),
            ("--link-column", self.link_column.as_slice()),
            ("--ignore-column", self.ignore_column.as_slice()),
        ]
        .into_iter()
        .flat_map(|(option, names)| names.iter().map(move |name| (option, name)))
    }
}

fn country(text: &str) -> Result<String, &'static str> {
    let code = text.trim().to_ascii_uppercase();
    let is_code = code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_uppercase());
    if is_code { Ok(code) } else { Err("give a country's code of two letters, like FI") }
}

fn currency(text: &str) -> Result<&'static str, &'static str> {
    if money::is_minor_code(text.trim()) {
        return Err("prices must be in whole units of a currency, like GBP, and not in pence or cents");
    }
    Denomination::parse(text.trim()).and_then(Denomination::code).ok_or("give a currency's ISO code, like EUR")
}

fn mark(name: &str) -> Result<Mark, &'static str> {
    match name {
        "point" | "." => Ok(Mark::Point),
        "comma" | "," => Ok(Mark::Comma),
        _ => Err("give point or comma"),
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("give a name like windows-1250 or iso-8859-2")
}

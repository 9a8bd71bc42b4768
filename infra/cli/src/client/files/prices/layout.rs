//! The options that say how to read a price file.

use clap::Args;
use encoding_rs::Encoding;
use watchpost_domain::amount::{Denomination, Mark};

use super::units;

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
    /// The decimal mark of a CSV file, point or comma, for prices like 1,234 that could be read both ways
    #[arg(long, value_name = "MARK", value_parser = mark)]
    pub decimal: Option<Mark>,
    /// Take ids as they are written, even those that look damaged or like a total, such as 12.0
    #[arg(long)]
    pub exact_ids: bool,
    /// If it is not Unicode: windows-1250 from a Polish Excel, windows-1252 from a Finnish one
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

fn currency(text: &str) -> Result<&'static str, &'static str> {
    if units::is_minor_code(text.trim()) {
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

//! Product ids after a spreadsheet has had them, and may have damaged them.

use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::heading::is_among;
use crate::client::files::id_lists::{is_digits, is_rounded};

/// What databases and data frames write for no value.
const NOTHING: [&str; 5] = ["NULL", "NaN", "nan", "N/A", "\\N"];

pub fn is_nothing(cell: &str) -> bool {
    NOTHING.contains(&cell)
}

/// Refuses an id that no longer is what the product's id was, since no watchlist would ever match it.
pub fn check(id: &str, is_gtin: bool) -> Result<(), Invalid> {
    let as_text = "format the column as text and fill it again";
    let is_numeric = id.starts_with(|c: char| c.is_ascii_digit());
    let (cause, remedy) = if is_rounded(id) {
        ("an id that a spreadsheet rounded", as_text)
    } else if is_numeric && is_formatted_number(id) {
        ("an id that was formatted as a number", as_text)
    } else if is_gtin && is_digits(id) && (9..=11).contains(&id.len()) {
        ("an EAN that lost its leading zeros", as_text)
    } else if is_placeholder(id) {
        ("a formula, an error or a missing value", "fill in the product's id")
    } else {
        return Ok(());
    };
    Err(Invalid::request(format!("{} looks like {cause}; {remedy}, or give --exact-ids", quoted(id))))
}

/// Like `123.0` or `5,901,234,123,457`.
fn is_formatted_number(id: &str) -> bool {
    let groups = || id.split([',', '\u{a0}', '\u{202f}']);
    let is_in_thousands =
        groups().nth(1).is_some() && groups().all(is_digits) && groups().skip(1).all(|group| group.len() == 3);
    is_in_thousands || matches!(id.split_once(['.', ',']), Some((whole, "0" | "00")) if is_digits(whole))
}

/// Like `#N/A`, `#REF!`, `#####` or `=A2`. `#1001` may well be an id.
fn is_placeholder(id: &str) -> bool {
    let is_error = |name: &str| name.ends_with(['!', '?', '#']) || is_among(name, "N/A N/D NV");
    is_nothing(id) || id.starts_with('=') || id.strip_prefix('#').is_some_and(is_error)
}

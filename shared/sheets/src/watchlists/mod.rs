//! A spreadsheet of price watchlists, one to a row. No row or column is passed over in silence.

mod cells;
mod headings;
mod row;

use watchpost_domain::Invalid;
use watchpost_service::prices::NewWatchlist;

pub use self::cells::{agreed_currency, as_json, condition, language, percent, target_price};
use self::headings::{Field, Headings};
pub use crate::money::currency;
use crate::place::of_sheet;

pub struct Import {
    pub entries: Vec<Entry>,
    /// The columns and sheets that gave nothing, like `column D ("Shop")`.
    pub unused: Vec<String>,
}

pub struct Entry {
    /// Like `7`, or `7 of Sheet2`.
    pub row: String,
    /// As the row has it.
    pub product: String,
    pub watchlist: Result<NewWatchlist, Invalid>,
}

/// Fails only for a fault of the whole file.
pub fn read(bytes: &[u8]) -> Result<Import, Invalid> {
    let sheets = crate::read(bytes).map_err(|error| Invalid::request(format!("the file cannot be read: {error}")))?;
    let mut import = Import { entries: Vec::new(), unused: Vec::new() };
    let mut has_headings = false;
    for sheet in &sheets {
        let of_sheet = of_sheet(sheet, &sheets);
        let Some((headings, rows)) = Headings::find(&sheet.rows, &of_sheet)? else {
            import.unused.extend(sheet.name.as_ref().map(|name| format!("the sheet {name}")));
            continue;
        };
        has_headings = true;
        import.unused.extend(headings.unused(rows).map(|column| format!("column {column}{of_sheet}")));
        // Joined files and printed pages repeat their headings.
        for row in rows.iter().filter(|row| row.cells != headings.row.cells) {
            import.entries.push(Entry {
                row: format!("{}{of_sheet}", row.number),
                product: headings.cell(row, Field::Product).to_owned(),
                watchlist: row::read(&headings, row),
            });
        }
    }
    if !has_headings {
        return Err(Invalid::request(
            "the file has no row of headings; it needs Product, and one of Target price, Percent or Condition",
        ));
    }
    if import.entries.is_empty() {
        return Err(Invalid::request("the file has headings, but no row below them"));
    }
    Ok(import)
}

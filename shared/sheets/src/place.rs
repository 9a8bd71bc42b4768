//! What a spreadsheet program calls a place in a file, for messages.

use crate::Sheet;

/// Like `A` or `AB`.
pub fn column_letters(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

/// What follows a row's number or a column's letters, like ` of Sheet2`. A file's only sheet needs no name.
pub fn of_sheet(sheet: &Sheet, all: &[Sheet]) -> String {
    sheet.name.as_ref().filter(|_| all.len() > 1).map(|name| format!(" of {name}")).unwrap_or_default()
}

//! A spreadsheet's rows as entries. No row below the headings is passed over in silence.

use watchpost_service::{Error, Result};
use watchpost_sheets::Row;
use watchpost_sheets::place::{column_letters, of_sheet};

use super::columns::{Columns, Unclear, is_a_parcel};
use super::entries::{Entry, Kind};
use crate::fields::SPREADSHEET;

pub struct Import {
    pub entries: Vec<Entry>,
    /// How many of a workbook's sheets hold no ids.
    pub unused_sheets: usize,
}

fn refuse(reason: impl ToString) -> Error {
    Error::invalid_field(SPREADSHEET, reason.to_string())
}

pub fn read(bytes: &[u8]) -> Result<Import> {
    let sheets = watchpost_sheets::read(bytes).map_err(|error| refuse(format!("the file cannot be read: {error}")))?;
    let mut import = Import { entries: Vec::new(), unused_sheets: 0 };
    for sheet in &sheets {
        let columns = Columns::find(&sheet.rows);
        let sheet = of_sheet(sheet, &sheets);
        match columns {
            Ok(columns) => import.entries.extend(columns.rows.iter().map(|row| entry(&columns, row, &sheet))),
            Err(Unclear::NoIds) => import.unused_sheets += 1,
            Err(Unclear::TwoParcelColumns(first, second)) => {
                let columns = format!("columns {} and {}{sheet}", column_letters(first), column_letters(second));
                return Err(refuse(format!("{columns} both hold parcel ids; put those to watch in one column")));
            }
        }
    }
    if import.entries.is_empty() {
        return Err(refuse(
            "the file has no column of whole parcel ids, like 146510_8.0502.1/3, or of municipality codes under a \
             heading such as TERYT",
        ));
    }
    Ok(import)
}

fn entry(columns: &Columns, row: &Row, sheet: &str) -> Entry {
    let origin = format!("Row {}{sheet}", row.number);
    let Some(column) = columns.ids.iter().find(|column| !row.cell(column.index).is_empty()) else {
        let fault =
            format!("it has no id in column {}; fill that in, or delete the row", column_letters(columns.ids[0].index));
        let first = row.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
        return Entry { fault: Some(fault), ..Entry::new(origin, Kind::Parcel, first, None) };
    };
    let value = row.cell(column.index);
    let label = columns.label.map(|label| row.cell(label).split_whitespace().collect::<Vec<_>>().join(" "));
    let mut entry = Entry::new(origin, column.kind_of(value), value, label.filter(|label| !label.is_empty()));
    // Two stray quotation marks in a CSV file make one cell of all the rows between them.
    let mut later_lines = row.cells.iter().flat_map(|cell| cell.lines().skip(1));
    if later_lines.any(|line| line.split([';', ',', '\t']).any(is_a_parcel)) {
        entry.fault = Some("a cell runs on over further parcels; give each a row, and look for a stray \"".to_owned());
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARCEL: &str = "146510_8.0502.1/3";

    /// Each entry as `origin kind value label`, with `@` for [`PARCEL`] both ways.
    fn entries(csv: &str) -> Vec<String> {
        let describe = |Entry { origin, kind, value, label, fault }| {
            let label = fault.map(|_| "FAULT".to_owned()).or(label).unwrap_or_default();
            format!("{origin} {kind:?} {} {label}", value.replace(PARCEL, "@")).trim().to_owned()
        };
        read(csv.replace('@', PARCEL).as_bytes()).unwrap().entries.into_iter().map(describe).collect()
    }

    #[test]
    fn headings_are_english_polish_unknown_or_missing() {
        for headings in ["label,parcel_id", "Nazwa,Identyfikator działki", "Opis działki,ID_DZIALKI", "Co,Gdzie"] {
            assert_eq!(entries(&format!("{headings}\nŁąka,@")), ["Row 2 Parcel @ Łąka"], "{headings}");
        }
        assert_eq!(entries("1;@;250000;Działka"), ["Row 1 Parcel @ Działka"]);
        assert_eq!(entries("Działki\n\nNazwa;Działka\nŁąka;@"), ["Row 4 Parcel @ Łąka"]);
    }

    #[test]
    fn a_bad_first_row_is_not_taken_for_headings() {
        assert_eq!(entries("1/3;Działka\n@;Las"), ["Row 1 Parcel 1/3 Działka", "Row 2 Parcel @ Las"]);
        assert_eq!(entries("dz. 12/3\n@"), ["Row 1 Parcel dz. 12/3", "Row 2 Parcel @"]);
        assert_eq!(entries("146501_1\nGmina"), ["Row 1 Municipality 146501_1", "Row 2 Parcel Gmina"]);
        assert_eq!(entries("Działka;Nazwa\nbrak;Las\n@"), ["Row 2 Parcel brak Las", "Row 3 Parcel @"]);
    }

    #[test]
    fn a_registers_export_gives_its_whole_ids() {
        let csv = "Lp.;Nr działki;Gmina;TERYT;Nazwa gminy;Identyfikator;Uwagi\n1;1/3;Warszawa;1465108;Warszawa;@;Las";
        assert_eq!(entries(csv), ["Row 2 Parcel @ Las"]);
    }

    #[test]
    fn municipalities_and_keys_are_told_from_other_numbers() {
        assert_eq!(entries("Gmina;Kod TERYT;Cena\nBiłgoraj;602011;250000"), ["Row 2 Municipality 602011 Biłgoraj"]);
        assert_eq!(entries("@\n146501_1"), ["Row 1 Parcel @", "Row 2 Municipality 146501_1"]);
        assert_eq!(entries("key,label\nsku-1,Hat"), ["Row 2 Key sku-1 Hat"]);
        assert!(read(b"Name,Price\nHat,146501").is_err());
    }

    #[test]
    fn no_parcel_is_left_out_in_silence() {
        assert_eq!(entries("@;Las\n;Łąka"), ["Row 1 Parcel @ Las", "Row 2 Parcel Łąka FAULT"]);
        assert_eq!(entries("@;\"Las\n@;Pole\"\n"), ["Row 1 Parcel @ FAULT"]);
        let two = read(format!("{PARCEL};{PARCEL}1").as_bytes()).err().unwrap();
        assert!(two.to_string().contains("columns A and B both hold"), "{two}");
    }
}

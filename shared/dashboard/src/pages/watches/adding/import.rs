//! A spreadsheet's rows as entries. No row below the headings is passed over in silence.

use watchpost_service::offering::Offering;
use watchpost_service::{Error, Result};
use watchpost_sheets::place::column_letters;
use watchpost_sheets::{Error as FileError, Row};

use super::columns::{Columns, Unclear, is_a_parcel};
use super::entries::{Entry, Fault, Kind, Origin};
use crate::fields::SPREADSHEET;
use crate::visit::Visit;
use crate::words::translated;

pub struct Import {
    pub entries: Vec<Entry>,
    /// How many of a workbook's sheets hold no ids.
    pub unused_sheets: usize,
}

/// Why a file gives nothing. It is read on another thread, where it cannot be worded.
#[derive(Debug)]
enum Unusable {
    File(FileError),
    TwoParcelColumns { columns: [usize; 2], sheet: Option<String> },
    NoIds,
}

impl Unusable {
    fn wording(self, offering: Offering) -> String {
        match self {
            Self::File(error) => translated(&format!("the file cannot be read: {error}")),
            Self::TwoParcelColumns { columns, sheet } => {
                let [first, second] = columns.map(column_letters);
                match sheet {
                    Some(sheet) => t!("watch-import-two-sheet-columns", first = first, second = second, sheet = sheet),
                    None => t!("watch-import-two-columns", first = first, second = second),
                }
            }
            Self::NoIds if offering.land => t!("watch-import-no-land"),
            Self::NoIds => t!("watch-import-no-keys"),
        }
    }
}

/// `None` if no file was chosen.
pub async fn of_form(visit: &Visit) -> Result<Option<Import>> {
    let offering = visit.offering;
    let import = visit.form.read_spreadsheet(move |bytes| Ok(read(bytes, offering))).await?;
    import.transpose().map_err(|why| Error::invalid_field(SPREADSHEET, why.wording(offering)))
}

fn read(bytes: &[u8], offering: Offering) -> Result<Import, Unusable> {
    let sheets = watchpost_sheets::read(bytes).map_err(Unusable::File)?;
    let mut import = Import { entries: Vec::new(), unused_sheets: 0 };
    for sheet in &sheets {
        let columns = Columns::find(&sheet.rows, offering);
        let sheet = sheet.name.clone().filter(|_| sheets.len() > 1);
        match columns {
            Ok(columns) => {
                import.entries.extend(columns.rows.iter().map(|row| entry(&columns, row, sheet.clone(), offering)));
            }
            Err(Unclear::NoIds) => import.unused_sheets += 1,
            Err(Unclear::TwoParcelColumns(first, second)) => {
                return Err(Unusable::TwoParcelColumns { columns: [first, second], sheet });
            }
        }
    }
    if import.entries.is_empty() { Err(Unusable::NoIds) } else { Ok(import) }
}

fn entry(columns: &Columns, row: &Row, sheet: Option<String>, offering: Offering) -> Entry {
    let origin = Origin::Row { number: row.number, sheet };
    let Some(column) = columns.ids.iter().find(|column| !row.cell(column.index).is_empty()) else {
        let fault = Fault::NoId { column: columns.ids[0].index };
        let first = row.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
        return Entry { fault: Some(fault), ..Entry::new(origin, Kind::Parcel, first, None) };
    };
    let value = row.cell(column.index);
    let label = columns.label.map(|label| row.cell(label).split_whitespace().collect::<Vec<_>>().join(" "));
    let mut entry = Entry::new(origin, column.kind_of(value), value, label.filter(|label| !label.is_empty()));
    // Two stray quotation marks in a CSV file make one cell of all the rows between them.
    let mut later_lines = row.cells.iter().flat_map(|cell| cell.lines().skip(1));
    if offering.land && later_lines.any(|line| line.split([';', ',', '\t']).any(is_a_parcel)) {
        entry.fault = Some(Fault::CellRunsOn);
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARCEL: &str = "146510_8.0502.1/3";
    const ALL: Offering = Offering { feed: true, land: true, areas: true, keys: true, prices: false };

    /// Each entry as `origin kind value label`, with `@` for [`PARCEL`] both ways.
    fn entries(csv: &str) -> Vec<String> {
        let describe = |Entry { origin, kind, value, label, fault }| {
            let label = fault.map(|_| "FAULT".to_owned()).or(label).unwrap_or_default();
            let origin = origin.wording(kind);
            format!("{origin} {kind:?} {} {label}", value.replace(PARCEL, "@")).trim().to_owned()
        };
        read(csv.replace('@', PARCEL).as_bytes(), ALL).unwrap().entries.into_iter().map(describe).collect()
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
        assert!(read(b"Name,Price\nHat,146501", ALL).is_err());
    }

    #[test]
    fn where_there_is_no_land_nothing_is_taken_for_it() {
        let keys = Offering { land: false, areas: false, ..ALL };
        let import = read(format!("Avain;TERYT;Nimi\nMSKU1;146501;{PARCEL}").as_bytes(), keys).unwrap();
        let [Entry { kind: Kind::Key, value, .. }] = &import.entries[..] else { panic!("not one key") };
        assert_eq!(value, "MSKU1");
        let advice = read(b"146501\n146502", keys).err().unwrap().wording(keys);
        assert!(advice.contains("no column of keys"), "{advice}");
    }

    #[test]
    fn no_parcel_is_left_out_in_silence() {
        assert_eq!(entries("@;Las\n;Łąka"), ["Row 1 Parcel @ Las", "Row 2 Parcel Łąka FAULT"]);
        assert_eq!(entries("@;\"Las\n@;Pole\"\n"), ["Row 1 Parcel @ FAULT"]);
        let two = read(format!("{PARCEL};{PARCEL}1").as_bytes(), ALL).err().unwrap().wording(ALL);
        assert!(two.contains("columns A and B both hold"), "{two}");
    }
}

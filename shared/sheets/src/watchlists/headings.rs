//! Which column holds what, by its English, Finnish or Polish heading.

use std::collections::BTreeMap;

use watchpost_domain::Invalid;
use watchpost_domain::amount::{Amount, Denomination};
use watchpost_domain::text::{email, quoted};

use super::cells::is_among;
use crate::place::column_letters;
use crate::{Number, Row};

/// A title or notes may stand above the headings.
const MAX_ROWS_ABOVE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Product,
    Condition,
    Target,
    Percent,
    Currency,
    Label,
    Email,
    Channel,
    Language,
}

/// It may be the target, or what the product costs now.
const ANY_PRICE: &str = "price, hinta, cena";

/// Of a field's lines, a later one counts only if no column has a heading of an earlier one.
const HEADINGS: &[(Field, &str)] = &[
    (
        Field::Product,
        "canonical product id, product id, productid, product code, product number, item id, item code, tuotekoodi, \
         tuotetunnus, tuotenumero, tuotenro, tuote id, tuotteen id, tuotteen tunnus, id produktu, kod produktu, \
         identyfikator produktu, numer produktu, nr produktu, kod towaru",
    ),
    (Field::Product, "sku, ean, gtin, ean code, ean koodi, kod ean, indeks"),
    (Field::Product, "product, item, tuote, produkt, towar"),
    (Field::Product, "id, code, koodi, tunnus, kod"),
    (Field::Condition, "condition, rule, alert, alert type, ehto, saanto, halytys, warunek, regula, typ alertu"),
    (
        Field::Target,
        "target price, targetprice, target, alert price, max price, price limit, threshold, below, tavoitehinta, \
         tavoite, halytyshinta, halytysraja, hintaraja, rajahinta, cena docelowa, cena oczekiwana, \
         cena maksymalna, prog cenowy, prog",
    ),
    (Field::Target, ANY_PRICE),
    (
        Field::Percent,
        "percent, percentage, percent drop, percent price drop, percent discount, prosentti, prosenttia, percent lasku, \
         percent hinnanlasku, percent pudotus, percent alennus, laskuprosentti, alennusprosentti, procent, \
         procent spadku, percent spadek, percent spadek ceny, percent obnizka, percent rabat",
    ),
    (Field::Currency, "currency, currency code, valuutta, waluta"),
    (Field::Label, "label, otsikko, nimilappu, etykieta"),
    (Field::Label, "name, product name, nimi, tuotteen nimi, tuotenimi, nazwa, nazwa produktu"),
    (
        Field::Email,
        "email, e mail, mail, email address, e mail address, sahkoposti, sahkopostiosoite, s posti, sposti, \
         adres email, adres e mail, customer email, customer e mail, asiakkaan sahkoposti, email klienta, e mail klienta",
    ),
    (Field::Channel, "channel, kanava, kanal"),
    (Field::Language, "language, lang, kieli, jezyk"),
];

#[derive(Clone, Copy)]
struct Column {
    index: usize,
    /// Its line in [`HEADINGS`].
    rank: usize,
    /// As in `Target price (€)`.
    currency: Option<Denomination>,
}

impl Column {
    fn read(index: usize, heading: &str) -> Option<(Field, Self)> {
        let heading = heading.replace('%', " percent ");
        let parts = heading.split(|c: char| c.is_whitespace() || "()[],_/:".contains(c));
        let currency = parts.clone().find_map(Denomination::in_prose);
        let name = parts.filter(|part| Denomination::in_prose(part).is_none()).collect::<Vec<_>>().join(" ");
        let rank = HEADINGS.iter().position(|(_, names)| is_among(&name, names))?;
        Some((HEADINGS[rank].0, Self { index, rank, currency }))
    }
}

pub struct Headings<'a> {
    pub row: &'a Row,
    columns: BTreeMap<Field, Column>,
}

impl<'a> Headings<'a> {
    /// With the rows below them.
    pub fn find(rows: &'a [Row], of_sheet: &str) -> Result<Option<(Self, &'a [Row])>, Invalid> {
        for (position, row) in rows.iter().enumerate().take(MAX_ROWS_ABOVE + 1) {
            let known: Vec<_> =
                row.cells.iter().enumerate().filter_map(|(index, cell)| Column::read(index, cell)).collect();
            let has = |wanted| known.iter().any(|(field, _)| *field == wanted);
            if has(Field::Product) && [Field::Target, Field::Percent, Field::Condition].into_iter().any(has) {
                let (headings, below) = (Self::choose(row, known, of_sheet)?, &rows[position + 1..]);
                headings.check_unread(below, of_sheet)?;
                return Ok(Some((headings, below)));
            }
        }
        Ok(None)
    }

    fn choose(row: &'a Row, mut known: Vec<(Field, Column)>, of_sheet: &str) -> Result<Self, Invalid> {
        known.sort_by_key(|(_, column)| column.rank);
        let mut headings = Self { row, columns: BTreeMap::new() };
        for (field, column) in known {
            let chosen = *headings.columns.entry(field).or_insert(column);
            if chosen.rank == column.rank && chosen.index != column.index {
                let [first, second] = [chosen.index, column.index].map(|index| headings.describe(index));
                return Err(Invalid::request(format!(
                    "columns {first} and {second}{of_sheet} mean the same here; delete or rename one of them"
                )));
            }
        }
        Ok(headings)
    }

    /// A column under a heading that we do not know must not leave the rows meaning something else.
    fn check_unread(&self, rows: &[Row], of_sheet: &str) -> Result<(), Invalid> {
        let target_is_a_guess = self.columns.get(&Field::Target).is_some_and(|it| HEADINGS[it.rank].1 == ANY_PRICE);
        for index in self.unread(rows).filter(|index| Column::read(*index, self.row.cell(*index)).is_none()) {
            let cells = || rows.iter().map(|row| row.cell(index)).filter(|cell| !cell.is_empty());
            let reason = if !self.columns.contains_key(&Field::Email) && cells().any(|cell| email("", cell).is_ok()) {
                "holds e-mail addresses; head it E-mail to have the alerts mailed, or delete it"
            } else if target_is_a_guess && cells().all(|cell| Amount::parse(cell).is_ok()) {
                "holds numbers too; head the column of the targets Target price"
            } else {
                continue;
            };
            return Err(Invalid::request(format!("column {}{of_sheet} {reason}", self.describe(index))));
        }
        Ok(())
    }

    /// Empty if the sheet has no such column.
    pub fn cell<'r>(&self, row: &'r Row, field: Field) -> &'r str {
        self.columns.get(&field).map_or("", |column| row.cell(column.index))
    }

    pub fn number<'r>(&self, row: &'r Row, field: Field) -> Option<&'r Number> {
        row.number_at(self.columns.get(&field)?.index)
    }

    /// The heading as the file has it.
    pub fn name(&self, field: Field) -> &str {
        self.cell(self.row, field)
    }

    pub fn target_currency(&self) -> Option<Denomination> {
        self.columns.get(&Field::Target)?.currency
    }

    pub fn unused(&self, rows: &[Row]) -> impl Iterator<Item = String> {
        self.unread(rows).map(|index| self.describe(index))
    }

    /// The columns that hold something and are not read.
    fn unread(&self, rows: &[Row]) -> impl Iterator<Item = usize> {
        (0..self.row.cells.len())
            .filter(|index| self.columns.values().all(|column| column.index != *index))
            .filter(|index| rows.iter().any(|row| !row.cell(*index).is_empty()))
    }

    fn describe(&self, index: usize) -> String {
        format!("{} ({})", column_letters(index), quoted(self.row.cell(index)))
    }
}

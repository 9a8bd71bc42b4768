//! Which column holds what, by its English, Finnish or Polish heading.

use std::collections::BTreeMap;

use watchpost_domain::Invalid;
use watchpost_domain::amount::Denomination;
use watchpost_domain::text::quoted;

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
         tavoite, halytyshinta, hintaraja, rajahinta, cena docelowa, cena oczekiwana, cena maksymalna, prog cenowy, prog",
    ),
    (Field::Target, "price, hinta, cena"),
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
         adres email, adres e mail",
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
                return Ok(Some((Self::choose(row, known, of_sheet)?, &rows[position + 1..])));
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

    /// The columns that hold something and are not read.
    pub fn unused(&self, rows: &[Row]) -> impl Iterator<Item = String> {
        (0..self.row.cells.len())
            .filter(|index| self.columns.values().all(|column| column.index != *index))
            .filter(|index| rows.iter().any(|row| !row.cell(*index).is_empty()))
            .map(|index| self.describe(index))
    }

    fn describe(&self, index: usize) -> String {
        format!("{} ({})", column_letters(index), quoted(self.row.cell(index)))
    }
}

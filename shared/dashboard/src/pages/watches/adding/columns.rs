//! Which columns of a sheet hold ids and labels. What the cells hold counts for more than what the headings say.

use watchpost_domain::matching::{Parcel, words};
use watchpost_service::offering::Offering;
use watchpost_sheets::Row;

use super::entries::Kind;
use crate::pages::watches::has_keys;

/// A title or notes may stand above the headings.
const MAX_ROWS_ABOVE: usize = 10;

const PARCEL_WORDS: &str = "parcel parcels parcelid plot plots dzialka dzialki dzialek iddzialki palsta kiinteisto kiinteistot kiinteistotunnus";
const GMINA_WORDS: &str = "teryt terc gmina gminy gmin municipality municipalities commune jpt kunta kunnat kuntakoodi";
const KEY_WORDS: &str = "key keys klucz klucze avain avaimet";
const ID_WORDS: &str =
    "id ids identifier identyfikator identyfikatory code codes kod kody number numer nr no tunnus koodi";
const FILLER_WORDS: &str = "of the full cadastral pelny ewidencyjny ewidencyjna ewidencyjnej egib je";
/// The likeliest first.
const LABEL_WORDS: [&str; 3] = [
    "label labels etykieta etykiety nimike nimikkeet",
    "name nazwa title tytul nimi",
    "description opis note notes notatka uwagi comment komentarz kuvaus",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Of(Kind),
    /// Like "ID", which does not say of what.
    Id,
    /// With its rank in [`LABEL_WORDS`].
    Label(usize),
    Other,
}

impl Heading {
    fn read(cell: &str) -> Self {
        let words = words(cell);
        let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
        let has = |list| words.iter().any(|word| is_in(list, word));
        let is_only = |list| {
            has(list) && words.iter().all(|word| [list, ID_WORDS, FILLER_WORDS].iter().any(|list| is_in(list, word)))
        };
        let kinds = [(PARCEL_WORDS, Kind::Parcel), (GMINA_WORDS, Kind::Municipality), (KEY_WORDS, Kind::Key)];
        match kinds.into_iter().find(|(list, _)| is_only(list)) {
            Some((_, kind)) => Self::Of(kind),
            None if is_only(ID_WORDS) => Self::Id,
            // A municipality's name is a label only if there is no other.
            None => match LABEL_WORDS.iter().position(|list| has(list)) {
                Some(rank) if has(GMINA_WORDS) || has("obreb obrebu") => Self::Label(rank + LABEL_WORDS.len()),
                Some(rank) => Self::Label(rank),
                None => Self::Other,
            },
        }
    }
}

/// Also one that has lost its leading zero, so that it is refused as a code.
fn looks_like_a_code(cell: &str) -> bool {
    let digits = cell.replacen('_', "", 1);
    (5..=7).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_a_parcel(cell: &str) -> bool {
    Parcel::parse(cell).is_ok()
}

/// A column of ids.
#[derive(Clone, Copy)]
pub struct IdColumn {
    pub index: usize,
    /// `None` if no heading says, and each cell must.
    kind: Option<Kind>,
}

impl IdColumn {
    pub fn kind_of(self, cell: &str) -> Kind {
        self.kind.unwrap_or(if looks_like_a_code(cell) { Kind::Municipality } else { Kind::Parcel })
    }
}

pub struct Columns<'a> {
    /// A row's id is in the first of these that it fills.
    pub ids: Vec<IdColumn>,
    pub label: Option<usize>,
    /// Those below the headings.
    pub rows: &'a [Row],
}

/// Why a sheet cannot be read.
pub enum Unclear {
    NoIds,
    /// Reading only one of these columns would leave the other's parcels unwatched.
    TwoParcelColumns(usize, usize),
}

/// The row of headings, with its position. In doubt a row is data, since bad data is reported and headings are not.
fn find_headings(rows: &[Row]) -> Option<(usize, Vec<Heading>)> {
    let is_a_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let has_an_id = |row: &Row| row.cells.iter().any(|cell| is_a_parcel(cell) || looks_like_a_code(cell));
    let mut best = None;
    let mut most_known = 0;
    for (position, row) in rows.iter().take(MAX_ROWS_ABOVE).take_while(|row| !has_an_id(row)).enumerate() {
        let headings: Vec<_> = row.cells.iter().map(|cell| Heading::read(cell)).collect();
        let known = headings.iter().filter(|heading| **heading != Heading::Other).count();
        let names_ids = headings.iter().any(|heading| matches!(heading, Heading::Of(_) | Heading::Id));
        if names_ids && known > most_known && !row.cells.iter().any(|cell| is_a_number(cell)) {
            most_known = known;
            best = Some((position, headings));
        } else if position == 0 && !row.cells.iter().flat_map(|cell| cell.split([' ', '.'])).any(is_a_number) {
            // Headings that we do not know.
            best = Some((position, headings));
        }
    }
    best
}

struct Table<'a> {
    /// Empty if it has none.
    headings: Vec<Heading>,
    rows: &'a [Row],
    width: usize,
}

impl<'a> Table<'a> {
    fn of(rows: &'a [Row]) -> Self {
        let (headings, rows) = match find_headings(rows) {
            Some((position, headings)) => (headings, &rows[position + 1..]),
            None => (Vec::new(), rows),
        };
        Self { headings, rows, width: rows.iter().map(|row| row.cells.len()).max().unwrap_or(0) }
    }

    fn heading(&self, column: usize) -> Heading {
        self.headings.get(column).copied().unwrap_or(Heading::Other)
    }

    fn count(&self, column: usize, test: impl Fn(&str) -> bool) -> usize {
        self.rows.iter().filter_map(|row| row.cells.get(column)).filter(|cell| test(cell)).count()
    }

    fn headed(&self, heading: Heading) -> impl Iterator<Item = usize> {
        (0..self.headings.len()).filter(move |column| self.headings[*column] == heading)
    }

    fn parcels(&self) -> Result<Option<IdColumn>, Unclear> {
        let is_headed = |column: &usize| self.heading(*column) == Heading::Of(Kind::Parcel);
        let mut columns: Vec<_> = (0..self.width).filter(|column| self.count(*column, is_a_parcel) > 0).collect();
        if columns.iter().any(is_headed) {
            columns.retain(is_headed);
        }
        let same =
            |a: usize, b: usize| self.rows.iter().all(|row| row.cell(b).is_empty() || row.cell(a) == row.cell(b));
        if let [first, others @ ..] = &columns[..]
            && let Some(other) = others.iter().find(|other| !same(*first, **other))
        {
            return Err(Unclear::TwoParcelColumns(*first, *other));
        }
        let index = columns.first().copied().or_else(|| self.headed(Heading::Of(Kind::Parcel)).next());
        Ok(index.map(|index| IdColumn { index, kind: is_headed(&index).then_some(Kind::Parcel) }))
    }

    /// A column headed "Gmina" may as well hold names.
    fn municipalities(&self) -> Option<IdColumn> {
        let mut headed = self.headed(Heading::Of(Kind::Municipality));
        let index = headed.find(|column| self.count(*column, looks_like_a_code) > 0)?;
        Some(IdColumn { index, kind: Some(Kind::Municipality) })
    }

    /// Prices and areas look like codes too, so a heading must not say otherwise.
    fn bare_codes(&self) -> Option<IdColumn> {
        let may_be_ids = |column: &usize| self.headings.is_empty() || self.heading(*column) == Heading::Id;
        let index = (0..self.width).filter(may_be_ids).find(|column| self.count(*column, looks_like_a_code) > 0)?;
        Some(IdColumn { index, kind: None })
    }

    fn label(&self, ids: &[IdColumn]) -> Option<usize> {
        let free = (0..self.width).filter(|column| ids.iter().all(|id| id.index != *column));
        let named = free.clone().filter(|column| matches!(self.heading(*column), Heading::Label(_)));
        let has_words = |column: &usize| self.count(*column, |cell| cell.chars().any(char::is_alphabetic)) > 0;
        let mut worded = free.filter(has_words);
        let best = named.min_by_key(|column| self.heading(*column));
        best.or_else(|| worded.clone().find(|column| self.heading(*column) == Heading::Other)).or_else(|| worded.next())
    }
}

impl<'a> Columns<'a> {
    /// Looks only for the kinds of item that are on offer.
    pub fn find(rows: &'a [Row], offering: Offering) -> Result<Self, Unclear> {
        let table = Table::of(rows);
        let land = if offering.land { [table.parcels()?, table.municipalities()] } else { [None, None] };
        let keys = table.headed(Heading::Of(Kind::Key)).next().filter(|_| has_keys(offering));
        let keys = keys.map(|index| IdColumn { index, kind: Some(Kind::Key) });
        let mut ids: Vec<_> = land.into_iter().chain([keys]).flatten().collect();
        if ids.is_empty() {
            ids.push(table.bare_codes().filter(|_| offering.land).ok_or(Unclear::NoIds)?);
        }
        Ok(Self { label: table.label(&ids), ids, rows: table.rows })
    }
}

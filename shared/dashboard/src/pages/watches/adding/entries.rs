//! What was typed, drawn or imported, on its way to becoming items.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use serde_json::value::RawValue;
use watchpost_domain::json::check_nesting;
use watchpost_domain::limits::{MAX_NAME_CHARACTERS, MAX_WATCH_ITEMS};
use watchpost_domain::matching::{Gmina, Parcel};
use watchpost_domain::text;
use watchpost_service::watches::{ItemInput, ItemView};
use watchpost_service::{Error, Result};
use watchpost_sheets::MAX_ROWS;
use watchpost_sheets::place::column_letters;

use crate::fields::Fields;
use crate::words::translated;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Parcel,
    Municipality,
    Key,
    Area,
}

impl Kind {
    /// The same for every way to write one id.
    fn identity(self, value: &str) -> Option<(Self, String)> {
        let canonical = match self {
            Self::Parcel => Parcel::parse(value).ok()?.as_str().to_owned(),
            Self::Municipality => Gmina::parse(value).ok()?.to_string(),
            Self::Key => value.to_owned(),
            Self::Area => return None,
        };
        Some((self, canonical))
    }
}

/// Where the visitor finds an entry.
pub enum Origin {
    /// The form's field for its kind.
    Field,
    /// A file's only sheet needs no name.
    Row { number: usize, sheet: Option<String> },
}

impl Origin {
    pub fn wording(&self, kind: Kind) -> String {
        match (self, kind) {
            // A spreadsheet program does not group the digits of a row's number.
            (Self::Row { number, sheet: None }, _) => t!("watch-origin-row", row = number.to_string()),
            (Self::Row { number, sheet: Some(sheet) }, _) => {
                t!("watch-origin-sheet-row", row = number.to_string(), sheet = sheet)
            }
            (Self::Field, Kind::Parcel) => t!("watch-add-parcels"),
            (Self::Field, Kind::Municipality) => t!("watch-add-municipalities"),
            (Self::Field, Kind::Key) => t!("watch-add-keys"),
            (Self::Field, Kind::Area) => t!("watch-area"),
        }
    }
}

#[derive(Clone)]
pub enum Fault {
    NoId {
        column: usize,
    },
    CellRunsOn,
    /// With the code as it should be.
    LostZero(String),
    /// With the service's reason.
    BadLabel(String),
    Refused(String),
}

impl Fault {
    pub fn wording(&self) -> String {
        match self {
            Self::NoId { column } => t!("watch-fault-no-id", column = column_letters(*column)),
            Self::CellRunsOn => t!("watch-fault-cell-runs-on"),
            Self::LostZero(code) => t!("watch-fault-lost-zero", code = code),
            Self::BadLabel(reason) => t!("watch-fault-label", reason = translated(reason)),
            Self::Refused(reason) => translated(reason),
        }
    }
}

pub struct Entry {
    pub origin: Origin,
    pub kind: Kind,
    pub value: String,
    pub label: Option<String>,
    /// Why it cannot be an item.
    pub fault: Option<Fault>,
}

impl Entry {
    pub fn new(origin: Origin, kind: Kind, value: &str, label: Option<String>) -> Self {
        Self { origin, kind, value: value.to_owned(), label, fault: None }
    }

    pub fn as_input(&self, types: Option<&Vec<String>>) -> Result<ItemInput> {
        let item = ItemInput { types: types.cloned(), label: self.label.clone(), ..Default::default() };
        let value = self.value.clone();
        Ok(match self.kind {
            Kind::Parcel => ItemInput { parcel_id: Some(value), ..item },
            Kind::Municipality => ItemInput { gmina_teryt: Some(value.into()), ..item },
            Kind::Key => ItemInput { key: Some(value), ..item },
            Kind::Area => ItemInput { polygon: Some(read_json(&value)?), ..item },
        })
    }
}

pub fn read_json(text: &str) -> Result<Box<RawValue>> {
    check_nesting(text.as_bytes()).map_err(|invalid| invalid.at("polygon"))?;
    RawValue::from_string(text.to_owned()).map_err(|error| {
        Error::invalid_field(
            "polygon",
            match text.starts_with('{') {
                true => t!("watch-fault-not-json", error = translated(&error.to_string())),
                false => t!("watch-fault-not-geojson"),
            },
        )
    })
}

/// The form's own fields, which share its one label.
pub fn typed(form: &Fields) -> Result<Vec<Entry>> {
    // Checked before it is copied to every entry.
    let label = form.get("label").map(|label| text::line("label", label, MAX_NAME_CHARACTERS)).transpose()?;
    let entry = |kind, value| Entry::new(Origin::Field, kind, value, label.map(str::to_owned));
    let keys = form.text("key").lines().map(str::trim).filter(|key| !key.is_empty());
    // A key may hold a comma, but a pasted list that became one key would never match.
    if let Some(list) = keys.clone().find(|key| key.contains([',', ';', '\t'])) {
        return Err(Error::invalid_field("key", t!("watch-fault-keys-in-a-row", line = text::quoted(list))));
    }
    let entries: Vec<_> = (form.get("polygon").into_iter().map(|json| entry(Kind::Area, json)))
        .chain(form.words("parcel_id").map(|id| entry(Kind::Parcel, id)))
        .chain(form.words("gmina_teryt").map(|code| entry(Kind::Municipality, code)))
        .chain(keys.map(|key| entry(Kind::Key, key)))
        .take(MAX_ROWS + 1)
        .collect();
    if entries.len() > MAX_ROWS {
        return Err(Error::invalid(t!("watch-fault-far-too-many", most = MAX_WATCH_ITEMS)));
    }
    Ok(entries)
}

/// Entries sorted by whether they would take a slot.
#[derive(Default)]
pub struct Sifted {
    pub fresh: Vec<Entry>,
    /// Each with the position in `fresh` of the entry that it repeats.
    pub repeats: Vec<(usize, Entry)>,
    /// How many the watch has already, for all the types that are asked for.
    pub already_watched: usize,
}

pub fn sift(entries: Vec<Entry>, types: Option<&Vec<String>>, items: &[ItemView]) -> Sifted {
    let takes_the_types = |item: &&ItemView| match (&item.types, types) {
        (None, _) => true,
        (Some(has), Some(wanted)) => wanted.iter().all(|name| has.contains(name)),
        (Some(_), None) => false,
    };
    let identity = |item: &ItemView| {
        let ids = [(Kind::Parcel, &item.parcel_id), (Kind::Municipality, &item.gmina_teryt), (Kind::Key, &item.key)];
        ids.into_iter().find_map(|(kind, id)| kind.identity(id.as_ref()?))
    };
    let mut seen: HashMap<_, _> =
        items.iter().filter(takes_the_types).filter_map(identity).map(|id| (id, None)).collect();
    let mut sifted = Sifted::default();
    for entry in entries {
        let identity = entry.kind.identity(&entry.value).filter(|_| entry.fault.is_none());
        match identity.map(|identity| seen.entry(identity)) {
            Some(Slot::Occupied(earlier)) => match *earlier.get() {
                Some(position) => sifted.repeat(position, entry),
                None => sifted.already_watched += 1,
            },
            Some(Slot::Vacant(slot)) => {
                slot.insert(Some(sifted.fresh.len()));
                sifted.fresh.push(entry);
            }
            None => sifted.fresh.push(entry),
        }
    }
    sifted
}

impl Sifted {
    /// The first label that an id is given is kept.
    fn repeat(&mut self, position: usize, entry: Entry) {
        let first = &mut self.fresh[position];
        if first.label.is_none() {
            first.label.clone_from(&entry.label);
        }
        self.repeats.push((position, entry));
    }
}

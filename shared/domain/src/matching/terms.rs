//! The terms that watch items and history are filed under, and the terms to look them up by.
//!
//! A lookup finds every match and few others. Terms are stored, so changing one needs a migration.

use std::collections::BTreeSet;

use super::{Gmina, Selector, Subject, grid};
use crate::ids::digest;

/// Cells down to this level, of 5.6 degrees, each have a partition; finer ones share their ancestor's.
const PARTITION_LEVEL: usize = 3;

/// A place in the index of watch items. A lookup finds the slots of its partition that start with its `slot`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub partition: String,
    pub slot: String,
}

fn place(partition: String, slot: impl Into<String>) -> Place {
    Place { partition, slot: slot.into() }
}

fn hashed(text: &str) -> String {
    hex::encode(&digest(&[text.as_bytes()])[..12])
}

/// A city's districts share its partitions, so that an event about the whole city finds them.
fn root(gmina: Gmina) -> u32 {
    gmina.city().unwrap_or(gmina.code())
}

/// Coarser cells than a partition's are few, and share one.
fn cell_place(name: &str, slot_end: &str) -> Place {
    place(format!("cell:{}", name.get(..PARTITION_LEVEL).unwrap_or_default()), [name, slot_end].concat())
}

pub fn item_places(selector: &Selector) -> Vec<Place> {
    match selector {
        Selector::Parcel(parcel) => {
            vec![place(format!("parcel:{}", root(parcel.gmina())), [parcel.as_str(), "#"].concat())]
        }
        Selector::Gmina(gmina) => vec![place(format!("gmina:{}", gmina.code() / 100), format!("{:06}#", gmina.code()))],
        Selector::Key(key) => vec![place(format!("key:{}", hashed(key)), "#")],
        Selector::Area(bounds) => grid::home(*bounds).iter().map(|cell| cell_place(&cell.name(), "#")).collect(),
    }
}

/// Where to look for the items that a subject may match, in a fixed order.
pub fn item_lookups(subject: &Subject) -> Vec<Place> {
    let mut lookups = BTreeSet::new();
    for parcel in subject.parcels.iter().filter(|parcel| !subject.covers_whole(parcel.gmina())) {
        lookups.extend(item_places(&Selector::Parcel(parcel.clone())));
    }
    for code in subject.gminas.iter().flat_map(|gmina| [gmina.code(), root(*gmina)]) {
        lookups.insert(place(format!("gmina:{}", code / 100), format!("{code:06}#")));
    }
    for whole in subject.whole_gminas() {
        let code = whole.code();
        let city = whole.code() / 100 * 100 + 1;
        lookups.insert(place(format!("parcel:{code}"), ""));
        if code == city {
            lookups.insert(place(format!("gmina:{}", code / 100), ""));
        } else {
            lookups.insert(place(format!("parcel:{city}"), format!("{code:06}")));
        }
    }
    lookups.extend(subject.keys.iter().map(|key| place(format!("key:{}", hashed(key)), "#")));
    if let Some(shape) = &subject.shape {
        let cells = grid::cover(shape);
        lookups.extend(grid::ancestors(&cells).iter().map(|name| cell_place(name, "#")));
        for name in cells.iter().map(|cell| cell.name()) {
            lookups.insert(cell_place(&name, ""));
            // What lies inside a coarse cell is spread over all the partitions below it.
            let missing = PARTITION_LEVEL.saturating_sub(name.len());
            if missing > 0 {
                let partitions = 0..16_usize.pow(missing as u32);
                lookups.extend(partitions.map(|n| cell_place(&format!("{name}{n:0missing$x}"), "")));
            }
        }
    }
    lookups.into_iter().collect()
}

pub const ALL_EVENTS: &str = "all";

pub fn type_term(event_type: &str) -> String {
    format!("type:{event_type}")
}

pub fn word_term(word: &str) -> String {
    format!("word:{}", &word[..word.len().min(64)])
}

/// Whether so many events may share the term that it is written to several partitions.
pub fn is_broad(term: &str) -> bool {
    match term.split_once(':') {
        Some(("in", cell)) => cell.len() <= 5,
        Some(("type" | "word", _)) | None => true,
        Some(_) => false,
    }
}

/// The terms that an event enters the history under.
pub fn event_terms(event_type: &str, subject: &Subject) -> BTreeSet<String> {
    let mut terms = BTreeSet::from([ALL_EVENTS.to_owned(), type_term(event_type)]);
    terms.extend(subject.parcels.iter().map(|parcel| format!("parcel:{}", parcel.as_str())));
    terms.extend(
        subject.gminas.iter().flat_map(|gmina| [gmina.code(), root(*gmina)]).map(|code| format!("gmina:{code}")),
    );
    terms.extend(subject.whole_gminas().map(|gmina| format!("whole:{}", gmina.code())));
    terms.extend(subject.keys.iter().map(|key| format!("key:{}", hashed(key))));
    terms.extend(subject.words.iter().map(|word| word_term(word)));
    if let Some(shape) = &subject.shape {
        let cells = grid::home(shape.bounds());
        terms.extend(cells.iter().map(|cell| format!("at:{}", cell.name())));
        terms.extend(
            grid::ancestors(&cells)
                .iter()
                .filter(|name| name.len() >= PARTITION_LEVEL)
                .map(|name| format!("in:{name}")),
        );
    }
    terms
}

/// Every event that the selector matches is under at least one of these.
pub fn history_lookups(selector: &Selector) -> BTreeSet<String> {
    let wholes = |gmina: Gmina| [gmina.code(), root(gmina)].map(|code| format!("whole:{code}"));
    match selector {
        Selector::Parcel(parcel) => {
            wholes(parcel.gmina()).into_iter().chain([format!("parcel:{}", parcel.as_str())]).collect()
        }
        Selector::Gmina(gmina) => [format!("gmina:{}", gmina.code()), format!("whole:{}", root(*gmina))].into(),
        Selector::Key(key) => [format!("key:{}", hashed(key))].into(),
        Selector::Area(bounds) => {
            let cells = grid::home(*bounds);
            let names: Vec<_> = cells.iter().map(|cell| cell.name()).collect();
            if names[0].len() < PARTITION_LEVEL {
                return [ALL_EVENTS.to_owned()].into();
            }
            let around = grid::ancestors(&cells).into_iter().chain(names.clone()).map(|name| format!("at:{name}"));
            around.chain(names.iter().map(|name| format!("in:{name}"))).collect()
        }
    }
}

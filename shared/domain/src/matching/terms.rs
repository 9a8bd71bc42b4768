//! The terms that watch items and history are filed under, and the terms to look them up by.
//!
//! A lookup finds every match and few others. Terms are stored, so changing one needs a migration. A parcel is filed
//! under its own id and under its common one, and looked up by both: the first release knows only the former.

use std::collections::BTreeSet;

use super::{Bounds, Gmina, Parcel, Place, Selector, Shape, Subject, grid};
use crate::ids::digest;

/// Cells down to this level, of 5.6 degrees, each have a partition; finer ones share their ancestor's.
const PARTITION_LEVEL: usize = 3;
/// A search of the history by more cells than this takes coarser ones.
const MAX_SEARCHED_CELLS: usize = 64;

/// A position in the index of watch items. A lookup finds the slots of its partition that start with its `slot`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexSlot {
    pub partition: String,
    pub slot: String,
}

fn slot(partition: String, slot: impl Into<String>) -> IndexSlot {
    IndexSlot { partition, slot: slot.into() }
}

fn hashed(text: &str) -> String {
    hex::encode(&digest(&[text.as_bytes()])[..12])
}

/// A city's districts share its partitions, so that an event about the whole city finds them.
fn root(gmina: Gmina) -> u32 {
    gmina.city().unwrap_or(gmina.code())
}

/// Coarser cells than a partition's are few, and share one.
fn cell_slot(name: &str, slot_end: &str) -> IndexSlot {
    slot(format!("cell:{}", name.get(..PARTITION_LEVEL).unwrap_or_default()), [name, slot_end].concat())
}

fn parcel_slot(parcel: &Parcel, id: &str) -> IndexSlot {
    slot(format!("parcel:{}", root(parcel.gmina())), [id, "#"].concat())
}

/// Where all the items about a place are filed, however they spell it.
pub fn place_slot(place: &Place) -> IndexSlot {
    match place {
        Place::Parcel(parcel) => parcel_slot(parcel, &parcel.common_id()),
        Place::Gmina(gmina) => slot(format!("gmina:{}", gmina.code() / 100), format!("{:06}#", gmina.code())),
    }
}

/// Where an item is filed. One that has an outline is also filed as the area of its bounds.
pub fn item_slots(selector: &Selector) -> BTreeSet<IndexSlot> {
    match selector {
        Selector::Parcel(parcel) => [parcel.as_str(), &parcel.common_id()].map(|id| parcel_slot(parcel, id)).into(),
        Selector::Gmina(gmina) => [place_slot(&Place::Gmina(*gmina))].into(),
        Selector::Key(key) => [slot(format!("key:{}", hashed(key)), "#")].into(),
        Selector::Area(bounds) => grid::home(*bounds).iter().map(|cell| cell_slot(&cell.name(), "#")).collect(),
    }
}

/// A fan-out stores how far it has come in its lists, and a release of either age may go on from there. So what the
/// first release did not list comes last.
fn in_stored_order<T: Ord>(first: BTreeSet<T>, mut later: BTreeSet<T>) -> Vec<T> {
    later.retain(|entry| !first.contains(entry));
    first.into_iter().chain(later).collect()
}

/// The parcels that no whole municipality takes in.
fn single_parcels(subject: &Subject) -> impl Iterator<Item = &Parcel> {
    subject.parcels.iter().filter(|parcel| !subject.covers_whole(parcel.gmina()))
}

/// Where to look for the items that any of an event's subjects may match, in a fixed order.
pub fn item_lookups(subjects: &[Subject]) -> Vec<IndexSlot> {
    let common = subjects.iter().flat_map(single_parcels).map(|parcel| parcel_slot(parcel, &parcel.common_id()));
    let stand_ins = Shape::of_boxes(subjects.iter().flat_map(|subject| &subject.stand_ins).map(|place| place.bounds));
    let later = common.chain(stand_ins.iter().flat_map(cell_lookups)).collect();
    in_stored_order(subjects.iter().flat_map(lookups_as_published).collect(), later)
}

fn lookups_as_published(subject: &Subject) -> BTreeSet<IndexSlot> {
    let mut lookups: BTreeSet<_> = single_parcels(subject).map(|parcel| parcel_slot(parcel, parcel.as_str())).collect();
    for code in subject.gminas.iter().flat_map(|gmina| [gmina.code(), root(*gmina)]) {
        lookups.insert(slot(format!("gmina:{}", code / 100), format!("{code:06}#")));
    }
    for whole in subject.whole_gminas() {
        let code = whole.code();
        let city = whole.code() / 100 * 100 + 1;
        lookups.insert(slot(format!("parcel:{code}"), ""));
        if code == city {
            lookups.insert(slot(format!("gmina:{}", code / 100), ""));
        } else {
            lookups.insert(slot(format!("parcel:{city}"), format!("{code:06}")));
        }
    }
    lookups.extend(subject.keys.iter().map(|key| slot(format!("key:{}", hashed(key)), "#")));
    lookups.extend(subject.shape.iter().flat_map(cell_lookups));
    lookups
}

fn cell_lookups(shape: &Shape) -> Vec<IndexSlot> {
    let cells = grid::cover(shape);
    let names: Vec<_> = cells.iter().map(|cell| cell.name()).collect();
    let mut lookups: Vec<_> = grid::ancestors(&names).iter().map(|name| cell_slot(name, "#")).collect();
    for name in names {
        lookups.push(cell_slot(&name, ""));
        // What lies inside a coarse cell is spread over all the partitions below it.
        let missing = PARTITION_LEVEL.saturating_sub(name.len());
        if missing > 0 {
            let partitions = 0..16_usize.pow(missing as u32);
            lookups.extend(partitions.map(|n| cell_slot(&format!("{name}{n:0missing$x}"), "")));
        }
    }
    lookups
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

fn parcel_term(id: &str) -> String {
    format!("parcel:{id}")
}

/// The terms that an event enters the history under, in a fixed order.
pub fn event_terms(event_type: &str, subjects: &[Subject]) -> Vec<String> {
    let mut first = BTreeSet::from([ALL_EVENTS.to_owned(), type_term(event_type)]);
    let mut later = BTreeSet::new();
    for subject in subjects {
        let gminas = subject.gminas.iter().flat_map(|gmina| [gmina.code(), root(*gmina)]);
        first.extend(subject.parcels.iter().map(|parcel| parcel_term(parcel.as_str())));
        first.extend(gminas.map(|code| format!("gmina:{code}")));
        first.extend(subject.whole_gminas().map(|gmina| format!("whole:{}", gmina.code())));
        first.extend(subject.keys.iter().map(|key| format!("key:{}", hashed(key))));
        first.extend(subject.words.iter().map(|word| word_term(word)));
        first.extend(subject.bounds().into_iter().flat_map(cell_terms));
        later.extend(common_parcel_terms(subject));
    }
    in_stored_order(first, later)
}

/// Those that the first release left out.
pub fn common_parcel_terms(subject: &Subject) -> impl Iterator<Item = String> {
    let differing = subject.parcels.iter().map(|parcel| (parcel.common_id(), parcel.as_str()));
    differing.filter(|(common, own)| common != own).map(|(common, _)| parcel_term(&common))
}

fn home_names(bounds: Bounds) -> Vec<String> {
    grid::home(bounds).iter().map(|cell| cell.name()).collect()
}

fn cell_terms(bounds: Bounds) -> Vec<String> {
    let names = home_names(bounds);
    let around = grid::ancestors(&names).into_iter().filter(|name| name.len() >= PARTITION_LEVEL);
    names.iter().map(|name| format!("at:{name}")).chain(around.map(|name| format!("in:{name}"))).collect()
}

/// Every event that one of the selectors matches is under at least one of these. A place that has an outline is given
/// a second time, as the area of its bounds.
pub fn history_lookups<'a>(selectors: impl IntoIterator<Item = &'a Selector>) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    let mut cells = BTreeSet::new();
    for selector in selectors {
        match selector {
            Selector::Parcel(parcel) => {
                terms.extend([parcel.gmina().code(), root(parcel.gmina())].map(|code| format!("whole:{code}")));
                terms.extend([parcel.as_str(), &parcel.common_id()].map(parcel_term));
            }
            Selector::Gmina(gmina) => {
                terms.extend([format!("gmina:{}", gmina.code()), format!("whole:{}", root(*gmina))])
            }
            Selector::Key(key) => terms.extend([format!("key:{}", hashed(key))]),
            Selector::Area(bounds) => cells.extend(home_names(*bounds)),
        }
    }
    while cells.len() > MAX_SEARCHED_CELLS {
        let coarser = cells.iter().map(String::len).max().unwrap_or(1) - 1;
        cells = cells.into_iter().map(|name| name.chars().take(coarser).collect()).collect();
    }
    if cells.iter().any(|name| name.len() < PARTITION_LEVEL) {
        return [ALL_EVENTS.to_owned()].into();
    }
    terms.extend(grid::ancestors(&cells).iter().chain(&cells).map(|name| format!("at:{name}")));
    terms.extend(cells.iter().map(|name| format!("in:{name}")));
    terms
}

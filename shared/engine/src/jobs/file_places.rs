//! After a load of places: files the watch items about them by their outlines, and then enters them in the directory.

use std::collections::{BTreeMap, BTreeSet};

use watchpost_domain::ids::{ItemId, Mode};
use watchpost_domain::matching::terms::{IndexSlot, place_slot};
use watchpost_domain::matching::{Bounds, Gmina, Parcel, Place};
use watchpost_store::matching::Families;
use watchpost_store::ports::Item;
use watchpost_store::records::cursors::PlaceFiling;
use watchpost_store::records::place::{PlaceRow, load_place};
use watchpost_store::records::place_directory::LoadedGmina;
use watchpost_store::records::watch_parts::{IndexedItem, refile_item};
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Result, Seen, Store, Stored, keys, unless_unreadable};

use crate::progress::Progress;

const RANGES_AT_ONCE: usize = 32;
const GMINAS_PER_TRANSACTION: usize = 50;

/// Where in one partition of the index the places' items are filed, with those of the parcels that they may supersede.
struct SlotRange {
    partition: IndexSlot,
    families: BTreeSet<String>,
}

/// Of an index entry's key, or the start of one. A municipality is a family of its own.
fn family_in(key: &str) -> &str {
    Parcel::family_of(key.split('#').next().unwrap_or_default())
}

pub async fn run_page(store: &Store, filing: &mut PlaceFiling) -> Result<Progress> {
    let ranges = slot_ranges(&filing.places);
    let families = Families::new(store);
    let mut entries_read = 0;
    while filing.ranges_done < ranges.len() {
        if entries_read >= PAGE {
            return Ok(Progress::More);
        }
        // A range that has already filled a page is likely to fill the next alone.
        let count = if filing.after.is_empty() { RANGES_AT_ONCE } else { 1 };
        let next: Vec<_> = ranges.iter().skip(filing.ranges_done).take(count).collect();
        let pages = all(next.iter().map(|range| range.read(store, &filing.after))).await?;
        for (range, (entries, after)) in next.into_iter().zip(pages) {
            entries_read += entries.len();
            all(entries.iter().filter(|entry| range.lists(entry)).map(|entry| refile(&families, entry))).await?;
            filing.ranges_done += usize::from(after.is_none());
            filing.after = after.unwrap_or_default();
            if !filing.after.is_empty() || entries_read >= PAGE {
                break;
            }
        }
    }
    enter_in_directory(store, &filing.places).await?;
    // Its row is kept for whoever asks after it, and need not be large.
    filing.places.clear();
    Ok(Progress::Done)
}

/// One for each precinct, since a range over a whole city would take in items that are not concerned.
fn slot_ranges(places: &[Place]) -> Vec<SlotRange> {
    let mut ranges = BTreeMap::<_, BTreeSet<_>>::new();
    for IndexSlot { partition, slot } in places.iter().map(place_slot) {
        let precinct = slot.splitn(3, '.').take(2).collect::<String>();
        ranges.entry(IndexSlot { partition, slot: precinct }).or_default().insert(family_in(&slot).to_owned());
    }
    ranges.into_iter().map(|(partition, families)| SlotRange { partition, families }).collect()
}

impl SlotRange {
    async fn read(&self, store: &Store, after: &str) -> Result<(Vec<Item>, Option<String>)> {
        let (Some(first), Some(last)) = (self.families.first(), self.families.last()) else {
            return Ok(Default::default());
        };
        let range = Range::all().from(first).to(&format!("{last}~")).after(after);
        let partitions = Mode::ALL.map(|mode| keys::item_index(mode, &self.partition));
        store.scan(partitions.into(), range, PAGE / 5).page(PAGE).await
    }

    fn lists(&self, entry: &Item) -> bool {
        self.families.contains(family_in(&entry.key.sort))
    }
}

async fn refile(families: &Families<'_>, entry: &Item) -> Result<()> {
    let Some(item) = entry.key.sort.rsplit('#').next().and_then(ItemId::parse) else { return Ok(()) };
    let refiling = async {
        let IndexedItem { tenant, watch, .. } = Stored::of(entry)?.row;
        refile_item(families, &tenant, &watch, &item).await
    };
    unless_unreadable(refiling.await).map(drop)
}

async fn enter_in_directory(store: &Store, places: &[Place]) -> Result<()> {
    let mut by_code = BTreeMap::<u32, Vec<&Place>>::new();
    for place in places {
        let city = place.gmina().city().filter(|_| matches!(place, Place::Parcel(_)));
        for code in city.into_iter().chain([place.gmina().code()]) {
            by_code.entry(code).or_default().push(place);
        }
    }
    for gminas in Vec::from_iter(by_code).chunks(GMINAS_PER_TRANSACTION) {
        store.retrying(|| enter_gminas(store, gminas)).await?;
    }
    Ok(())
}

async fn enter_gminas(store: &Store, gminas: &[(u32, Vec<&Place>)]) -> Result<()> {
    let keys: Vec<_> = gminas.iter().map(|(code, _)| LoadedGmina::key_of(*code)).collect();
    let entries = store.load_many::<LoadedGmina>(&keys).await?;
    let updates = gminas.iter().zip(&entries).map(|((code, places), entry)| {
        let blank = || LoadedGmina { code: *code, ..LoadedGmina::default() };
        updated(store, entry.as_ref().map_or_else(blank, |entry| entry.row.clone()), places)
    });
    let mut tx = store.tx();
    for (after, before) in all(updates).await?.into_iter().zip(&entries) {
        if let Some(after) = after {
            tx.put(&after, before.as_ref().map_or(Seen::ABSENT, |before| before.seen));
        }
    }
    if !tx.is_empty() {
        tx.put_at(keys::directory_revision(), &store.random().number(), Seen::ANYTHING, None);
    }
    store.commit(tx).await
}

/// `None` if it stays as it is. It goes by the places' rows, since a load that died may not have written them all.
async fn updated(store: &Store, before: LoadedGmina, places: &[&Place]) -> Result<Option<LoadedGmina>> {
    let mut after = before.clone();
    for place in places {
        match place {
            Place::Parcel(_) if after.has_parcels => {}
            Place::Parcel(_) => after.has_parcels = !load_place(store, place).await?.outlines.is_empty(),
            Place::Gmina(_) => {
                let row = load_place(store, place).await?;
                after.outlines = gmina_bounds(&row);
                after.outlines_since = row.since;
            }
        }
    }
    Ok((after != before).then_some(after))
}

fn gmina_bounds(row: &PlaceRow) -> Vec<(Gmina, Bounds)> {
    row.outlines.iter().map(|outline| (outline.place.gmina(), outline.bounds)).collect()
}

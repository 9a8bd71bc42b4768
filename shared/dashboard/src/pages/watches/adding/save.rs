//! Checks every entry, and then stores all of them or none.

use std::collections::BTreeSet;

use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::Gmina;
use watchpost_service::watches::{NewWatch, WatchPatch};
use watchpost_service::{Error, Result};

use super::entries::{self, Entry, Fault, Kind, Sifted};
use super::import;
use crate::fields::link;
use crate::pages::watches::{kinds, load, path};
use crate::ui::type_picker::{Purpose, TypePicker};
use crate::visit::Visit;

pub enum Outcome {
    /// With the page to go on to.
    Saved(String),
    /// These entries have faults, and nothing was stored.
    Faulty(Vec<Entry>),
}

pub async fn save(visit: &Visit) -> Result<Outcome> {
    let watch = if visit.id.is_empty() { None } else { Some(load(visit).await?) };
    let held = watch.as_ref().map_or(&[][..], |watch| &watch.items);
    let types = read_types(visit).await?;
    let mut entries = entries::typed(&visit.form)?;
    let mut unused_sheets = 0;
    if let Some(import) = import::of_form(visit).await? {
        entries.extend(import.entries);
        unused_sheets = import.unused_sheets;
    }
    if entries.is_empty() {
        return Err(Error::invalid(t!("watch-fault-nothing-given", kinds = kinds(visit.offering))));
    }
    let mut sifted = entries::sift(entries, types.as_ref(), held);
    check_count(sifted.fresh.len(), held.len())?;
    mark_faults(visit, &mut sifted, types.as_ref()).await?;
    if sifted.fresh.iter().any(|entry| entry.fault.is_some()) {
        return Ok(Outcome::Faulty(faulty(sifted)));
    }

    let items = sifted.fresh.iter().map(|entry| entry.as_input(types.as_ref())).collect::<Result<Vec<_>>>()?;
    let Visit { service, caller, .. } = visit;
    let id = match watch {
        None => service.create_watch(caller, &NewWatch { name: visit.form.owned("name"), items }).await?.value.id,
        Some(watch) if items.is_empty() => watch.id,
        Some(_) => {
            let patch = WatchPatch { add_items: Some(items), ..Default::default() };
            service.update_watch(caller, &visit.id, &patch).await?.id
        }
    };
    let counts = [sifted.fresh.len(), sifted.repeats.len() + sifted.already_watched, unused_sheets];
    let [added, repeated, unused] = counts.map(|count| count.to_string());
    let summary = [("added", Some(&*added)), ("repeated", Some(&*repeated)), ("unused_sheets", Some(&*unused))];
    Ok(Outcome::Saved(link(&path(id), &summary)))
}

/// `None` for all of them.
async fn read_types(visit: &Visit) -> Result<Option<Vec<String>>> {
    let chosen: BTreeSet<_> = visit.form.all("types").collect();
    let picker = TypePicker::load(visit, Purpose::Watch).await?;
    let offered = picker.offered().map(|offer| &offer.name);
    let types: Vec<_> = offered.filter(|name| chosen.contains(name.as_str())).cloned().collect();
    if types.len() < chosen.len() {
        return Err(Error::invalid_field("types", t!("watch-fault-type-gone")));
    }
    Ok(Some(types).filter(|types| !types.is_empty()))
}

fn check_count(new: usize, held: usize) -> Result<()> {
    if new + held <= MAX_WATCH_ITEMS {
        return Ok(());
    }
    Err(Error::invalid(t!("watch-fault-too-many", most = MAX_WATCH_ITEMS, total = new + held)))
}

async fn mark_faults(visit: &Visit, sifted: &mut Sifted, types: Option<&Vec<String>>) -> Result<()> {
    let mut unjudged: Vec<_> = sifted.fresh.iter_mut().filter(|entry| entry.fault.is_none()).collect();
    if unjudged.is_empty() {
        return Ok(());
    }
    let inputs = unjudged.iter().map(|entry| entry.as_input(types)).collect::<Result<Vec<_>>>()?;
    let is_alone = unjudged.len() == 1;
    for (position, invalid) in visit.service.check_watch_items(&visit.caller, &inputs).await? {
        let entry = &mut unjudged[position];
        if is_alone && entry.kind == Kind::Area {
            return Err(invalid.into());
        }
        entry.fault = Some(match invalid.detail.field() {
            Some("label") => Fault::BadLabel(invalid.detail.reason),
            _ if has_lost_its_zero(entry) => Fault::LostZero(format!("0{}", entry.value)),
            _ => Fault::Refused(invalid.detail.reason),
        });
    }
    Ok(())
}

fn has_lost_its_zero(Entry { kind, value, .. }: &Entry) -> bool {
    *kind == Kind::Municipality && Gmina::parse(value).is_err() && Gmina::parse(&format!("0{value}")).is_ok()
}

/// A row that repeats a bad one has to be corrected too, so it is named after it.
fn faulty(Sifted { fresh, repeats, .. }: Sifted) -> Vec<Entry> {
    let same_fault =
        |(position, entry): (usize, Entry)| (position, Entry { fault: fresh[position].fault.clone(), ..entry });
    let repeats: Vec<_> = repeats.into_iter().map(same_fault).collect();
    let mut all: Vec<_> = fresh.into_iter().enumerate().chain(repeats).collect();
    all.sort_by_key(|(position, _)| *position);
    all.into_iter().map(|(_, entry)| entry).filter(|entry| entry.fault.is_some()).collect()
}

//! The form for a new watch, or for more items in an existing one.

mod columns;
mod entries;
mod import;
mod save;

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::{Bounds, Shape};
use watchpost_service::watches::WatchView;
use watchpost_service::{Error, Result};

use self::entries::{Entry, Kind, read_json};
use self::save::Outcome;
use super::{NEW, features, has_keys, has_places, kinds, load, name_field, path, subpath, subscreen};
use crate::failure::Page;
use crate::fields::{Fields, SPREADSHEET};
use crate::ui::format::{sentence, shortened};
use crate::ui::forms::field;
use crate::ui::layout::{USAGE, WATCHES};
use crate::ui::map::{Feature, Figure, Map};
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card};
use crate::ui::type_picker::{Purpose, TypePicker, is_searching};
use crate::visit::{Visit, go_to};

pub async fn form(visit: Visit) -> Page {
    show(visit, &[]).await
}

async fn show(visit: Visit, faulty: &[Entry]) -> Page {
    visit.require(Scope::WatchesWrite)?;
    let offering = visit.offering;
    let watch = if visit.id.is_empty() { None } else { Some(load(&visit).await?) };
    let (screen, action, back, submit) = match &watch {
        None => (WATCHES.titled(t!("watch-new")), NEW.to_owned(), WATCHES.path.to_owned(), t!("watch-create")),
        Some(watch) => {
            (subscreen(watch, t!("watch-add-title")), subpath(watch, "add"), path(&watch.id), t!("watch-add-submit"))
        }
    };
    let map = if offering.areas { Some(load_map(&visit, watch.as_ref()).await?) } else { None };
    let picker = TypePicker::load(&visit, Purpose::Watch).await?;
    let usage = visit.service.usage(&visit.caller, None).await?;
    let body = html! {
        @if !visit.posted && usage.watch_item_limit.is_some_and(|limit| usage.watch_items >= limit) {
            (banner(Tone::Warn, t!("watch-add-no-slot"), t!("watch-add-no-slot-advice"),
                html! { a.button href=(USAGE.path) { (t!("watch-add-see-usage")) } }))
        }
        @if !faulty.is_empty() { (faults(faulty)) }
        form.card.sheet method="post" action=(action) enctype="multipart/form-data" {
            (visit.tokens())
            div.padded.stack {
                @if visit.id.is_empty() { (name_field(&visit)) }
                @if offering.land || has_keys(offering) { (spreadsheet(&visit)) }
                @if let Some(map) = &map { (area(&visit, map)) }
                (typed_ids(&visit))
                @if !picker.is_empty() {
                    @let types = field(&visit, "types", t!("watch-items-events")).hint(t!("watch-add-types-hint"));
                    (picker.show(&visit, types))
                }
            }
            footer {
                button.button.primary { (submit) }
                @if offering.areas { button.button name="preview" value="yes" { (t!("watch-add-preview")) } }
                a.button href=(back) { (t!("cancel")) }
            }
        }
    };
    visit.show(screen.about(t!("watch-add-about", kinds = kinds(offering))), body)
}

/// With the watch's items, and the area that the form holds.
async fn load_map(visit: &Visit, watch: Option<&WatchView>) -> Result<Map> {
    let mut shown = match watch {
        Some(watch) => features::of_items(visit, watch).await?,
        None => Vec::new(),
    };
    shown.extend(read_shape(&visit.form).ok().map(|shape| Feature::preview(Figure::of_shape(&shape))));
    Ok(Map::load(visit, shown, Vec::new()).await?.drawing_into("polygon"))
}

fn faults(entries: &[Entry]) -> Markup {
    let table = html! {
        table.faults {
            thead {
                tr {
                    th { (t!("watch-faults-where")) } th { (t!("watch-faults-value")) }
                    th { (t!("watch-faults-what")) }
                }
            }
            tbody {
                // Only a file that repeats its bad rows has more.
                @for Entry { origin, kind, value, fault, .. } in entries.iter().take(2 * MAX_WATCH_ITEMS) {
                    tr {
                        td { (origin.wording(*kind)) }
                        td.wrapped { @if *kind != Kind::Area { code { (shortened(value)) } } }
                        td.wrapped { @if let Some(fault) = fault { (sentence(&fault.wording())) } }
                    }
                }
            }
        }
    };
    card(t!("watch-faults"), html! {}, table)
}

fn spreadsheet(visit: &Visit) -> Markup {
    // A browser cannot be given a file back.
    let is_lost = visit.form.spreadsheet.is_some();
    let hint = if visit.offering.land { t!("watch-import-hint-land") } else { t!("watch-import-hint-keys") };
    html! {
        (field(visit, SPREADSHEET, t!("watch-import")).hint(hint).input("file"))
        @if is_lost { p.fault { (t!("watch-import-lost")) } }
    }
}

fn area(visit: &Visit, map: &Map) -> Markup {
    let is_faulty = |name| visit.refusal.as_ref().is_some_and(|refusal| refusal.detail.field() == Some(name));
    html! {
        (map.figure())
        details open[is_faulty("polygon") || is_faulty("file") || visit.form.get("preview").is_some()] {
            summary { (t!("watch-add-geojson")) }
            div.stack {
                (field(visit, "polygon", t!("watch-area"))
                    .example(r#"{"type": "Polygon", "coordinates": [[[21.00, 52.22], [21.03, 52.22], [21.02, 52.24]]]}"#)
                    .hint(t!("watch-add-geojson-hint"))
                    .lines(4))
                (field(visit, "file", t!("watch-add-file"))
                    .hint(t!("watch-add-file-hint"))
                    .input("file"))
            }
        }
    }
}

fn typed_ids(visit: &Visit) -> Markup {
    let offering = visit.offering;
    let (keys_hint, label_example) = match has_places(offering) {
        true => (t!("watch-add-other-keys-hint"), t!("watch-add-label-example-place")),
        false => (t!("watch-add-keys-hint"), t!("watch-add-label-example")),
    };
    let label_hint = if offering.areas { t!("watch-add-label-hint") } else { t!("watch-add-label-hint-typed") };
    html! {
        @if offering.land {
            div.pair {
                (field(visit, "parcel_id", t!("watch-add-parcels"))
                    .example("146510_8.0502.1/3")
                    .hint(t!("watch-add-parcels-hint"))
                    .lines(3))
                (field(visit, "gmina_teryt", t!("watch-add-municipalities"))
                    .example("146501_1")
                    .hint(t!("watch-add-municipalities-hint"))
                    .lines(3))
            }
        }
        @if has_keys(offering) { (field(visit, "key", t!("watch-add-keys")).hint(keys_hint).lines(2)) }
        (field(visit, "label", t!("watch-label")).example(label_example).hint(label_hint).input("text"))
    }
}

/// The coverage is checked when the watch is saved.
fn read_shape(form: &Fields) -> Result<Shape> {
    let text = form.get("polygon").ok_or_else(|| Error::invalid_field("polygon", t!("watch-fault-no-outline")))?;
    let shape = Shape::parse_area(read_json(text)?.get(), &Bounds::WORLD);
    Ok(shape.map_err(|invalid| invalid.at("polygon"))?)
}

pub async fn submit(mut visit: Visit) -> Page {
    visit.require(Scope::WatchesWrite)?;
    // A browser cannot be given a file back, so its text goes on in the text box.
    if let Some(file) = visit.form.owned("file") {
        if !file.starts_with('{') {
            let reason = t!("watch-fault-file-not-geojson");
            return form(visit.refused(Error::invalid_field("file", reason))?).await;
        }
        visit.form.set("polygon", &file);
    }
    if is_searching(&visit) {
        return form(visit).await;
    }
    if visit.form.get("preview").is_some() {
        return match read_shape(&visit.form) {
            Ok(_) => form(visit).await,
            Err(error) => form(visit.refused(error)?).await,
        };
    }
    match save::save(&visit).await {
        Ok(Outcome::Saved(page)) => go_to(&page),
        Ok(Outcome::Faulty(entries)) => {
            let reason = t!("watch-faults-count", count = entries.len());
            show(visit.refused(Error::invalid(reason))?, &entries).await
        }
        Err(error) => form(visit.refused(error)?).await,
    }
}

/// What the form did, for the watch's page. The address carries only numbers.
pub fn summary(visit: &Visit) -> Markup {
    let read = |name| visit.query.text(name).parse::<u64>().ok();
    let Some(added) = read("added") else { return html! {} };
    let detail = html! {
        @if let Some(repeated @ 1..) = read("repeated") { (t!("watch-added-repeats", count = repeated)) " " }
        @if let Some(sheets @ 1..) = read("unused_sheets") {
            @if visit.offering.land { (t!("watch-added-unused-sheets-land", count = sheets)) }
            @else { (t!("watch-added-unused-sheets-keys", count = sheets)) }
        }
    };
    banner(Tone::Good, t!("watch-added", count = added), detail, html! {})
}

//! The form for a new watch, or for more items in an existing one.

mod columns;
mod entries;
mod import;
mod save;

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::{Bounds, Shape};
use watchpost_service::{Error, Result};

use self::entries::{Entry, Kind, read_json};
use self::save::Outcome;
use super::{NEW, features, load, name_field, path, subpath, subscreen};
use crate::failure::Page;
use crate::fields::{Fields, SPREADSHEET};
use crate::ui::format::{count, sentence, shortened};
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
    let mut shown = Vec::new();
    let (screen, action, back, submit) = match visit.id.as_str() {
        "" => (WATCHES.titled("New watch"), NEW.to_owned(), WATCHES.path.to_owned(), "Create the watch"),
        _ => {
            let watch = load(&visit).await?;
            shown = features::of_items(&visit, &watch).await?;
            (subscreen(&watch, "Add items"), subpath(&watch, "add"), path(&watch.id), "Add the items")
        }
    };
    shown.extend(read_shape(&visit.form).ok().map(|shape| Feature::preview(Figure::of_shape(&shape))));
    let map = Map::load(&visit, shown, Vec::new()).await?.drawing_into("polygon");
    let picker = TypePicker::load(&visit, Purpose::Watch).await?;
    let usage = visit.service.usage(&visit.caller, None).await?;
    let body = html! {
        @if !visit.posted && usage.watch_item_limit.is_some_and(|limit| usage.watch_items >= limit) {
            (banner(Tone::Warn, "Your plan has no free slot for a watch item", "Remove an item, or ask for a larger plan.",
                html! { a.button href=(USAGE.path) { "See usage" } }))
        }
        @if !faulty.is_empty() { (faults(faulty)) }
        form.card.sheet method="post" action=(action) enctype="multipart/form-data" {
            (visit.tokens())
            div.padded.stack {
                @if visit.id.is_empty() { (name_field(&visit)) }
                (spreadsheet(&visit))
                (area(&visit, &map))
                (typed_ids(&visit))
                @if !picker.is_empty() {
                    (picker.show(&visit, field(&visit, "types", "Events").hint("Tick none to get every type, future ones too.")))
                }
            }
            footer {
                button.button.primary { (submit) }
                button.button name="preview" value="yes" { "Preview the outline" }
                a.button href=(back) { "Cancel" }
            }
        }
    };
    visit.show(
        screen.about("Import, draw or type what to watch. Each parcel, municipality, key and area is one item."),
        body,
    )
}

fn faults(entries: &[Entry]) -> Markup {
    let table = html! {
        table.faults {
            thead { tr { th { "Where" } th { "Value" } th { "What is wrong" } } }
            tbody {
                // Only a file that repeats its bad rows has more.
                @for Entry { origin, kind, value, fault, .. } in entries.iter().take(2 * MAX_WATCH_ITEMS) {
                    tr {
                        td { (origin) }
                        td.wrapped { @if *kind != Kind::Area { code { (shortened(value)) } } }
                        td.wrapped { (sentence(fault.as_deref().unwrap_or_default())) }
                    }
                }
            }
        }
    };
    card("To correct", html! {}, table)
}

fn spreadsheet(visit: &Visit) -> Markup {
    // A browser cannot be given a file back.
    let is_lost = visit.form.spreadsheet.is_some();
    let hint = "An xlsx or CSV file with a column of parcel ids or municipality codes, and if you like one of labels.";
    html! {
        (field(visit, SPREADSHEET, "Import a spreadsheet").hint(hint).input("file"))
        @if is_lost { p.fault { "Your spreadsheet has not been imported. Choose it again before you go on." } }
    }
}

fn area(visit: &Visit, map: &Map) -> Markup {
    let is_faulty = |name| visit.refusal.as_ref().is_some_and(|refusal| refusal.detail.field() == Some(name));
    html! {
        (map.figure())
        details open[is_faulty("polygon") || is_faulty("file") || visit.form.get("preview").is_some()] {
            summary { "Paste or upload an area as GeoJSON" }
            div.stack {
                (field(visit, "polygon", "Area")
                    .example(r#"{"type": "Polygon", "coordinates": [[[21.00, 52.22], [21.03, 52.22], [21.02, 52.24]]]}"#)
                    .hint("GeoJSON in WGS 84: a polygon, a feature or a collection, as your GIS tool exports it.")
                    .lines(4))
                (field(visit, "file", "Or upload a GeoJSON file")
                    .hint("Up to 4 MiB. It takes the place of the text above.")
                    .input("file"))
            }
        }
    }
}

fn typed_ids(visit: &Visit) -> Markup {
    html! {
        div.pair {
            (field(visit, "parcel_id", "Parcels").example("146510_8.0502.1/3").hint("Parcel ids, one on each line.").lines(3))
            (field(visit, "gmina_teryt", "Municipalities").example("146501_1").hint("TERYT codes, one on each line.").lines(3))
        }
        (field(visit, "key", "Keys").hint("Anything else that events are tagged with, one on each line.").lines(2))
        (field(visit, "label", "Label")
            .example("Riverside, phase 2")
            .hint("Optional. It goes on what you drew or typed here, and comes back with each match.")
            .input("text"))
    }
}

/// The coverage is checked when the watch is saved.
fn read_shape(form: &Fields) -> Result<Shape> {
    let text = form
        .get("polygon")
        .ok_or_else(|| Error::invalid_field("polygon", "paste or upload GeoJSON to see its outline"))?;
    let shape = Shape::parse_area(read_json(text)?.get(), &Bounds::WORLD);
    Ok(shape.map_err(|invalid| invalid.at("polygon"))?)
}

pub async fn submit(mut visit: Visit) -> Page {
    visit.require(Scope::WatchesWrite)?;
    // A browser cannot be given a file back, so its text goes on in the text box.
    if let Some(file) = visit.form.owned("file") {
        if !file.starts_with('{') {
            let reason = "it is not GeoJSON; export a shapefile, GeoPackage or KML as GeoJSON in EPSG:4326";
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
            let faults = count(entries.len() as u64, "entry needs", "entries need");
            show(visit.refused(Error::invalid(format!("nothing was saved, because {faults} correcting")))?, &entries)
                .await
        }
        Err(error) => form(visit.refused(error)?).await,
    }
}

/// What the form did, for the watch's page. The address carries only numbers.
pub fn summary(query: &Fields) -> Markup {
    let read = |name| query.text(name).parse::<u64>().ok();
    let Some(added) = read("added") else { return html! {} };
    let detail = html! {
        @if let Some(repeated @ 1..) = read("repeated") {
            (count(repeated, "entry was a repeat", "entries were repeats")) " and took no slot. "
        }
        @if let Some(sheets @ 1..) = read("unused_sheets") {
            (count(sheets, "sheet", "sheets")) " of the workbook had no whole parcel ids or municipality codes, and gave nothing."
        }
    };
    banner(Tone::Good, &format!("{} added", count(added, "item", "items")), detail, html! {})
}

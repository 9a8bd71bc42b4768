//! The form for a new watch, or for more items in an existing one.

use maud::{Markup, html};
use serde_json::value::RawValue;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::Audience;
use watchpost_domain::json::check_nesting;
use watchpost_domain::limits::MAX_WATCH_ITEMS;
use watchpost_domain::matching::{Bounds, Shape};
use watchpost_service::watches::{ItemInput, NewWatch, WatchPatch, WatchView};
use watchpost_service::{Error, Result};

use super::{NEW, load, path, subpath, subscreen};
use crate::failure::Page;
use crate::fields::Fields;
use crate::pages::catalogue;
use crate::ui::forms::field;
use crate::ui::layout::{USAGE, WATCHES};
use crate::ui::notice::{Done, banner};
use crate::ui::outline::Outline;
use crate::ui::parts::Tone;
use crate::visit::{Visit, done};

pub async fn form(visit: Visit) -> Page {
    visit.require(Scope::WatchesWrite)?;
    let (screen, action, back, submit) = match visit.id.as_str() {
        "" => (WATCHES.titled("New watch"), NEW.to_owned(), WATCHES.path.to_owned(), "Create the watch"),
        _ => {
            let watch = load(&visit).await?;
            (subscreen(&watch, "Add items"), subpath(&watch, "add"), path(&watch.id), "Add the items")
        }
    };
    let types = catalogue::event_types(&visit, Audience::Feed).await?;
    let usage = visit.service.usage(&visit.caller, None).await?;
    let body = html! {
        @if !visit.posted && usage.watch_item_limit.is_some_and(|limit| usage.watch_items >= limit) {
            (banner(Tone::Warn, "Your plan has no free slot for a watch item", "Remove an item, or ask for a larger plan.",
                html! { a.button href=(USAGE.path) { "See usage" } }))
        }
        form.card.sheet method="post" action=(action) enctype="multipart/form-data" {
            (visit.tokens())
            div.padded.stack {
                (selectors(&visit))
                @if !types.is_empty() {
                    (field(&visit, "types", "Events")
                        .hint("Tick none to get every type, future ones too.")
                        .choices(types.iter().map(catalogue::as_choice)))
                }
            }
            footer {
                button.button.primary { (submit) }
                button.button name="preview" value="yes" { "Preview the outline" }
                a.button href=(back) { "Cancel" }
            }
        }
    };
    visit.show(screen.about("Fill in at least one. Each parcel, municipality, key and area is one item."), body)
}

fn selectors(visit: &Visit) -> Markup {
    let outline = read_shape(&visit.form).ok().and_then(|shape| Outline::of(vec![shape]));
    html! {
        @if let Some(outline) = outline { (outline.figure()) }
        (field(visit, "polygon", "Area")
            .example(r#"{"type": "Polygon", "coordinates": [[[21.00, 52.22], [21.03, 52.22], [21.02, 52.24]]]}"#)
            .hint("GeoJSON in WGS 84: a polygon, a feature or a collection, as your GIS tool exports it.")
            .lines(4))
        (field(visit, "file", "Or upload a GeoJSON file").hint("Up to 4 MiB. It takes the place of the text above.").input("file"))
        div.pair {
            (field(visit, "parcel_id", "Parcels").example("146510_8.0502.1/3").hint("Parcel ids, one on each line.").lines(3))
            (field(visit, "gmina_teryt", "Municipalities").example("146501_1").hint("TERYT codes, one on each line.").lines(3))
        }
        (field(visit, "key", "Keys").hint("Anything else that events are tagged with, one on each line.").lines(2))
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

fn read_json(text: &str) -> Result<Box<RawValue>> {
    check_nesting(text.as_bytes()).map_err(|invalid| invalid.at("polygon"))?;
    RawValue::from_string(text.to_owned()).map_err(|error| {
        Error::invalid_field(
            "polygon",
            match text.starts_with('{') {
                true => format!("it is not valid JSON ({error})"),
                false => "it is not GeoJSON; export a shapefile, KML or WKT as GeoJSON in EPSG:4326".to_owned(),
            },
        )
    })
}

async fn read_items(visit: &Visit) -> Result<Vec<ItemInput>> {
    let form = &visit.form;
    let offered = catalogue::event_types(visit, Audience::Feed).await?;
    let types: Vec<_> = offered.into_iter().map(|offer| offer.name).filter(|name| form.has("types", name)).collect();
    if types.len() < form.all("types").count() {
        return Err(Error::invalid_field("types", "one of those is no longer offered; choose again"));
    }
    let item = || ItemInput { types: Some(types.clone()).filter(|types| !types.is_empty()), ..Default::default() };
    let area = form.get("polygon").map(read_json).transpose()?.map(|json| ItemInput { polygon: Some(json), ..item() });
    let keys = form.text("key").lines().map(str::trim).filter(|key| !key.is_empty());
    let items: Vec<_> = (area.into_iter())
        .chain(form.words("parcel_id").map(|id| ItemInput { parcel_id: Some(id.to_owned()), ..item() }))
        .chain(form.words("gmina_teryt").map(|code| ItemInput { gmina_teryt: Some(code.into()), ..item() }))
        .chain(keys.map(|key| ItemInput { key: Some(key.to_owned()), ..item() }))
        .take(MAX_WATCH_ITEMS + 1)
        .collect();
    match items.len() {
        0 => Err(Error::invalid("give an area, a parcel, a municipality or a key")),
        1..=MAX_WATCH_ITEMS => Ok(items),
        _ => Err(Error::invalid("a watch has at most 1,000 items; share these out among several")),
    }
}

async fn store(visit: &Visit) -> Result<(WatchView, Done)> {
    let items = read_items(visit).await?;
    let service = &visit.service;
    if visit.id.is_empty() {
        return Ok((service.create_watch(&visit.caller, &NewWatch { name: None, items }).await?.value, Done::CREATED));
    }
    let patch = WatchPatch { add_items: Some(items), ..Default::default() };
    Ok((service.update_watch(&visit.caller, &visit.id, &patch).await?, Done::SAVED))
}

pub async fn save(mut visit: Visit) -> Page {
    // A browser cannot be given a file back, so its text goes on in the text box.
    if let Some(file) = visit.form.owned("file") {
        if !file.starts_with('{') {
            let reason = "it is not GeoJSON; export a shapefile, GeoPackage or KML as GeoJSON in EPSG:4326";
            return form(visit.refused(Error::invalid_field("file", reason))?).await;
        }
        visit.form.set("polygon", &file);
    }
    let error = match visit.form.get("preview") {
        Some(_) => read_shape(&visit.form).err(),
        None => match store(&visit).await {
            Ok((watch, what)) => return done(&path(watch.id), what),
            Err(error) => Some(error),
        },
    };
    match error {
        Some(error) => form(visit.refused(error)?).await,
        None => form(visit).await,
    }
}

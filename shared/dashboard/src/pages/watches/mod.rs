//! Watches: the parcels, municipalities, areas and keys whose events a customer wants.

mod actions;
mod adding;
mod detail;
mod features;
mod items;
mod list;
mod matches;
pub mod warnings;

use std::fmt::Display;

use axum::Router;
use axum::routing::{get, post};
use maud::Markup;
use watchpost_service::offering::Offering;
use watchpost_service::watches::{ItemView, WatchView};
use watchpost_service::{Result, Service};

use crate::ui::forms::field;
use crate::ui::layout::{Screen, WATCHES};
use crate::ui::map::place;
use crate::visit::Visit;

pub const NEW: &str = "/dashboard/watches/new";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(WATCHES.path, get(list::show))
        .route(NEW, get(adding::form).post(adding::submit))
        .route("/dashboard/watches/{id}", get(detail::show))
        .route("/dashboard/watches/{id}/add", get(adding::form).post(adding::submit))
        .route("/dashboard/watches/{id}/rename", get(actions::rename_form).post(actions::rename))
        .route("/dashboard/watches/{id}/change", post(actions::change))
        .route("/dashboard/watches/{id}/webhook", get(actions::webhook_form).post(actions::add_webhook))
        .route("/dashboard/watches/{id}/delete", get(actions::confirm_deletion).post(actions::delete))
}

pub fn path(id: impl Display) -> String {
    format!("{}/{id}", WATCHES.path)
}

fn subpath(watch: &WatchView, page: &str) -> String {
    format!("{}/{page}", path(&watch.id))
}

async fn load(visit: &Visit) -> Result<WatchView> {
    visit.service.get_watch(&visit.caller, &visit.id).await
}

pub fn subscreen(watch: &WatchView, title: impl Into<String>) -> Screen {
    WATCHES.titled(title).under(name(watch), &path(&watch.id))
}

/// Whether events have a place, and so belong on a map.
fn has_places(offering: Offering) -> bool {
    offering.land || offering.areas
}

/// A watch needs some kind of item, so keys also stand in when events carry nothing else.
fn has_keys(offering: Offering) -> bool {
    offering.keys || !has_places(offering)
}

/// The kinds of item on offer, as the messages name them: `land-keys`.
fn kinds(offering: Offering) -> String {
    let kinds = [("land", offering.land), ("areas", offering.areas), ("keys", has_keys(offering))];
    kinds.into_iter().filter_map(|(kind, is_offered)| is_offered.then_some(kind)).collect::<Vec<_>>().join("-")
}

fn name_field(visit: &Visit) -> Markup {
    let example = if visit.offering.land { t!("watch-name-example-land") } else { t!("watch-name-example") };
    field(visit, "name", t!("watch-name")).example(example).hint(t!("watch-name-hint")).input("text")
}

/// A watch without a name goes by its first item.
pub fn name(watch: &WatchView) -> String {
    if let Some(name) = &watch.name {
        return name.clone();
    }
    let Some(item) = watch.items.first() else { return watch.id.to_string() };
    let (kind, what) = describe(item);
    let first = item.label.clone().unwrap_or_else(|| format!("{kind} {what}"));
    match watch.items.len() {
        0 | 1 => first,
        items => t!("watch-first-and-more", first = first, count = items - 1),
    }
}

fn item_title(item: &ItemView) -> String {
    item.label.clone().unwrap_or_else(|| describe(item).1)
}

/// An item's kind, and what it selects.
fn describe(item: &ItemView) -> (String, String) {
    match item {
        ItemView { parcel_id: Some(id), .. } => (t!("watch-parcel"), id.clone()),
        ItemView { gmina_teryt: Some(code), .. } => (t!("watch-municipality"), code.clone()),
        ItemView { bbox: Some(bounds), .. } => (t!("watch-area"), place(bounds)),
        ItemView { key, .. } => (t!("watch-key"), key.clone().unwrap_or_default()),
    }
}

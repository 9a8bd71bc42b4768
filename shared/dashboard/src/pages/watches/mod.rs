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
use watchpost_service::watches::{ItemView, WatchView};
use watchpost_service::{Result, Service};

use crate::ui::format::count;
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

pub fn subscreen(watch: &WatchView, title: &str) -> Screen {
    WATCHES.titled(title).under(&name(watch), &path(&watch.id))
}

fn name_field(visit: &Visit) -> Markup {
    let hint = "Optional. Without one, the watch goes by its first item.";
    field(visit, "name", "Name").example("Land bank, Mazovia").hint(hint).input("text")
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
        items => format!("{first} and {}", count(items as u64 - 1, "more item", "more items")),
    }
}

fn item_title(item: &ItemView) -> String {
    item.label.clone().unwrap_or_else(|| describe(item).1)
}

/// An item's kind, and what it selects.
fn describe(item: &ItemView) -> (&'static str, String) {
    match item {
        ItemView { parcel_id: Some(id), .. } => ("Parcel", id.clone()),
        ItemView { gmina_teryt: Some(code), .. } => ("Municipality", code.clone()),
        ItemView { bbox: Some(bounds), .. } => ("Area", place(bounds)),
        ItemView { key, .. } => ("Key", key.clone().unwrap_or_default()),
    }
}

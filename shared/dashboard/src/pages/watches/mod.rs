//! Watches: the parcels, municipalities, areas and keys whose events a customer wants.

mod actions;
mod detail;
mod items;
mod list;

use std::fmt::Display;

use axum::Router;
use axum::routing::{get, post};
use watchpost_service::watches::{ItemView, WatchView};
use watchpost_service::{Result, Service};

use crate::ui::format::count;
use crate::ui::layout::{Screen, WATCHES};
use crate::visit::Visit;

pub const NEW: &str = "/dashboard/watches/new";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(WATCHES.path, get(list::show))
        .route(NEW, get(items::form).post(items::save))
        .route("/dashboard/watches/{id}", get(detail::show))
        .route("/dashboard/watches/{id}/add", get(items::form).post(items::save))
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

fn subscreen(watch: &WatchView, title: &str) -> Screen {
    WATCHES.titled(title).under(&name(watch), &path(&watch.id))
}

/// A watch has no name of its own, so it goes by its first item.
fn name(watch: &WatchView) -> String {
    let first = watch.items.first().map(describe).map(|(kind, what)| format!("{kind} {what}")).unwrap_or_default();
    match watch.items.len() {
        0 | 1 => first,
        items => format!("{first} and {}", count(items as u64 - 1, "more item", "more items")),
    }
}

/// An item's kind, and what it selects.
fn describe(item: &ItemView) -> (&'static str, String) {
    match item {
        ItemView { parcel_id: Some(id), .. } => ("Parcel", id.clone()),
        ItemView { gmina_teryt: Some(code), .. } => ("Municipality", code.clone()),
        ItemView { bbox: Some(bounds), .. } => ("Area", crate::ui::outline::place(bounds)),
        ItemView { key, .. } => ("Key", key.clone().unwrap_or_default()),
    }
}

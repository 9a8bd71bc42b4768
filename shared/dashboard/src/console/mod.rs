//! The operator's console, over all workspaces.
//!
//! Here a [`Visit`]'s caller is the operator. A page that shows a customer's own things gets its caller from
//! `Service::acting_for`, and then uses the same use cases and parts as the dashboard.

mod audit;
mod endpoints;
mod event_types;
mod events;
mod keys;
mod overview;
mod search;
mod sources;
mod workspaces;

use std::fmt::Display;

use axum::Router;
use axum::routing::get;
use watchpost_domain::ids::Mode;
use watchpost_domain::time::Timestamp;
use watchpost_service::{Error, Result, Service};

pub use self::events::path_for as event_path_for;
pub use self::search::search_box;
use crate::fields::Fields;
use crate::ui::icons::Icon;
use crate::ui::layout::Section;

const OVERVIEW: Section = Section::new(|| "Overview".into(), "/console", Icon::BARS);
const WORKSPACES: Section = Section::new(|| "Workspaces".into(), "/console/workspaces", Icon::PEOPLE);
const EVENT_TYPES: Section = Section::new(|| "Event types".into(), "/console/event-types", Icon::BRACES);
const SOURCES: Section = Section::new(|| "Sources".into(), "/console/sources", Icon::LAYERS);
const KEYS: Section = Section::new(|| "Operator keys".into(), "/console/keys", Icon::KEY);
const AUDIT: Section = Section::new(|| "Audit log".into(), "/console/audit", Icon::LIST);
pub const SECTIONS: &[Section] = &[OVERVIEW, WORKSPACES, EVENT_TYPES, SOURCES, KEYS, AUDIT];

pub fn routes() -> Router<Service> {
    Router::new()
        .route(OVERVIEW.path, get(overview::show))
        .route(SOURCES.path, get(sources::show))
        .route(AUDIT.path, get(audit::show))
        .route(search::PATH, get(search::show))
        .merge(events::routes())
        .merge(workspaces::routes())
        .merge(endpoints::routes())
        .merge(event_types::routes())
        .merge(keys::routes())
}

/// The id may hold `|`, `+` or `@`.
pub fn workspace_path(id: &str) -> String {
    format!("{}/{}", WORKSPACES.path, String::from_iter(form_urlencoded::byte_serialize(id.as_bytes())))
}

/// It finds the endpoint in either mode.
pub fn endpoint_path(workspace_id: &str, id: impl Display) -> String {
    format!("{}/endpoints/{id}", workspace_path(workspace_id))
}

fn event_path(id: impl Display) -> String {
    format!("/console/events/{id}")
}

/// The mode that a query or a form asks for.
fn mode_of(fields: &Fields) -> Mode {
    if fields.has("mode", "test") { Mode::Test } else { Mode::Live }
}

/// The `mode` of a link. Live is left out.
fn mode_parameter(mode: Mode) -> (&'static str, Option<&'static str>) {
    ("mode", (mode == Mode::Test).then_some("test"))
}

/// The start of the day in a form's date field, by UTC.
fn read_day(form: &Fields, name: &str) -> Result<Option<Timestamp>> {
    let read = |day| format!("{day}T00:00:00Z").parse().map_err(|_| Error::invalid_field(name, "give a date"));
    form.get(name).map(read).transpose()
}

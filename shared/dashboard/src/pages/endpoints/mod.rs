//! Endpoints: subscriptions, and the webhooks of watches, which share all but their list and their creation.

mod actions;
mod detail;
mod edit;
mod example;
mod list;
mod missed;
mod progress;
mod recovery;
mod replay;
mod secret;
mod settings;
mod trouble;

use std::fmt::Display;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::endpoint::{IncidentStatus, Status};
use watchpost_domain::guard::host_of;
use watchpost_service::endpoints::{EndpointView, IncidentView};
use watchpost_service::{Error, RefusalKind, Result, Service};

pub use self::detail::{incident_history, settings as settings_card};
pub use self::missed::{ask_why, title as absence_title, why_path};
pub use self::recovery::offer as offer_recovery;
pub use self::secret::show_first as show_secret;
pub use self::settings::{Controls, controls, url_field};
pub use self::trouble::banners as trouble_banners;
use crate::ui::layout::{ENDPOINTS, Screen, Section, WATCHES};
use crate::ui::parts::{Tone, badge, status_badge};
use crate::visit::Visit;

pub const NEW: &str = "/dashboard/endpoints/new";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(ENDPOINTS.path, get(list::show))
        .route(NEW, get(edit::new_form).post(edit::create))
        .route("/dashboard/endpoints/{id}", get(detail::show))
        .route("/dashboard/endpoints/{id}/edit", get(edit::edit_form).post(edit::save))
        .route("/dashboard/endpoints/{id}/explain", get(missed::show))
        .route("/dashboard/endpoints/{id}/pause", post(actions::pause))
        .route("/dashboard/endpoints/{id}/resume", post(actions::resume))
        .route("/dashboard/endpoints/{id}/test", post(actions::test))
        .route("/dashboard/endpoints/{id}/example", get(example::choose))
        .route("/dashboard/endpoints/{id}/acknowledge", post(actions::acknowledge))
        .route("/dashboard/endpoints/{id}/delete", get(actions::confirm_deletion).post(actions::delete))
        .route("/dashboard/endpoints/{id}/secret", post(secret::show_again))
        .route("/dashboard/endpoints/{id}/rotate", post(secret::stage))
        .route("/dashboard/endpoints/{id}/activate-secret", post(secret::activate))
        .route("/dashboard/endpoints/{id}/discard-secret", post(secret::discard))
        .route("/dashboard/endpoints/{id}/recover", get(recovery::form).post(recovery::start))
        .route("/dashboard/endpoints/{id}/recovery", get(progress::of_recovery))
        .route("/dashboard/endpoints/{id}/replay", get(replay::form).post(replay::start))
        .route("/dashboard/endpoints/{id}/replaying", get(progress::of_replay))
}

pub fn path(id: impl Display) -> String {
    format!("{}/{id}", ENDPOINTS.path)
}

fn subpath(endpoint: &EndpointView, page: &str) -> String {
    format!("{}/{page}", path(&endpoint.id))
}

async fn load(visit: &Visit) -> Result<EndpointView> {
    visit.service.get_endpoint(&visit.caller, &visit.id).await
}

/// For the pages that exist only to change it.
async fn load_to_change(visit: &Visit, needed: Capability) -> Result<EndpointView> {
    let endpoint = load(visit).await?;
    require(visit, Scope::to_write(endpoint.id.kind()), needed).map(|()| endpoint)
}

fn require(visit: &Visit, scope: Scope, needed: Capability) -> Result<()> {
    visit.require(scope)?;
    if visit.caller.is_capable_of(needed) {
        return Ok(());
    }
    let lacking = t!("endpoints-lacks-capability", capability = needed.to_string());
    Err(Error::refused(RefusalKind::Forbidden, "insufficient_scope", lacking))
}

/// Whether the visitor may do to it what takes that capability.
pub fn may(visit: &Visit, endpoint: &EndpointView, needed: Capability) -> bool {
    visit.can(Scope::to_write(endpoint.id.kind())) && visit.caller.is_capable_of(needed)
}

fn section(endpoint: &EndpointView) -> Section {
    if endpoint.watch_id.is_some() { WATCHES } else { ENDPOINTS }
}

/// The head of a page below the endpoint's own.
fn subscreen(endpoint: &EndpointView, title: impl Into<String>) -> Screen {
    section(endpoint).titled(title).under(name(endpoint), &path(&endpoint.id))
}

pub fn name(endpoint: &EndpointView) -> String {
    let described = endpoint.description.clone().filter(|description| !description.is_empty());
    described.or_else(|| host_of(&endpoint.url)).unwrap_or_else(|| endpoint.id.to_string())
}

pub fn unresolved(endpoint: &EndpointView) -> Option<&IncidentView> {
    endpoint.incident.as_ref().filter(|incident| incident.status != IncidentStatus::Resolved)
}

/// Its status, unless it is active and failing.
pub fn health(endpoint: &EndpointView) -> Markup {
    match (endpoint.status, unresolved(endpoint)) {
        (Status::Active, Some(_)) => badge(Tone::Bad, t!("endpoints-failing")),
        (status, _) => status_badge(status),
    }
}

/// Its name and URL, as the link of a row.
pub fn summary(endpoint: &EndpointView) -> Markup {
    html! { div { a.row-link href=(path(&endpoint.id)) { (name(endpoint)) } small.clipped { (endpoint.url) } } }
}

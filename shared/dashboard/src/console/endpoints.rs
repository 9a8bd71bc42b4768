//! A workspace's endpoints, as support needs to see them. They are changed in the customer's dashboard.

use axum::Router;
use axum::routing::get;
use maud::{Markup, html};
use watchpost_domain::ids::{EndpointKind, Mode};
use watchpost_service::deliveries::DeliveryFilter;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::{Caller, Result, Service};

use super::workspaces::{load, subscreen, view_as_button};
use super::{endpoint_path, mode_of, mode_parameter, workspace_path};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::deliveries::brief_table;
use crate::pages::endpoints::{self, health, incident_history, name, settings_card, trouble_banners};
use crate::ui::format::relative;
use crate::ui::parts::{Tone, badge, card, pager};
use crate::visit::{Visit, first, if_found};

const ON_A_WORKSPACES_PAGE: u64 = 10;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/console/workspaces/{id}/endpoints", get(list))
        .route("/console/workspaces/{id}/endpoints/{endpoint}", get(show))
}

fn list_path(workspace_id: &str) -> String {
    format!("{}/endpoints", workspace_path(workspace_id))
}

fn title(kind: EndpointKind) -> &'static str {
    match kind {
        EndpointKind::Subscription => "Endpoints",
        EndpointKind::Watch => "Webhooks of watches",
    }
}

fn table(visit: &Visit, endpoints: &[EndpointView]) -> Markup {
    html! {
        @if endpoints.is_empty() { p.padded.ruled.muted { "None." } }
        table {
            tbody {
                @for endpoint in endpoints {
                    tr.linked {
                        td.main {
                            a.row-link href=(endpoint_path(&visit.id, &endpoint.id)) { (name(endpoint)) }
                            small.clipped { (endpoint.url) }
                        }
                        td { (health(endpoint)) }
                        td.end.optional { (relative(endpoint.created_at, visit.now)) }
                    }
                }
            }
        }
    }
}

/// The newest of one kind, for the workspace's page. Most workspaces have no watches, and so no card for them.
pub async fn newest(visit: &Visit, customer: &Caller, kind: EndpointKind) -> Result<Markup> {
    let page = visit.service.list_endpoints(customer, kind, &first(ON_A_WORKSPACES_PAGE)).await?;
    let is_watch = kind == EndpointKind::Watch;
    if is_watch && page.result.is_empty() && page.next_offset.is_none() {
        return Ok(html! {});
    }
    let all =
        link(&list_path(&visit.id), &[("of", is_watch.then_some("watches")), mode_parameter(mode_of(&visit.query))]);
    let more = html! { @if page.next_offset.is_some() { a href=(all) { "View all" } } };
    Ok(card(title(kind), more, table(visit, &page.result)))
}

async fn list(visit: Visit) -> Page {
    let workspace = load(&visit).await?;
    let kind = if visit.query.has("of", "watches") { EndpointKind::Watch } else { EndpointKind::Subscription };
    let mode = mode_of(&visit.query);
    let customer = visit.service.acting_for(&visit.caller, &visit.id, mode).await?;
    let page = visit.service.list_endpoints(&customer, kind, &visit.paging()).await?;
    let body = html! {
        (card(if mode == Mode::Test { "In test mode" } else { "In live mode" }, html! {}, table(&visit, &page.result)))
        (pager(&visit, &list_path(&visit.id), &["of", "mode"], page.next_offset.as_deref()))
    };
    visit.show(subscreen(&workspace, title(kind)), body)
}

/// The endpoint, and the caller of the mode that has it.
async fn find(visit: &Visit) -> Result<(EndpointView, Caller)> {
    let in_mode = |mode| async move {
        let customer = visit.service.acting_for(&visit.caller, &visit.id, mode).await?;
        Ok((visit.service.get_endpoint(&customer, visit.parameter("endpoint")).await?, customer))
    };
    match if_found(in_mode(Mode::Live).await)? {
        Some(found) => Ok(found),
        None => in_mode(Mode::Test).await,
    }
}

async fn show(visit: Visit) -> Page {
    let workspace = load(&visit).await?;
    let (endpoint, customer) = find(&visit).await?;
    let mode = customer.mode().unwrap_or_default();
    let filter = DeliveryFilter { subscription_id: Some(endpoint.id.to_string()), ..Default::default() };
    let deliveries = visit.service.list_deliveries(&customer, &filter, &visit.short_paging()).await?;
    let incidents = visit.service.list_incidents(&customer, endpoint.id.as_str(), &first(5)).await?.result;
    let body = html! {
        (trouble_banners(&visit, &endpoint))
        div.columns {
            div.stack {
                (card("Deliveries", html! {}, brief_table(&visit, &deliveries.result, None)))
                (pager(&visit, &endpoint_path(&workspace.id, &endpoint.id), &[], deliveries.next_offset.as_deref()))
            }
            div.stack { (settings_card(&visit, &endpoint)) (incident_history(&visit, &incidents)) }
        }
    };
    let about = html! {
        (health(&endpoint))
        @if mode == Mode::Test { (badge(Tone::Warn, "Test mode")) }
        code { (endpoint.url) }
    };
    let view_as = view_as_button(&visit, mode, Some(&endpoints::path(&endpoint.id)));
    visit.show(subscreen(&workspace, &name(&endpoint)).about(about).actions(view_as), body)
}

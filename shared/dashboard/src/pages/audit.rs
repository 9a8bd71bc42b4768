//! Who changed what.

use maud::{Markup, html};
use watchpost_domain::ids::{DeliveryId, EndpointId, WatchId};
use watchpost_service::audit::{AuditEntryView, OPERATOR_ACTOR_PREFIX};
use watchpost_service::listing::Paging;

use super::{deliveries, endpoints, watches};
use crate::failure::Page;
use crate::ui::format::{exact, relative};
use crate::ui::layout::AUDIT;
use crate::ui::parts::empty;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let entries = visit.service.audit_log(&visit.caller, &Paging::default()).await?.result;
    let body = html! {
        section.card {
            @if entries.is_empty() {
                (empty(AUDIT.icon, t!("audit-empty"), t!("audit-empty-advice"), html! {}))
            } @else {
                table {
                    thead {
                        tr {
                            th { (t!("audit-action")) }
                            th.optional { (t!("audit-by")) }
                            th.end { (t!("audit-when")) }
                        }
                    }
                    tbody { @for entry in &entries { (row(&visit, entry)) } }
                }
            }
        }
    };
    visit.show(AUDIT.screen().about(t!("audit-about")), body)
}

fn row(visit: &Visit, entry: &AuditEntryView) -> Markup {
    let operator = entry.actor.strip_prefix(OPERATOR_ACTOR_PREFIX);
    let name = entry.user.clone().or_else(|| operator.map(|_| t!("audit-provider")));
    let actor = html! { code { (operator.unwrap_or(&entry.actor)) } };
    html! {
        tr {
            td.main {
                strong { (describe(&entry.action)) }
                small { a href=[page_of(&entry.target_id)] { code { (entry.target_id) } } }
                @if let Some(user) = &entry.user { small.clipped.phone-only { (user) } }
            }
            td.optional {
                @match name {
                    Some(name) => { div.name title=(name) { (name) } small { (actor) } },
                    None => (actor),
                }
            }
            td.end { (relative(entry.created_at, visit.now)) small.optional { (exact(entry.created_at)) } }
        }
    }
}

pub fn describe(action: &str) -> String {
    match action {
        "dashboard.viewed" => t!("audit-dashboard-viewed"),
        "delivery.retried" => t!("audit-delivery-retried"),
        "endpoint.created" => t!("audit-endpoint-created"),
        "endpoint.deleted" => t!("audit-endpoint-deleted"),
        "endpoint.enabled" => t!("audit-endpoint-enabled"),
        "endpoint.paused" => t!("audit-endpoint-paused"),
        "endpoint.recovered" => t!("audit-endpoint-recovered"),
        "endpoint.replayed" => t!("audit-endpoint-replayed"),
        "endpoint.tested" => t!("audit-endpoint-tested"),
        "endpoint.updated" => t!("audit-endpoint-updated"),
        "incident.acknowledged" => t!("audit-incident-acknowledged"),
        "rotation.activated" => t!("audit-rotation-activated"),
        "rotation.cancelled" => t!("audit-rotation-cancelled"),
        "rotation.staged" => t!("audit-rotation-staged"),
        "secret.rotated" => t!("audit-secret-rotated"),
        "watch.created" => t!("audit-watch-created"),
        "watch.deleted" => t!("audit-watch-deleted"),
        "watch.updated" => t!("audit-watch-updated"),
        "watchlist.created" => t!("audit-watchlist-created"),
        "watchlist.deleted" => t!("audit-watchlist-deleted"),
        "watchlist.updated" => t!("audit-watchlist-updated"),
        "watchlists.imported" => t!("audit-watchlists-imported"),
        other => other.to_owned(),
    }
}

fn page_of(id: &str) -> Option<String> {
    (EndpointId::parse(id).map(endpoints::path))
        .or_else(|| DeliveryId::parse(id).map(deliveries::path))
        .or_else(|| WatchId::parse(id).map(watches::path))
}

//! Who changed what.

use maud::html;
use watchpost_domain::ids::{DeliveryId, EndpointId, WatchId};
use watchpost_service::audit::OPERATOR_ACTOR_PREFIX;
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
                (empty(AUDIT.icon, "Nothing has been changed yet", "Changes made here or through the API are listed for 30 days.", html! {}))
            } @else {
                table {
                    thead { tr { th { "Action" } th.optional { "By" } th.end { "When" } } }
                    tbody {
                        @for entry in &entries {
                            tr {
                                td.main {
                                    strong { (describe(&entry.action)) }
                                    small { a href=[page_of(&entry.target_id)] { code { (entry.target_id) } } }
                                }
                                td.optional {
                                    @match entry.actor.strip_prefix(OPERATOR_ACTOR_PREFIX) {
                                        Some(actor) => { "Your provider" small { code { (actor) } } },
                                        None => code { (entry.actor) },
                                    }
                                }
                                td.end { (relative(entry.created_at, visit.now)) small.optional { (exact(entry.created_at)) } }
                            }
                        }
                    }
                }
            }
        }
    };
    visit.show(
        AUDIT.screen().about("The 100 newest changes, each with an identifier of the key or link that made it."),
        body,
    )
}

pub fn describe(action: &str) -> &str {
    match action {
        "dashboard.viewed" => "Opened the dashboard",
        "delivery.retried" => "Retried a delivery",
        "endpoint.created" => "Created an endpoint",
        "endpoint.deleted" => "Deleted an endpoint",
        "endpoint.enabled" => "Resumed an endpoint",
        "endpoint.paused" => "Paused an endpoint",
        "endpoint.recovered" => "Started a recovery",
        "endpoint.replayed" => "Sent events again",
        "endpoint.tested" => "Sent a test event",
        "endpoint.updated" => "Changed an endpoint",
        "incident.acknowledged" => "Acknowledged an incident",
        "rotation.activated" => "Activated a new secret",
        "rotation.cancelled" => "Discarded a new secret",
        "rotation.staged" => "Made a new secret",
        "secret.rotated" => "Replaced a secret",
        "watch.created" => "Created a watch",
        "watch.deleted" => "Deleted a watch",
        "watch.updated" => "Changed a watch",
        "watchlist.created" => "Created a watchlist",
        "watchlist.deleted" => "Deleted a watchlist",
        "watchlist.updated" => "Changed a watchlist",
        "watchlists.imported" => "Imported watchlists",
        other => other,
    }
}

fn page_of(id: &str) -> Option<String> {
    (EndpointId::parse(id).map(endpoints::path))
        .or_else(|| DeliveryId::parse(id).map(deliveries::path))
        .or_else(|| WatchId::parse(id).map(watches::path))
}

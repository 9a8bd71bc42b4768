//! The endpoints that have an unresolved incident.

use maud::{Markup, html};
use watchpost_domain::endpoint::{IncidentStatus, Status};
use watchpost_service::health::{HealthView, OpenIncident};
use watchpost_service::listing::Listing;

use super::health::qualified;
use crate::console::endpoint_path;
use crate::ui::explain::explain;
use crate::ui::explain_detail::explain_detail;
use crate::ui::format::{number, relative};
use crate::ui::icons::Icon;
use crate::ui::parts::{Tone, badge, card, empty, status_badge, tile};
use crate::visit::Visit;

fn is_whole(visit: &Visit, page: &Listing<OpenIncident>) -> bool {
    visit.query.get("offset").is_none() && page.next_offset.is_none()
}

/// The list is newer than the survey's count, and the two must not disagree on one page.
pub fn count_tile(visit: &Visit, page: &Listing<OpenIncident>, health: &HealthView) -> Markup {
    let listed = page.result.len() as u64;
    let failing = match &health.incidents {
        _ if is_whole(visit, page) => number(listed),
        counted if counted.count <= listed => format!("{listed}+"),
        counted => qualified(counted.count, counted.accuracy),
    };
    tile("Failing endpoints", failing, "With an unresolved incident")
}

pub fn table(visit: &Visit, page: &Listing<OpenIncident>) -> Markup {
    if page.result.is_empty() && is_whole(visit, page) {
        let advice = "An endpoint appears here from when an incident opens until a delivery to it succeeds.";
        return html! { section.card { (empty(Icon::CHECK, "Nobody is failing", advice, html! {})) } };
    }
    let table = html! {
        table {
            thead { tr { th { "Workspace" } th { "Cause" } th.optional { "Status" } th.end { "Since" } } }
            tbody { @for incident in &page.result { (row(visit, incident)) } }
        }
    };
    card("Failing now", html! {}, table)
}

fn row(visit: &Visit, incident: &OpenIncident) -> Markup {
    html! {
        tr.linked {
            td.main {
                a.row-link href=(endpoint_path(&incident.workspace_id, &incident.endpoint_id)) { (incident.workspace_name) }
                small.clipped { (incident.host) @if incident.watch_id.is_some() { ", for a watch" } }
            }
            td.cause {
                (cause(incident))
                @if let Some(status) = incident.last_http_status { small { "HTTP " (status) } }
            }
            td.optional {
                @match (incident.endpoint_status, incident.status) {
                    (Status::Active, IncidentStatus::Acknowledged) => (badge(Tone::Warn, "Acknowledged")),
                    (Status::Active, _) => (badge(Tone::Bad, "Failing")),
                    (status, _) => (status_badge(status)),
                }
            }
            td.end { (relative(incident.opened_at, visit.now)) }
        }
    }
}

fn cause(incident: &OpenIncident) -> &'static str {
    match (incident.last_error_detail, incident.last_error_code) {
        (Some(detail), _) => explain_detail(detail).title,
        (None, Some(code)) => explain(code, incident.last_http_status).title,
        (None, None) => "Unknown",
    }
}

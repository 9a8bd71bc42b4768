//! The endpoints that have an unresolved incident, and those whose deliveries have been given up on.

use maud::{Markup, html};
use watchpost_domain::attempt::{ErrorCode, ErrorDetail};
use watchpost_domain::endpoint::{IncidentStatus, Status};
use watchpost_service::health::{Failures, HealthView, OpenIncident};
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

pub fn table(visit: &Visit, page: &Listing<OpenIncident>, failures: &Failures) -> Markup {
    if page.result.is_empty() && is_whole(visit, page) {
        if !failures.endpoints.is_empty() {
            return html! {};
        }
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
            (cause(incident.last_error_code, incident.last_http_status, incident.last_error_detail))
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

pub fn given_up(visit: &Visit, failures: &Failures) -> Markup {
    let table = html! {
        table {
            thead { tr { th { "Workspace" } th { "Latest cause" } th.optional { "Latest" } th.end { "Failed" } } }
            tbody {
                @for it in &failures.endpoints {
                    tr.linked {
                        td.main {
                            a.row-link href=(endpoint_path(&it.workspace_id, &it.endpoint_id)) { (it.workspace_name) }
                            small.clipped { (it.endpoint_id) }
                        }
                        (cause(it.last_error_code, it.last_http_status, it.last_error_detail))
                        td.optional { (relative(it.last_failed_at, visit.now)) }
                        td.end { (number(it.failed as u64)) }
                    }
                }
            }
        }
    };
    let note = html! { @if failures.truncated { span.muted { "There are more" } } };
    html! { @if !failures.endpoints.is_empty() { (card("Given up in the last day", note, table)) } }
}

fn cause(code: Option<ErrorCode>, http_status: Option<u16>, detail: Option<ErrorDetail>) -> Markup {
    let title = match (detail, code) {
        (Some(detail), _) => explain_detail(detail).title,
        (None, Some(code)) => explain(code, http_status).title,
        (None, None) => "Unknown".into(),
    };
    html! { td.cause { (title) @if let Some(status) = http_status { small { "HTTP " (status) } } } }
}

//! The first page: how deliveries are going, and what needs attention.

use maud::{Markup, html};
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::endpoint::IncidentStatus;
use watchpost_service::endpoints::EndpointView;

use super::traffic::Traffic;
use super::watches::warnings;
use super::{catalogue, deliveries, endpoints, standing};
use crate::failure::Page;
use crate::ui::explain::explain_failure;
use crate::ui::format::{number, relative};
use crate::ui::icons::Icon;
use crate::ui::layout::{DELIVERIES, ENDPOINTS, OVERVIEW, USAGE, WATCHES, WATCHLISTS};
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card, empty, new_button, tile};
use crate::visit::{Visit, go_to};

const SHOWN_INCIDENTS: usize = 3;
const SHOWN_WARNINGS: usize = 4;
const SHOWN_ENDPOINTS: usize = 6;

pub async fn show(visit: Visit) -> Page {
    if !visit.sees_deliveries() {
        let sees_watchlists = visit.offering.prices && visit.can(Scope::WatchlistsRead);
        return go_to(if sees_watchlists { WATCHLISTS.path } else { USAGE.path });
    }
    let traffic = Traffic::load(&visit, None).await?;
    let usage = visit.service.usage(&visit.caller, None).await?;
    let subscriptions = catalogue::subscriptions(&visit).await?;
    let late = visit.service.late_types(&visit.caller).await?;
    let sum_up = |watch| (warnings::late_for(&watch, &late), (warnings::elsewhere(&visit, &watch), watch.webhook));
    let watches = catalogue::watches(&visit, sum_up).await?;
    let is_partial = subscriptions.next_offset.is_some() || watches.next_offset.is_some();
    let (late, (warnings, webhooks)): (Vec<_>, (Vec<_>, Vec<_>)) = watches.result.into_iter().unzip();
    let late = warnings::late_data(&late.into_iter().flatten().collect());
    let warnings = Vec::from_iter(late.into_iter().chain(warnings.concat()));
    let attention = html! { (standing::banners(&visit, &usage)) (watch_warnings(&warnings)) };
    let mut all = subscriptions.result;
    all.extend(webhooks.into_iter().flatten());
    let screen = OVERVIEW.screen().about(t!("overview-about"));
    if all.is_empty() && traffic.latest.is_empty() {
        return visit.show(screen, html! { (attention) (first_steps(&visit)) });
    }
    all.sort_by_key(|endpoint| endpoints::unresolved(endpoint).is_none());
    let incidents: Vec<_> = all.iter().filter_map(endpoints::unresolved).collect();
    let unseen = incidents.iter().filter(|incident| incident.status == IncidentStatus::Open).count();
    let incident_note = match (incidents.len(), unseen) {
        _ if is_partial => t!("overview-among-newest"),
        (0, _) if !warnings.is_empty() => t!("overview-watch-needs-attention"),
        (0, _) => t!("overview-none-failing"),
        (_, 0) => t!("overview-all-acknowledged"),
        _ => t!("overview-unacknowledged", count = unseen),
    };
    let incident_note = standing::stoppage(&visit, &usage).unwrap_or(incident_note);
    let body = html! {
        (attention)
        div.tiles {
            (traffic.tiles(&visit))
            (tile(t!("overview-open-incidents"), number(incidents.len() as u64), incident_note))
        }
        @for endpoint in all.iter().take(SHOWN_INCIDENTS) { (incident(&visit, endpoint)) }
        (traffic.chart(&visit, OVERVIEW.path))
        div.columns {
            (card(
                t!("overview-latest"),
                html! { a href=(DELIVERIES.path) { (t!("overview-view-all")) } },
                deliveries::brief_table(&visit, &traffic.latest, Some(&all)),
            ))
            div.stack { (endpoint_list(&visit, &all, incidents.len().max(SHOWN_ENDPOINTS))) (traffic.errors()) }
        }
    };
    let create = html! { @if may_add_endpoint(&visit) { (new_button(t!("overview-new-endpoint"), endpoints::NEW)) } };
    visit.show(screen.actions(create).live_if(traffic.is_fresh(&visit)), body)
}

pub fn may_add_endpoint(visit: &Visit) -> bool {
    visit.can(Scope::WebhooksWrite) && visit.caller.is_capable_of(Capability::ManageEndpoint)
}

fn watch_warnings(warnings: &[Markup]) -> Markup {
    html! {
        @for warning in warnings.iter().take(SHOWN_WARNINGS) { (warning) }
        @if let more @ 1.. = warnings.len().saturating_sub(SHOWN_WARNINGS) {
            p { a href=(WATCHES.path) { (t!("overview-more-warnings", count = more)) } }
        }
    }
}

fn incident(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let Some(incident) = endpoints::unresolved(endpoint) else { return html! {} };
    let tone = if incident.status == IncidentStatus::Open { Tone::Bad } else { Tone::Warn };
    let detail = html! {
        (t_html!("overview-began", when = relative(incident.opened_at, visit.now))) " "
        @if let Some(code) = endpoint.last_error_code.or(incident.error_code) { (explain_failure(code, endpoint.last_failure).meaning) }
    };
    let look = html! { a.button href=(endpoints::path(&endpoint.id)) { (t!("overview-look")) } };
    banner(tone, t!("overview-failing", name = endpoints::name(endpoint)), detail, look)
}

fn endpoint_list(visit: &Visit, all: &[EndpointView], most: usize) -> Markup {
    let rows = html! {
        ul.rows {
            @for endpoint in all.iter().take(most) {
                li.linked { (endpoints::summary(endpoint)) (endpoints::health(endpoint)) }
            }
            @if all.is_empty() { li.muted { (t!("overview-no-endpoints")) } }
        }
    };
    let view_all =
        html! { @if visit.can(Scope::WebhooksRead) { a href=(ENDPOINTS.path) { (t!("overview-view-all")) } } };
    card(ENDPOINTS.name(), view_all, rows)
}

fn first_steps(visit: &Visit) -> Markup {
    let start = html! {
        @if may_add_endpoint(visit) { (new_button(t!("overview-new-endpoint"), endpoints::NEW)) }
        @else if visit.offering.feed && visit.can(Scope::WatchesWrite) {
            (new_button(t!("overview-new-watch"), super::watches::NEW))
        }
    };
    let advice = t!("overview-first-advice");
    html! {
        section.card {
            (empty(Icon::SEND, t!("overview-first"), advice, start))
            ol.steps {
                li { strong { (t!("overview-step-add")) } p { (t!("overview-step-add-about")) } }
                li { strong { (t!("overview-step-verify")) } p { (t!("overview-step-verify-about")) } }
                li { strong { (t!("overview-step-test")) } p { (t!("overview-step-test-about")) } }
            }
        }
    }
}

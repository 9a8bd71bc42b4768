//! The first page: how deliveries are going, and what needs attention.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::IncidentStatus;
use watchpost_service::endpoints::EndpointView;

use super::traffic::Traffic;
use super::watches::warnings;
use super::{catalogue, deliveries, endpoints, standing};
use crate::failure::Page;
use crate::ui::explain::explain;
use crate::ui::format::{count, relative};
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
        return go_to(if visit.can(Scope::WatchlistsRead) { WATCHLISTS.path } else { USAGE.path });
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
    let screen = OVERVIEW.screen().about("How your webhooks are doing.");
    if all.is_empty() && traffic.latest.is_empty() {
        return visit.show(screen, html! { (attention) (first_steps(&visit)) });
    }
    all.sort_by_key(|endpoint| endpoints::unresolved(endpoint).is_none());
    let incidents: Vec<_> = all.iter().filter_map(endpoints::unresolved).collect();
    let unseen = incidents.iter().filter(|incident| incident.status == IncidentStatus::Open).count();
    let incident_note = match (incidents.len(), unseen) {
        _ if is_partial => "Among your newest endpoints".to_owned(),
        (0, _) if !warnings.is_empty() => "But a watch needs attention".to_owned(),
        (0, _) => "No endpoint is failing".to_owned(),
        (_, 0) => "All acknowledged".to_owned(),
        _ => format!("{unseen} not acknowledged"),
    };
    let incident_note = standing::stoppage(&visit, &usage).map_or(incident_note, str::to_owned);
    let body = html! {
        (attention)
        div.tiles { (traffic.tiles(&visit)) (tile("Open incidents", incidents.len(), incident_note)) }
        @for endpoint in all.iter().take(SHOWN_INCIDENTS) { (incident(&visit, endpoint)) }
        (traffic.chart(&visit, OVERVIEW.path))
        div.columns {
            (card(
                "Latest deliveries",
                html! { a href=(DELIVERIES.path) { "View all" } },
                deliveries::brief_table(&visit, &traffic.latest, Some(&all)),
            ))
            div.stack { (endpoint_list(&visit, &all, incidents.len().max(SHOWN_ENDPOINTS))) (traffic.errors()) }
        }
    };
    let create = html! { @if visit.can(Scope::WebhooksWrite) { (new_button("New endpoint", endpoints::NEW)) } };
    visit.show(screen.actions(create).live_if(traffic.is_fresh(&visit)), body)
}

fn watch_warnings(warnings: &[Markup]) -> Markup {
    html! {
        @for warning in warnings.iter().take(SHOWN_WARNINGS) { (warning) }
        @if let more @ 1.. = warnings.len().saturating_sub(SHOWN_WARNINGS) {
            p { a href=(WATCHES.path) { (count(more as u64, "more warning", "more warnings")) " about your watches" } }
        }
    }
}

fn incident(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let Some(incident) = endpoints::unresolved(endpoint) else { return html! {} };
    let tone = if incident.status == IncidentStatus::Open { Tone::Bad } else { Tone::Warn };
    let detail = html! {
        "It began " (relative(incident.opened_at, visit.now)) ". "
        @if let Some(code) = endpoint.last_error_code.or(incident.error_code) { (explain(code, None).meaning) }
    };
    let look = html! { a.button href=(endpoints::path(&endpoint.id)) { "Look into it" } };
    banner(tone, &format!("{} is failing", endpoints::name(endpoint)), detail, look)
}

fn endpoint_list(visit: &Visit, all: &[EndpointView], most: usize) -> Markup {
    let rows = html! {
        ul.rows {
            @for endpoint in all.iter().take(most) {
                li.linked { (endpoints::summary(endpoint)) (endpoints::health(endpoint)) }
            }
            @if all.is_empty() { li.muted { "There are none at the moment." } }
        }
    };
    card("Endpoints", html! { @if visit.can(Scope::WebhooksRead) { a href=(ENDPOINTS.path) { "View all" } } }, rows)
}

fn first_steps(visit: &Visit) -> Markup {
    let start = html! {
        @if visit.can(Scope::WebhooksWrite) { (new_button("New endpoint", endpoints::NEW)) }
        @else if visit.can(Scope::WatchesWrite) { (new_button("New watch", super::watches::NEW)) }
    };
    let advice =
        "Tell us where to send events. We sign each one, retry it if it fails, and show you here what happened.";
    html! {
        section.card {
            (empty(Icon::SEND, "Receive your first webhook", advice, start))
            ol.steps {
                li { strong { "Add an endpoint" } p { "Give an HTTPS URL and choose the events that it gets." } }
                li { strong { "Verify the signature" } p { "Your secret works with any Standard Webhooks library." } }
                li { strong { "Send a test" } p { "See the payload, and your server's status, within seconds." } }
            }
        }
    }
}

//! Why an endpoint is not getting its events, and the way out.

use maud::{Markup, html};
use watchpost_domain::endpoint::{DisabledReason, IncidentStatus, Status};
use watchpost_service::deliveries::DeliveryView;
use watchpost_service::endpoints::EndpointView;

use super::{may_change, subpath, unresolved};
use crate::site::Site;
use crate::ui::explain::explain_after;
use crate::ui::format::relative;
use crate::ui::forms::{action, post};
use crate::ui::layout::USAGE;
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::visit::Visit;

pub fn banners(visit: &Visit, endpoint: &EndpointView, latest: &[DeliveryView]) -> Markup {
    html! { (incident(visit, endpoint, latest)) (hold_up(visit, endpoint)) }
}

fn incident(visit: &Visit, endpoint: &EndpointView, latest: &[DeliveryView]) -> Markup {
    let Some(incident) = unresolved(endpoint) else { return html! {} };
    let last_attempt = latest.iter().flat_map(|delivery| &delivery.attempt_history).max_by_key(|a| a.finished_at);
    let why = endpoint.last_error_code.or(incident.error_code).map(|code| explain_after(code, last_attempt));
    let detail = html! {
        "It began " (relative(incident.opened_at, visit.now)) ". "
        @if let Some(why) = why { (why.advice(visit.site)) }
    };
    if incident.status == IncidentStatus::Acknowledged {
        return banner(Tone::Warn, "An acknowledged incident is not resolved yet", detail, html! {});
    }
    let acknowledge = html! {
        @if may_change(visit, endpoint) {
            (post(visit, &subpath(endpoint, "acknowledge"), html! {
                button.button name="incident_id" value=(incident.id) title="Stops the daily reminders" { "Acknowledge" }
            }))
        }
    };
    banner(Tone::Bad, "An incident is open", detail, acknowledge)
}

/// What keeps deliveries from being attempted at all.
fn hold_up(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let resume =
        |label| html! { @if may_change(visit, endpoint) { (action(visit, &subpath(endpoint, "resume"), label)) } };
    match (endpoint.status, endpoint.cooldown_until) {
        (Status::Active, None) => html! {},
        (Status::Active, Some(until)) => {
            let detail = html! {
                "Deliveries wait, and use up no attempts. "
                @if until > visit.now { "One is tried again " (relative(until, visit.now)) "." }
                @else { "The next one that is due goes first, and its success releases the rest." }
            };
            banner(Tone::Neutral, "Cooling down after failures", detail, resume("Resume now"))
        }
        (Status::Paused, _) => {
            let detail = html! {
                @if let Some(reason) = endpoint.svix.as_ref().and_then(|svix| svix.paused_reason.as_ref()) { (reason) " " }
                "Queued deliveries are held. New events are skipped, and can be recovered for seven days."
            };
            banner(Tone::Neutral, "This endpoint is paused", detail, resume("Resume"))
        }
        (Status::Disabled, _) => {
            let detail = match endpoint.disabled_reason {
                Some(DisabledReason::UnsafeDestination) => {
                    "Its host points to a private address. Fix that, then resume it."
                }
                _ => "Too many attempts in a row failed. Repair the receiver, then resume it.",
            };
            banner(Tone::Bad, "This endpoint has been disabled", detail, resume("Resume"))
        }
        (Status::Suspended, _) => {
            let detail =
                "The plan has expired, or allows fewer watch items than are in use. Nothing is sent meanwhile.";
            banner(
                Tone::Warn,
                "This endpoint is suspended",
                detail,
                html! { @if visit.site == Site::Dashboard { a.button href=(USAGE.path) { "See usage" } } },
            )
        }
    }
}

//! Why an endpoint is not getting its events, and the way out.

use maud::{Markup, html};
use watchpost_domain::access::Capability::ManageEndpoint;
use watchpost_domain::endpoint::{DisabledReason, IncidentStatus, Status};
use watchpost_service::endpoints::EndpointView;

use super::{may, subpath, unresolved};
use crate::site::Site;
use crate::ui::explain::explain_failure;
use crate::ui::format::relative;
use crate::ui::forms::{action, post};
use crate::ui::layout::USAGE;
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::visit::Visit;

pub fn banners(visit: &Visit, endpoint: &EndpointView) -> Markup {
    html! { (incident(visit, endpoint)) (hold_up(visit, endpoint)) }
}

fn incident(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let Some(incident) = unresolved(endpoint) else { return html! {} };
    let why = endpoint.last_error_code.or(incident.error_code).map(|code| explain_failure(code, endpoint.last_failure));
    let detail = html! {
        (t_html!("endpoints-incident-began", when = relative(incident.opened_at, visit.now))) " "
        @if let Some(why) = why { (why.advice(visit.site)) }
    };
    if incident.status == IncidentStatus::Acknowledged {
        return banner(Tone::Warn, t!("endpoints-incident-unresolved"), detail, html! {});
    }
    let acknowledge = html! {
        @if may(visit, endpoint, ManageEndpoint) {
            (post(visit, &subpath(endpoint, "acknowledge"), html! {
                button.button name="incident_id" value=(incident.id) title=(t!("endpoints-acknowledge-hint")) {
                    (t!("endpoints-acknowledge"))
                }
            }))
        }
    };
    banner(Tone::Bad, t!("endpoints-incident-open"), detail, acknowledge)
}

/// What keeps deliveries from being attempted at all.
fn hold_up(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let resume = |label: String| {
        html! { @if may(visit, endpoint, ManageEndpoint) { (action(visit, &subpath(endpoint, "resume"), label)) } }
    };
    match (endpoint.status, endpoint.cooldown_until) {
        (Status::Active, None) => html! {},
        (Status::Active, Some(until)) => {
            let detail = html! {
                (t!("endpoints-cooling-about")) " "
                @if until > visit.now { (t_html!("endpoints-cooling-until", when = relative(until, visit.now))) }
                @else { (t!("endpoints-cooling-over")) }
            };
            banner(Tone::Neutral, t!("endpoints-cooling"), detail, resume(t!("endpoints-resume-now")))
        }
        (Status::Paused, _) => {
            let reason = endpoint.svix.as_ref().and_then(|svix| svix.paused_reason.as_ref());
            let detail = html! {
                @if let Some(reason) = reason { (reason) " " }
                (t!("endpoints-paused-about"))
            };
            banner(Tone::Neutral, t!("endpoints-paused"), detail, resume(t!("endpoints-resume")))
        }
        (Status::Disabled, _) => {
            let detail = match endpoint.disabled_reason {
                Some(DisabledReason::UnsafeDestination) => {
                    t!("endpoints-disabled-unsafe")
                }
                _ => t!("endpoints-disabled-failures"),
            };
            banner(Tone::Bad, t!("endpoints-disabled"), detail, resume(t!("endpoints-resume")))
        }
        (Status::Suspended, _) => {
            let detail = if visit.offering.feed {
                t!("endpoints-suspended-expired-or-over")
            } else {
                t!("endpoints-suspended-expired")
            };
            let usage = html! {
                @if visit.site == Site::Dashboard { a.button href=(USAGE.path) { (t!("endpoints-see-usage")) } }
            };
            banner(Tone::Warn, t!("endpoints-suspended"), detail, usage)
        }
    }
}

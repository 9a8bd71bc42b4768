//! Deliveries: their list, and each one's payload and attempts.

mod detail;
mod list;
pub mod timeline;

use std::fmt::Display;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::{MINUTE, Timestamp};
use watchpost_domain::{endpoint, event_type};
use watchpost_service::deliveries::{DeliveryView, QueueLength};
use watchpost_service::endpoints::EndpointView;
use watchpost_service::{Result, Service};

use super::endpoints;
use crate::console;
use crate::site::Site;
use crate::ui::explain::{Explanation, explain_after};
use crate::ui::format::{millis, relative};
use crate::ui::layout::DELIVERIES;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, delivery_badge, delivery_status, empty};
use crate::visit::Visit;

pub fn routes() -> Router<Service> {
    Router::new()
        .route(DELIVERIES.path, get(list::show))
        .route("/dashboard/deliveries/{id}", get(detail::show))
        .route("/dashboard/deliveries/{id}/payload", get(detail::download))
        .route("/dashboard/deliveries/{id}/retry", post(detail::retry))
        .route("/dashboard/deliveries/{id}/resend", post(detail::resend))
}

pub fn path(id: impl Display) -> String {
    format!("{}/{id}", DELIVERIES.path)
}

pub fn of_endpoint(id: &EndpointId) -> String {
    format!("{}?endpoint={id}", DELIVERIES.path)
}

/// A sentence on how much a change of the endpoint would cancel.
pub async fn describe_queue(visit: &Visit, id: &EndpointId) -> Result<String> {
    let QueueLength { count, capped } = visit.service.queue_length(&visit.caller, id).await?;
    Ok(match count {
        0 => t!("deliveries-queue-empty"),
        _ if capped => t!("deliveries-queue-at-least", count = count),
        _ => t!("deliveries-queue", count = count),
    })
}

/// Why it has not been delivered, so far or for good.
pub fn problem(delivery: &DeliveryView) -> Option<Explanation> {
    if delivery.status == Status::Delivered {
        return None;
    }
    delivery.last_error_code.map(|code| explain_after(code, delivery.attempt_history.last()))
}

pub fn problem_banner(visit: &Visit, delivery: &DeliveryView) -> Markup {
    let (tone, _) = delivery_status(delivery.status);
    html! { @if let Some(why) = problem(delivery) { (banner(tone, &why.title, why.advice(visit.site), html! {})) } }
}

/// One that has not ended would arrive twice, and a replay takes no test.
pub fn can_be_resent(delivery: &DeliveryView) -> bool {
    let is_test = delivery.is_test || delivery.event_type == event_type::TEST;
    !is_test && !matches!(delivery.status, Status::Pending | Status::Sending)
}

/// `resume` makes the button, from its label.
pub fn hold_banner(
    visit: &Visit,
    delivery: &DeliveryView,
    endpoint: &EndpointView,
    resume: impl Fn(&str) -> Markup,
) -> Markup {
    let Some(reason) = hold(delivery, endpoint, visit.now) else { return html! {} };
    let button = html! { @if endpoint.status != endpoint::Status::Suspended { (resume(&t!("deliveries-resume"))) } };
    banner(Tone::Neutral, t!("deliveries-held"), reason, button)
}

/// Why a pending delivery waits for its endpoint, whatever its own next attempt says.
pub fn hold(delivery: &DeliveryView, endpoint: &EndpointView, now: Timestamp) -> Option<Markup> {
    let is_test = delivery.is_test && delivery.attempts == 0;
    match (endpoint.status, endpoint.cooldown_until.filter(|until| now < *until && !is_test)) {
        _ if delivery.status != Status::Pending => None,
        (endpoint::Status::Active, None) => None,
        (endpoint::Status::Active, Some(until)) => {
            Some(t_html!("deliveries-held-cooldown", when = relative(until, now)))
        }
        (endpoint::Status::Paused, _) => Some(t_html!("deliveries-held-paused")),
        (endpoint::Status::Disabled, _) => Some(t_html!("deliveries-held-disabled")),
        (endpoint::Status::Suspended, _) => Some(t_html!("deliveries-held-suspended")),
    }
}

/// Whether a page that shows it should keep itself up to date.
pub fn is_moving(delivery: &DeliveryView, now: Timestamp) -> bool {
    delivery.status == Status::Sending || delivery.next_attempt_at.is_some_and(|at| at < now + 5 * MINUTE)
}

pub fn outcome(delivery: &DeliveryView) -> Markup {
    let last = delivery.attempt_history.last();
    let answered = last.filter(|last| last.error_code == delivery.last_error_code || last.error_code.is_none());
    html! {
        @if let Some(status) = answered.and_then(|last| last.http_status) { code.status { (status) } " " }
        @match (problem(delivery), last) {
            (Some(why), _) => (why.title),
            (None, Some(last)) => span.muted { (millis(last.duration_ms)) },
            (None, None) => span.muted { (t!("deliveries-not-tried")) },
        }
    }
}

fn endpoint_name(delivery: &DeliveryView, known: &[EndpointView]) -> String {
    let endpoint = known.iter().find(|endpoint| endpoint.id == delivery.subscription_id);
    endpoint.map_or_else(|| delivery.subscription_id.to_string(), endpoints::name)
}

/// Each row names its endpoint from `known`, or its event on a page about one endpoint.
pub fn brief_table(visit: &Visit, deliveries: &[DeliveryView], known: Option<&[EndpointView]>) -> Markup {
    if deliveries.is_empty() {
        let advice = t!("deliveries-send-a-test");
        return empty(DELIVERIES.icon, t!("deliveries-none-yet"), advice, html! {});
    }
    // In the console, the route's `{id}` is the workspace.
    let page_of = |delivery: &DeliveryView| match visit.site {
        Site::Dashboard => path(&delivery.id),
        Site::Console => console::event_path_for(&delivery.event_id, Some(&visit.id)),
    };
    html! {
        table {
            thead.unseen {
                tr {
                    th { (t!("deliveries-event")) } th { (t!("deliveries-status")) }
                    th.optional { (t!("deliveries-last-result")) } th { (t!("deliveries-created")) }
                }
            }
            tbody {
                @for delivery in deliveries {
                    tr.linked {
                        td.main {
                            a.row-link href=(page_of(delivery)) { (delivery.event_type) }
                            small.clipped {
                                @match known {
                                    Some(known) => (endpoint_name(delivery, known)),
                                    None => (delivery.event_id),
                                }
                            }
                        }
                        td { (delivery_badge(delivery.status)) }
                        td.optional { (outcome(delivery)) }
                        td.end { (relative(delivery.created_at, visit.now)) }
                    }
                }
            }
        }
    }
}

//! The deliveries in an event's story, each with its attempts and what support can do next.

use futures::future::try_join_all;
use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_service::Result;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::events::{EventDelivery, EventStory};

use super::actions::{resend_button, resume_button};
use super::path_for;
use crate::console::endpoint_path;
use crate::pages::deliveries::timeline::timeline;
use crate::pages::deliveries::{can_be_resent, hold, hold_banner, outcome, problem, problem_banner};
use crate::pages::endpoints;
use crate::ui::parts::{card, delivery_badge};
use crate::visit::{Visit, if_found};

/// The others get a row each.
const TOLD_IN_FULL: usize = 10;

pub async fn cards(visit: &Visit, story: &EventStory) -> Result<Markup> {
    // What is still wrong is what the reader has come for.
    let mut deliveries: Vec<_> = story.deliveries.iter().collect();
    deliveries.sort_by_cached_key(|of| problem(&of.delivery).is_none() || was_sent_again(story, of));
    let (in_full, in_brief) = deliveries.split_at(deliveries.len().min(TOLD_IN_FULL));
    let cards = try_join_all(in_full.iter().map(|of| full_card(visit, story, of))).await?;
    Ok(html! {
        @for card in cards { (card) }
        @if !in_brief.is_empty() { (card("More deliveries", html! {}, brief_table(visit, story, in_brief))) }
    })
}

fn was_sent_again(story: &EventStory, of: &EventDelivery) -> bool {
    let mut newer = story.deliveries.iter().take_while(|other| other.delivery.id != of.delivery.id);
    newer.any(|other| other.delivery.subscription_id == of.delivery.subscription_id)
}

async fn full_card(visit: &Visit, story: &EventStory, of: &EventDelivery) -> Result<Markup> {
    let EventDelivery { workspace_id, delivery } = of;
    let event = &story.event;
    let to = &delivery.subscription_id;
    let customer = visit.service.acting_for(&visit.caller, workspace_id, event.mode).await?;
    let endpoint = if_found(visit.service.get_endpoint(&customer, to.as_str()).await)?;
    let replies = if_found(visit.service.list_replies(&customer, delivery.id.as_str()).await)?.unwrap_or_default();
    Ok(html! {
        section.card.told id=(delivery.id) {
            header {
                h2 {
                    @match &endpoint {
                        Some(endpoint) => a href=(endpoint_path(workspace_id, to)) { (endpoints::name(endpoint)) },
                        None => "A deleted endpoint",
                    }
                    (delivery_badge(delivery.status))
                }
                div.actions { @if let Some(endpoint) = &endpoint { (hasten(visit, story, of, endpoint)) (resend(visit, story, of)) } }
            }
            div.padded.stack {
                small {
                    @if event.workspace_id.as_ref() != Some(workspace_id) { a href=(path_for(&event.id, Some(workspace_id))) { (workspace_id) } " · " }
                    @if let Some(endpoint) = &endpoint { (endpoint.url) " · " }
                    code { (delivery.id) }
                }
                @if !was_sent_again(story, of) { (problem_banner(visit, delivery)) }
                @if let Some(endpoint) = &endpoint {
                    (hold_banner(visit, delivery, endpoint, |label| resume_button(visit, event, workspace_id, to, label)))
                }
            }
            (timeline(visit, delivery, &replies))
        }
    })
}

/// For a delivery that only waits for its next attempt. Sending it again would make the event arrive twice.
fn hasten(visit: &Visit, story: &EventStory, of: &EventDelivery, endpoint: &EndpointView) -> Markup {
    let delivery = &of.delivery;
    let waits = delivery.status == Status::Pending && delivery.next_attempt_at.is_some_and(|at| visit.now < at);
    html! {
        @if waits && hold(delivery, endpoint, visit.now).is_none() {
            (resume_button(visit, &story.event, &of.workspace_id, &endpoint.id, "Try now"))
        }
    }
}

fn resend(visit: &Visit, story: &EventStory, of: &EventDelivery) -> Markup {
    html! {
        @if was_sent_again(story, of) {
            span.muted { "Sent again later" }
        } @else if can_be_resent(&of.delivery) {
            (resend_button(visit, &story.event, &of.workspace_id, &of.delivery.subscription_id, "Send again"))
        }
    }
}

fn brief_table(visit: &Visit, story: &EventStory, deliveries: &[&EventDelivery]) -> Markup {
    html! {
        table {
            tbody {
                @for of @ EventDelivery { workspace_id, delivery } in deliveries {
                    tr id=(delivery.id) {
                        td.main {
                            a href=(path_for(&story.event.id, Some(workspace_id))) { (workspace_id) }
                            small.clipped { a href=(endpoint_path(workspace_id, &delivery.subscription_id)) { (delivery.subscription_id) } }
                        }
                        td { (delivery_badge(delivery.status)) }
                        td.optional { (outcome(delivery)) }
                        td.end { (resend(visit, story, of)) }
                    }
                }
            }
        }
    }
}

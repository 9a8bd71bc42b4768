//! One delivery: what went wrong and what to do, its attempts, and its payload.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use maud::{Markup, html};
use watchpost_domain::access::Capability::{CreateAttempts, ManageEndpoint};
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{MAX_MANUAL_RETRIES, RETRY_WINDOW, Status};
use watchpost_domain::svix::HasSvixId;
use watchpost_service::deliveries::{DeliveryView, NewReplay};
use watchpost_service::endpoints::EndpointView;

use super::timeline::timeline;
use super::{can_be_resent, hold_banner, is_moving, path, problem_banner};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::endpoints;
use crate::ui::format::exact;
use crate::ui::forms::post;
use crate::ui::icons::Icon;
use crate::ui::json;
use crate::ui::layout::DELIVERIES;
use crate::ui::notice::Done;
use crate::ui::parts::{card, copyable, delivery_badge};
use crate::visit::{Visit, done, go_to, if_found};

pub async fn show(visit: Visit) -> Page {
    let service = &visit.service;
    let caller = &visit.caller;
    let delivery = service.get_delivery(caller, &visit.id).await?;
    let endpoint = if_found(service.get_endpoint(caller, delivery.subscription_id.as_str()).await)?;
    let payload = if_found(service.get_payload(caller, &visit.id).await)?;
    let replies = service.list_replies(caller, &visit.id).await?;
    let tags = payload.as_ref().map_or(&[][..], |payload| &payload.tags);
    let offer = offer_replies(&visit, &delivery, endpoint.as_ref());
    let body = html! {
        (problem_banner(&visit, &delivery))
        @if let Some(endpoint) = &endpoint { (held(&visit, &delivery, endpoint)) }
        div.columns {
            div.stack {
                (card(t!("deliveries-timeline"), offer, timeline(&visit, &delivery, &replies)))
                @match &payload {
                    Some(payload) => (card(
                        t!("deliveries-payload"),
                        html! { a href={ (path(&delivery.id)) "/payload" } { (t!("deliveries-download")) } },
                        html! { pre.json tabindex="0" { (json::pretty(&String::from_utf8_lossy(&payload.body))) } },
                    )),
                    None => (card(
                        t!("deliveries-payload"),
                        html! {},
                        html! { p.padded.muted { (t!("deliveries-payload-gone")) } },
                    )),
                }
            }
            (card(t!("deliveries-details"), html! {}, facts(&delivery, endpoint.as_ref(), tags)))
        }
    };
    let about = html! { (delivery_badge(delivery.status)) (t!("deliveries-attempt-count", count = delivery.attempts)) };
    let may_send = endpoint.as_ref().is_some_and(|endpoint| endpoints::may(&visit, endpoint, CreateAttempts));
    let buttons = html! { @if may_send && payload.is_some() { (buttons(&visit, &delivery)) } };
    let screen = DELIVERIES.titled(&delivery.event_type).about(about).actions(buttons);
    visit.show(screen.live_if(is_moving(&delivery, visit.now)), body)
}

/// A failed delivery is retried while it may be, and any other that has ended is sent anew.
fn buttons(visit: &Visit, delivery: &DeliveryView) -> Markup {
    let button = |page, content| post(visit, &format!("{}/{page}", path(&delivery.id)), content);
    let may_retry = delivery.manual_retries < MAX_MANUAL_RETRIES && visit.now <= delivery.created_at + RETRY_WINDOW;
    match delivery.status {
        Status::Failed if may_retry => {
            button("retry", html! { button.button.primary { (Icon::REDO) (t!("deliveries-retry")) } })
        }
        _ if can_be_resent(delivery) => {
            button("resend", html! { button.button { (Icon::REDO) (t!("deliveries-send-again")) } })
        }
        _ => html! {},
    }
}

/// For someone who is looking at a refusal, and would like to know what the server said.
fn offer_replies(visit: &Visit, delivery: &DeliveryView, endpoint: Option<&EndpointView>) -> Markup {
    let was_refused = delivery.attempt_history.iter().any(|attempt| attempt.error_code == Some(ErrorCode::HttpError));
    let keeps_none = |endpoint: &&EndpointView| !endpoint.keep_replies && endpoint.svix.is_none();
    let endpoint = endpoint.filter(keeps_none).filter(|endpoint| endpoints::may(visit, endpoint, ManageEndpoint));
    html! {
        @if let Some(endpoint) = endpoint.filter(|_| was_refused) {
            a href={ (endpoints::path(&endpoint.id)) "/edit#keep_replies" } { (t!("deliveries-keep-replies")) }
        }
    }
}

fn held(visit: &Visit, delivery: &DeliveryView, endpoint: &EndpointView) -> Markup {
    let resume = |label: &str| {
        let button = html! { button.button name="delivery" value=(delivery.id) { (label) } };
        let action = format!("{}/resume", endpoints::path(&endpoint.id));
        html! { @if endpoints::may(visit, endpoint, ManageEndpoint) { (post(visit, &action, button)) } }
    };
    hold_banner(visit, delivery, endpoint, resume)
}

fn facts(delivery: &DeliveryView, endpoint: Option<&EndpointView>, tags: &[String]) -> Markup {
    html! {
        dl.facts {
            dt { (t!("deliveries-endpoint")) }
            dd {
                @match endpoint {
                    Some(endpoint) => { a href=(endpoints::path(&endpoint.id)) { (endpoints::name(endpoint)) } },
                    None => { code { (delivery.subscription_id) } small { (t!("deliveries-endpoint-deleted")) } },
                }
            }
            dt { (t!("deliveries-delivery")) } dd { (copyable(&delivery.id, t!("deliveries-copy-id"))) }
            dt { (t!("deliveries-event")) }
            dd {
                (copyable(&delivery.event_id, t!("deliveries-copy-event-id")))
                small { a href={ (DELIVERIES.path) "?event=" (delivery.event_id) } { (t!("deliveries-of-event")) } }
            }
            @if endpoint.is_some_and(|endpoint| endpoint.svix.is_some()) {
                dt { code { "svix-id" } }
                dd { (copyable(delivery.event_id.svix_id(), t!("deliveries-copy-message-id"))) }
            }
            @if !tags.is_empty() {
                dt { (t!("deliveries-tags")) }
                dd {
                    span.chips {
                        @for tag in tags {
                            a href=(link(DELIVERIES.path, &[("tag", Some(tag))])) { code.chip { (tag) } }
                        }
                    }
                }
            }
            @if delivery.is_test { dt { (t!("deliveries-origin")) } dd { (t!("deliveries-sent-as-test")) } }
            dt { (t!("deliveries-created")) } dd { (exact(delivery.created_at)) }
            dt { (t!("deliveries-retries")) }
            dd { (t!("deliveries-manual-retries", used = delivery.manual_retries, most = MAX_MANUAL_RETRIES)) }
            @if let Some(code) = delivery.last_error_code {
                dt { (t!("deliveries-error-code")) } dd { code { (code) } }
            }
        }
    }
}

pub async fn download(visit: Visit) -> Page {
    let payload = visit.service.get_payload(&visit.caller, &visit.id).await?;
    let file = format!("attachment; filename=\"{}.json\"", visit.id);
    Ok(([(CONTENT_TYPE, "application/json"), (CONTENT_DISPOSITION, &file)], payload.body).into_response())
}

pub async fn retry(visit: Visit) -> Page {
    match visit.service.retry_delivery(&visit.caller, &visit.id).await {
        Ok(delivery) => done(&path(delivery.value.id), Done::RETRIED),
        Err(error) => show(visit.refused(error)?).await,
    }
}

pub async fn resend(visit: Visit) -> Page {
    let delivery = visit.service.get_delivery(&visit.caller, &visit.id).await?;
    let replay = NewReplay::of_event(&delivery.event_id);
    match visit.service.replay(&visit.caller, delivery.subscription_id.as_str(), &replay).await {
        Ok(queued) => {
            let query = [("event", Some(delivery.event_id.as_str())), ("job", Some(queued.value.job_id.as_str()))];
            go_to(&link(DELIVERIES.path, &query))
        }
        Err(error) => show(visit.refused(error)?).await,
    }
}

//! Showing a signing secret, and rotating it in stages.

use maud::{Markup, html};
use watchpost_domain::access::Capability::{CreateAttempts, ManageEndpointSecret};
use watchpost_domain::ids::RotationId;
use watchpost_domain::signature::Secret;
use watchpost_service::endpoints::{ActivateRotation, CancelRotation, EndpointView};

use super::actions::conclude;
use super::{detail, load, may, path, subpath, subscreen};
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::forms::{action, post};
use crate::ui::notice::{Done, banner};
use crate::ui::parts::{Tone, copyable};
use crate::visit::Visit;

fn reveal(secret: &Secret, is_last_time: bool) -> Markup {
    html! {
        div.field {
            strong { (t!("endpoints-signing-secret")) }
            div.secret { (copyable(secret.reveal(), t!("endpoints-copy-secret"))) }
            @if is_last_time { small { (t!("endpoints-copy-secret-now")) } }
        }
    }
}

/// Only a `svix` endpoint's. It answers a post, so that no link or history entry leads to a secret.
pub async fn show_again(visit: Visit) -> Page {
    let endpoint = load(&visit).await?;
    let secret = visit.service.reveal_secret(&visit.caller, &visit.id).await?;
    let body = html! {
        section.card.sheet {
            div.padded.stack { (reveal(&secret, false)) }
            footer { a.button href=(path(&endpoint.id)) { (t!("endpoints-back")) } }
        }
    };
    visit.show(subscreen(&endpoint, t!("endpoints-secret-title")), body)
}

/// The answer to the form that made an endpoint. It is no redirect, so the secret never enters an address.
pub fn show_first(visit: &Visit, endpoint: &EndpointView) -> Page {
    let was_imported = visit.form.get("secret").is_some();
    let is_native = endpoint.svix.is_none();
    let made = if was_imported { None } else { endpoint.secret.as_ref() };
    let body = html! {
        section.card.sheet {
            div.padded.stack {
                @match made {
                    Some(secret) => (reveal(secret, is_native)),
                    None => p { (t!("endpoints-secret-imported")) },
                }
                ol.todo {
                    li { @if is_native { (t!("endpoints-todo-verify")) } @else { (t!("endpoints-todo-verify-svix")) } }
                    li { (t!("endpoints-todo-answer")) }
                    li {
                        @if is_native { (t_html!("endpoints-todo-remember-field", name = html! { code { "id" } })) }
                        @else { (t_html!("endpoints-todo-remember-header", name = html! { code { "svix-id" } })) }
                    }
                }
            }
            footer {
                a.button.primary href=(path(&endpoint.id)) { (t!("endpoints-go-to")) }
                @if endpoint.enabled && may(visit, endpoint, CreateAttempts) {
                    (action(visit, &subpath(endpoint, "test"), t!("endpoints-send-test")))
                }
            }
        }
    };
    visit.show(subscreen(endpoint, t!("endpoints-ready")).about(html! { code { (endpoint.url) } }), body)
}

fn decision(visit: &Visit, endpoint: &EndpointView, rotation: &RotationId) -> Markup {
    html! {
        (post(visit, &subpath(endpoint, "activate-secret"), html! {
            button.button.primary name="rotation_id" value=(rotation) { (t!("endpoints-activate")) }
        }))
        (post(visit, &subpath(endpoint, "discard-secret"), html! {
            button.button name="rotation_id" value=(rotation) { (t!("endpoints-discard")) }
        }))
    }
}

pub fn pending(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let Some(rotation) = &endpoint.pending_rotation else { return html! {} };
    let detail = t_html!("endpoints-secret-waiting-about", when = relative(rotation.expires_at, visit.now));
    let buttons = html! {
        @if may(visit, endpoint, ManageEndpointSecret) { (decision(visit, endpoint, &rotation.rotation_id)) }
    };
    banner(Tone::Info, t!("endpoints-secret-waiting"), detail, buttons)
}

pub async fn stage(visit: Visit) -> Page {
    let staged = match visit.service.stage_rotation(&visit.caller, &visit.id).await {
        Ok(staged) => staged.value,
        Err(error) => return detail::show(visit.refused(error)?).await,
    };
    let endpoint = load(&visit).await?;
    let header = if endpoint.svix.is_none() { "webhook-signature" } else { "svix-signature" };
    let body = html! {
        section.card.sheet {
            div.padded.stack {
                (reveal(&staged.secret, endpoint.svix.is_none()))
                ol.todo {
                    li { (t!("endpoints-rotation-accept")) }
                    li { (t_html!("endpoints-rotation-activate", when = relative(staged.expires_at, visit.now))) }
                    li { (t!("endpoints-rotation-remove")) }
                }
                small { (t_html!("endpoints-rotation-shortcut", header = html! { code { (header) } })) }
            }
            footer {
                (decision(&visit, &endpoint, &staged.rotation_id))
                a.button href=(path(&endpoint.id)) { (t!("endpoints-later")) }
            }
        }
    };
    visit.show(subscreen(&endpoint, t!("endpoints-rotation")).about(t!("endpoints-rotation-about")), body)
}

pub async fn activate(visit: Visit) -> Page {
    let input = ActivateRotation { rotation_id: visit.form.text("rotation_id").to_owned(), confirm: true };
    let outcome = visit.service.activate_rotation(&visit.caller, &visit.id, &input).await;
    conclude(visit, outcome, Done::ROTATED).await
}

pub async fn discard(visit: Visit) -> Page {
    let input = CancelRotation { rotation_id: visit.form.text("rotation_id").to_owned() };
    let outcome = visit.service.cancel_rotation(&visit.caller, &visit.id, &input).await;
    conclude(visit, outcome, Done::DISCARDED).await
}

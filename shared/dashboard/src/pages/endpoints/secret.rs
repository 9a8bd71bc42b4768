//! Showing a signing secret, and rotating it in stages.

use maud::{Markup, html};
use watchpost_domain::ids::RotationId;
use watchpost_domain::signature::Secret;
use watchpost_service::endpoints::{ActivateRotation, CancelRotation, EndpointView};

use super::actions::conclude;
use super::{detail, load, may_change, path, subpath, subscreen};
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::forms::{action, post};
use crate::ui::notice::{Done, banner};
use crate::ui::parts::{Tone, copyable};
use crate::visit::Visit;

fn reveal(secret: &Secret, is_last_time: bool) -> Markup {
    html! {
        div.field {
            strong { "Signing secret" }
            div.secret { (copyable(secret.reveal(), "Copy the secret")) }
            @if is_last_time { small { "Copy it now. It is not shown again once you leave this page." } }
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
            footer { a.button href=(path(&endpoint.id)) { "Back to the endpoint" } }
        }
    };
    visit.show(subscreen(&endpoint, "The signing secret"), body)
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
                    None => p { "Deliveries are signed with the secret that you gave, so your receiver needs no change." },
                }
                ol.todo {
                    li { "Verify each request's raw body with the secret, using " (if is_native { "a Watchpost SDK" } else { "a Svix library" }) " or any Standard Webhooks library." }
                    li { "Answer with a 2xx status within 15 seconds." }
                    li { "Remember " @if is_native { "the body's " code { "id" } } @else { "the header " code { "svix-id" } } ", since an event may arrive twice." }
                }
            }
            footer {
                a.button.primary href=(path(&endpoint.id)) { "Go to the endpoint" }
                @if endpoint.enabled { (action(visit, &subpath(endpoint, "test"), "Send a test")) }
            }
        }
    };
    visit.show(subscreen(endpoint, "Your endpoint is ready").about(html! { code { (endpoint.url) } }), body)
}

fn decision(visit: &Visit, endpoint: &EndpointView, rotation: &RotationId) -> Markup {
    html! {
        (post(visit, &subpath(endpoint, "activate-secret"), html! {
            button.button.primary name="rotation_id" value=(rotation) { "Activate the new secret" }
        }))
        (post(visit, &subpath(endpoint, "discard-secret"), html! {
            button.button name="rotation_id" value=(rotation) { "Discard it" }
        }))
    }
}

pub fn pending(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let Some(rotation) = &endpoint.pending_rotation else { return html! {} };
    let detail = html! {
        "It signs nothing yet. Activate it once your receiver accepts it. It expires "
        (relative(rotation.expires_at, visit.now)) "."
    };
    let buttons = html! { @if may_change(visit, endpoint) { (decision(visit, endpoint, &rotation.rotation_id)) } };
    banner(Tone::Info, "A new secret is waiting", detail, buttons)
}

pub async fn stage(visit: Visit) -> Page {
    let staged = match visit.service.stage_rotation(&visit.caller, &visit.id).await {
        Ok(staged) => staged.value,
        Err(error) => return detail::show(visit.refused(error)?).await,
    };
    let endpoint = load(&visit).await?;
    let body = html! {
        section.card.sheet {
            div.padded.stack {
                (reveal(&staged.secret, endpoint.svix.is_none()))
                ol.todo {
                    li { "Have your receiver accept both the old secret and this one." }
                    li { "Activate it, here or on the endpoint's page. It expires " (relative(staged.expires_at, visit.now)) "." }
                    li { "A minute later, remove the old secret from your receiver." }
                }
                small {
                    "If your receiver verifies " code { (if endpoint.svix.is_none() { "webhook-signature" } else { "svix-signature" }) } ", as Standard Webhooks libraries do, you can "
                    "activate first: the old secret signs that header too for 24 hours more."
                }
            }
            footer { (decision(&visit, &endpoint, &staged.rotation_id)) a.button href=(path(&endpoint.id)) { "Later" } }
        }
    };
    visit.show(
        subscreen(&endpoint, "Rotate the secret").about("The old secret goes on signing until you activate this one."),
        body,
    )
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

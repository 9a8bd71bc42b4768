//! "Why did I not get this?": what became of one event at one endpoint.

use maud::{Markup, html};
use watchpost_domain::ids::{EndpointId, EventId};
use watchpost_service::endpoints::{Explanation, Reason};
use watchpost_service::events::any_event_id;
use watchpost_service::{Error, RefusalKind};

use super::{load, path, subscreen};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::{deliveries, watches};
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card};
use crate::visit::{Visit, if_found};
use crate::words::translated;

fn explain_path(endpoint: &EndpointId) -> String {
    format!("{}/explain", path(endpoint))
}

pub fn why_path(endpoint: &EndpointId, event: &EventId) -> String {
    link(&explain_path(endpoint), &[("event_id", Some(event.as_str()))])
}

pub fn ask_why(endpoint: &EndpointId) -> Markup {
    card(t!("endpoints-why"), html! {}, html! { div.words { (question(endpoint, "")) } })
}

fn question(endpoint: &EndpointId, typed: &str) -> Markup {
    html! {
        form.inline-form action=(explain_path(endpoint)) {
            input name="event_id" value=(typed) placeholder="evt_…" aria-label=(t!("endpoints-event-id")) required
                spellcheck="false" autocapitalize="off" autocomplete="off";
            button.button { (t!("endpoints-explain")) }
        }
        // The history holds only the events that watches get.
        small {
            @if endpoint.watch().is_some() { (t!("endpoints-why-hint-with-history")) }
            @else { (t!("endpoints-why-hint")) }
        }
    }
}

pub async fn show(mut visit: Visit) -> Page {
    let id = EndpointId::parse(&visit.id).ok_or_else(|| Error::not_found("endpoint"))?;
    let title = t!("endpoints-why");
    // A watch can be asked even if it has no webhook, which is then the answer.
    let screen = match id.watch() {
        Some(watch) => watches::subscreen(&visit.service.get_watch(&visit.caller, watch.as_str()).await?, &title),
        None => subscreen(&load(&visit).await?, &title),
    };
    let typed = visit.query.text("event_id").to_owned();
    let mut explanation = None;
    if !typed.is_empty() {
        match explain(&visit, &typed).await {
            Ok(found) => explanation = Some(found),
            Err(error) => visit = visit.refused(error)?,
        }
    }
    let body = html! {
        @if let Some(explanation) = &explanation { (answer(&visit, &id, explanation)) }
        div.card.sheet { div.padded.stack { (question(&id, &typed)) } }
    };
    visit.show(screen.about(t!("endpoints-why-about")), body)
}

async fn explain(visit: &Visit, event_id: &str) -> Result<Explanation, Error> {
    if any_event_id(event_id).is_none() {
        return Err(Error::invalid(t!("endpoints-give-whole-id")));
    }
    let found = if_found(visit.service.explain(&visit.caller, &visit.id, event_id).await)?;
    found.ok_or_else(|| Error::refused(RefusalKind::NotFound, "not_found", t!("endpoints-no-such-event")))
}

fn answer(visit: &Visit, endpoint: &EndpointId, Explanation { reason, detail, delivery_id }: &Explanation) -> Markup {
    let (title, remedy) = wording(*reason);
    let detail = match reason {
        // The service's words for these speak of watches too.
        Reason::BeforeCreation if !visit.offering.feed => t!("endpoints-why-early-detail"),
        Reason::Suspended if !visit.offering.feed => t!("endpoints-why-suspended-detail"),
        _ => translated(detail),
    };
    let tone = if *reason == Reason::Queued { Tone::Good } else { Tone::Warn };
    let next = html! {
        @match (delivery_id, endpoint.watch()) {
            (Some(id), _) => a.button href=(deliveries::path(id)) { (t!("endpoints-open-delivery")) },
            (None, Some(watch)) => a.button href=(watches::path(watch)) { (t!("endpoints-see-watch")) },
            (None, None) => a.button href=(path(endpoint)) { (t!("endpoints-see-endpoint")) },
        }
    };
    banner(tone, title, html! { (detail) @if let Some(remedy) = remedy { " " (remedy) } }, next)
}

pub fn title(reason: Reason) -> String {
    wording(reason).0
}

/// A title, and a remedy where the service's own words have none.
fn wording(reason: Reason) -> (String, Option<String>) {
    match reason {
        Reason::Queued => (t!("endpoints-why-queued"), None),
        Reason::BeforeCreation => (t!("endpoints-why-early"), None),
        Reason::NotSubscribed => (t!("endpoints-why-not-chosen"), None),
        Reason::NoItemMatched => (t!("endpoints-why-no-item"), Some(t!("endpoints-why-no-item-remedy"))),
        Reason::FilteredOut => (t!("endpoints-why-filtered"), Some(t!("endpoints-why-filtered-remedy"))),
        Reason::Paused => (t!("endpoints-why-paused"), None),
        Reason::Disabled => (t!("endpoints-why-disabled"), None),
        Reason::Suspended => (t!("endpoints-why-suspended"), Some(t!("endpoints-why-suspended-remedy"))),
        Reason::Deleted => (t!("endpoints-why-deleted"), None),
        Reason::PayloadErased => (t!("endpoints-why-erased"), None),
        Reason::NotNotified => (t!("endpoints-why-not-sent"), None),
    }
}

//! "Why did I not get this?": what became of one event at one endpoint.

use maud::{Markup, html};
use watchpost_domain::ids::{EndpointId, EventId};
use watchpost_service::Error;
use watchpost_service::endpoints::{Explanation, Reason};
use watchpost_service::events::any_event_id;

use super::{load, path, subscreen};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::{deliveries, watches};
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card};
use crate::visit::{Visit, if_found};

const QUESTION: &str = "Why did I not get this?";

fn explain_path(endpoint: &EndpointId) -> String {
    format!("{}/explain", path(endpoint))
}

pub fn why_path(endpoint: &EndpointId, event: &EventId) -> String {
    link(&explain_path(endpoint), &[("event_id", Some(event.as_str()))])
}

pub fn ask_why(endpoint: &EndpointId) -> Markup {
    card(QUESTION, html! {}, html! { div.words { (question(endpoint, "")) } })
}

fn question(endpoint: &EndpointId, typed: &str) -> Markup {
    html! {
        form.inline-form action=(explain_path(endpoint)) {
            input name="event_id" value=(typed) placeholder="evt_…" aria-label="Event id" required spellcheck="false"
                autocapitalize="off" autocomplete="off";
            button.button { "Explain" }
        }
        small { "Give an event's id, from the history or from your provider. Asking is free." }
    }
}

pub async fn show(mut visit: Visit) -> Page {
    let id = EndpointId::parse(&visit.id).ok_or_else(|| Error::not_found("endpoint"))?;
    // A watch can be asked even if it has no webhook, which is then the answer.
    let screen = match id.watch() {
        Some(watch) => watches::subscreen(&visit.service.get_watch(&visit.caller, watch.as_str()).await?, QUESTION),
        None => subscreen(&load(&visit).await?, QUESTION),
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
        @if let Some(explanation) = &explanation { (answer(&id, explanation)) }
        div.card.sheet { div.padded.stack { (question(&id, &typed)) } }
    };
    visit.show(screen.about("As things stood when the event arrived."), body)
}

async fn explain(visit: &Visit, event_id: &str) -> Result<Explanation, Error> {
    if any_event_id(event_id).is_none() {
        return Err(Error::invalid("give an event's whole id, which starts with evt_"));
    }
    let found = if_found(visit.service.explain(&visit.caller, &visit.id, event_id).await)?;
    found.ok_or_else(|| Error::not_found("event; its id may be mistyped, or it may be too old to be kept"))
}

fn answer(endpoint: &EndpointId, Explanation { reason, detail, delivery_id }: &Explanation) -> Markup {
    let (title, remedy) = wording(*reason);
    let tone = if *reason == Reason::Queued { Tone::Good } else { Tone::Warn };
    let next = html! {
        @match (delivery_id, endpoint.watch()) {
            (Some(id), _) => a.button href=(deliveries::path(id)) { "Open the delivery" },
            (None, Some(watch)) => a.button href=(watches::path(watch)) { "See the watch" },
            (None, None) => a.button href=(path(endpoint)) { "See the endpoint" },
        }
    };
    banner(tone, title, html! { (detail) " " (remedy) }, next)
}

pub fn title(reason: Reason) -> &'static str {
    wording(reason).0
}

/// A title, and a remedy where the service's own words have none.
fn wording(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Queued => ("It was queued", ""),
        Reason::BeforeCreation => ("It came too early", ""),
        Reason::NotSubscribed => ("It is not among the chosen events", ""),
        Reason::NoItemMatched => ("None of the items matched", "Add an item for it to get such events from now on."),
        Reason::FilteredOut => ("The filter left it out", "Change the filter to get such events from now on."),
        Reason::Paused => ("The endpoint was paused", ""),
        Reason::Disabled => ("The endpoint was disabled", ""),
        Reason::Suspended => ("The workspace was suspended", "The overview shows when and why."),
        Reason::Deleted => ("It had been deleted", ""),
        Reason::PayloadErased => ("The payload has been erased", ""),
        Reason::NotNotified => ("It was not sent to anyone", ""),
    }
}

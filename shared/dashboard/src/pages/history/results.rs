//! What a search would cost, and a page of what it finds.

use maud::{Markup, html};
use serde::Deserialize;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EndpointId, WatchId};
use watchpost_service::Result;
use watchpost_service::history::{EventCount, FeedEvent};

use super::form::{is_free, reads_left};
use super::search::Search;
use crate::pages::endpoints;
use crate::ui::format::{count, date, exact, number};
use crate::ui::icons::Icon;
use crate::ui::parts::card;

const PAGE_SIZE: u64 = 25;
const SHOWN_IDS: usize = 3;
const SHOWN_DATA_CHARACTERS: usize = 2000;

pub async fn quote(search: &Search<'_>) -> Result<Markup> {
    let found = search.count().await?;
    let left = reads_left(&search.visit.service.usage(&search.visit.caller, None).await?);
    let title = match found {
        EventCount { count: 0, capped: false } => "No event matches".to_owned(),
        EventCount { count: 0, capped: true } => "No event so far, with older ones still to search".to_owned(),
        EventCount { count, capped: true } => format!("At least {} events match", number(count)),
        EventCount { count: events, .. } => count(events, "event matches", "events match"),
    };
    if found.count == 0 && !found.capped {
        return Ok(card(
            &title,
            html! {},
            html! { div.words { p.muted { "Try fewer selectors, or a longer time." } } },
        ));
    }
    let listed = if found.capped { PAGE_SIZE } else { found.count.min(PAGE_SIZE) }.min(left.unwrap_or(u64::MAX));
    let buttons = html! {
        button.button.primary name="action" value="list" {
            @if listed < found.count || found.capped { "Show the newest " (listed) } @else { "Show them" }
        }
        (export_buttons())
    };
    let body = html! {
        div.words {
            @if !is_free(search.visit) { p { (cost(&found, left)) } }
            @if left != Some(0) { (search.form(&[], buttons)) }
        }
    };
    Ok(card(&title, html! {}, body))
}

fn export_buttons() -> Markup {
    html! {
        button.button name="action" value="csv" { (Icon::DOWNLOAD) "Export as CSV" }
        button.button name="action" value="geojson" { (Icon::DOWNLOAD) "Export as GeoJSON" }
    }
}

fn cost(found: &EventCount, left: Option<u64>) -> Markup {
    html! {
        "Each event that you show or export costs one read, so all of them cost "
        strong { @if found.capped { "at least " } (count(found.count, "read", "reads")) }
        @match left {
            None => ". Your plan has no limit on reads.",
            Some(left) if left >= found.count => { " of the " (number(left)) " left this month." },
            Some(0) => ". You have none left this month; ask your provider for more.",
            Some(left) => {
                ". " span.fault { "You have only " (number(left)) " left this month, which is enough for the newest " (number(left)) "." }
            },
        }
    }
}

pub async fn list(search: &Search<'_>) -> Result<Markup> {
    let visit = search.visit;
    let page = search.page(PAGE_SIZE, visit.form.get("offset")).await?;
    let watch = WatchId::parse(visit.form.text("watch_id")).filter(|_| visit.can(Scope::WatchesRead));
    let webhook = watch.map(|watch| watch.webhook());
    let older = html! {
        button.button name="action" value="list" { "Show older events" }
        @if !is_free(visit) { small { "Up to " (PAGE_SIZE) " more reads." } }
    };
    // Back to the price first, since an export reads every event. That count has been paid for.
    let back = search.form(&[], html! { button.button { (Icon::DOWNLOAD) "Export…" } });
    let body = html! {
        ul.rows.events {
            @for event in &page.result { (row(event, webhook.as_ref())) }
            @if page.result.is_empty() {
                li.muted { @if page.next_offset.is_some() { "None so far, and there are older ones to search." } @else { "No more." } }
            }
        }
        @if let Some(offset) = &page.next_offset { footer { (search.form(&[("offset", Some(offset))], older)) } }
    };
    Ok(card("Events, newest first", back, body))
}

#[derive(Default, Deserialize)]
struct Subject {
    label: Option<String>,
    parcel_ids: Option<Vec<String>>,
    gmina_teryts: Option<Vec<String>>,
    keys: Option<Vec<String>>,
}

fn row(event: &FeedEvent, webhook: Option<&EndpointId>) -> Markup {
    let Subject { label, parcel_ids, gmina_teryts, keys } =
        serde_json::from_str(event.subject.get()).unwrap_or_default();
    let ids: Vec<_> = [parcel_ids, gmina_teryts, keys].into_iter().flatten().flatten().collect();
    let data: String = event.data.get().chars().take(SHOWN_DATA_CHARACTERS).collect();
    html! {
        li {
            details {
                summary {
                    strong { (label.as_deref().unwrap_or(&event.event_type)) }
                    small {
                        (date(event.detected_at))
                        @if label.is_some() { " · " (event.event_type) }
                        @if !ids.is_empty() { " · " (ids[..ids.len().min(SHOWN_IDS)].join(", ")) }
                        @if ids.len() > SHOWN_IDS { " and " (number((ids.len() - SHOWN_IDS) as u64)) " more" }
                    }
                }
                dl.facts {
                    dt { "ID" } dd { code { (event.id) } }
                    dt { "Occurred" } dd { (exact(event.timestamp)) }
                    dt { "Detected" } dd { (exact(event.detected_at)) }
                    @if let Some(webhook) = webhook {
                        dt { "Your watch" } dd { a href=(endpoints::why_path(webhook, &event.id)) { "Was it sent?" } }
                    }
                    dt { "Data" } dd { code { (data) } @if data.len() < event.data.get().len() { "… An export has the rest." } }
                }
            }
        }
    }
}

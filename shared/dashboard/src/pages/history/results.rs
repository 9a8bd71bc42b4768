//! What a search would cost, and a page of what it finds.

use maud::{Markup, html};
use serde::Deserialize;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EndpointId, WatchId};
use watchpost_service::Result;
use watchpost_service::history::{EventCount, FeedEvent};
use watchpost_service::offering::Offering;

use super::form::{is_free, reads_left};
use super::search::Search;
use crate::pages::endpoints;
use crate::ui::format::{date, exact};
use crate::ui::icons::Icon;
use crate::ui::parts::card;

const PAGE_SIZE: u64 = 25;
const SHOWN_IDS: usize = 3;
const SHOWN_DATA_CHARACTERS: usize = 2000;

pub async fn quote(search: &Search<'_>) -> Result<Markup> {
    let found = search.count().await?;
    let left = reads_left(&search.visit.service.usage(&search.visit.caller, None).await?);
    let title = match found {
        EventCount { count: 0, capped: false } => t!("history-no-match"),
        EventCount { count: 0, capped: true } => t!("history-no-match-yet"),
        EventCount { count, capped: true } => t!("history-matches-at-least", count = count),
        EventCount { count, .. } => t!("history-matches", count = count),
    };
    if found.count == 0 && !found.capped {
        return Ok(card(&title, html! {}, html! { div.words { p.muted { (t!("history-no-match-advice")) } } }));
    }
    let listed = if found.capped { PAGE_SIZE } else { found.count.min(PAGE_SIZE) }.min(left.unwrap_or(u64::MAX));
    let buttons = html! {
        button.button.primary name="action" value="list" {
            @if listed < found.count || found.capped { (t!("history-show-newest", count = listed)) }
            @else { (t!("history-show")) }
        }
        (export_buttons(search.visit.offering))
    };
    let body = html! {
        div.words {
            @if !is_free(search.visit) { p { (cost(&found, left)) } }
            @if left != Some(0) { (search.form(&[], buttons)) }
        }
    };
    Ok(card(&title, html! {}, body))
}

fn export_buttons(offering: Offering) -> Markup {
    html! {
        button.button name="action" value="csv" { (Icon::DOWNLOAD) (t!("history-export-csv")) }
        @if offering.areas {
            button.button name="action" value="geojson" { (Icon::DOWNLOAD) (t!("history-export-geojson")) }
        }
    }
}

fn cost(found: &EventCount, left: Option<u64>) -> Markup {
    let reads = html! {
        strong {
            @if found.capped { (t!("history-cost-reads-at-least", count = found.count)) }
            @else { (t!("history-cost-reads", count = found.count)) }
        }
    };
    let means = match left {
        Some(left) if left >= found.count => return t_html!("history-cost-of-left", reads = reads, left = left),
        None => html! { (t!("history-unlimited")) },
        Some(0) => html! { (t!("history-none-left")) },
        Some(left) => html! { span.fault { (t!("history-too-few-left", left = left)) } },
    };
    html! { (t_html!("history-cost", reads = reads)) " " (means) }
}

pub async fn list(search: &Search<'_>) -> Result<Markup> {
    let visit = search.visit;
    let page = search.page(PAGE_SIZE, visit.form.get("offset")).await?;
    let watch = WatchId::parse(visit.form.text("watch_id")).filter(|_| visit.can(Scope::WatchesRead));
    let webhook = watch.map(|watch| watch.webhook());
    let older = html! {
        button.button name="action" value="list" { (t!("history-older")) }
        @if !is_free(visit) { small { (t!("history-older-cost", count = PAGE_SIZE)) } }
    };
    // Back to the price first, since an export reads every event. That count has been paid for.
    let back = search.form(&[], html! { button.button { (Icon::DOWNLOAD) (t!("history-export")) } });
    let body = html! {
        ul.rows.events {
            @for event in &page.result { (row(event, webhook.as_ref())) }
            @if page.result.is_empty() {
                li.muted {
                    @if page.next_offset.is_some() { (t!("history-none-so-far")) } @else { (t!("history-no-more")) }
                }
            }
        }
        @if let Some(offset) = &page.next_offset { footer { (search.form(&[("offset", Some(offset))], older)) } }
    };
    Ok(card(t!("history-list"), back, body))
}

#[derive(Default, Deserialize)]
struct Subject {
    label: Option<String>,
    parcel_ids: Option<Vec<String>>,
    gmina_teryts: Option<Vec<String>>,
    keys: Option<Vec<String>>,
}

fn first_ids(ids: &[String]) -> String {
    let shown = ids[..ids.len().min(SHOWN_IDS)].join(", ");
    match ids.len().saturating_sub(SHOWN_IDS) {
        0 => shown,
        more => t!("history-more-ids", ids = shown, count = more),
    }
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
                        @if !ids.is_empty() { " · " (first_ids(&ids)) }
                    }
                }
                dl.facts {
                    dt { (t!("history-id")) } dd { code { (event.id) } }
                    dt { (t!("history-occurred")) } dd { (exact(event.timestamp)) }
                    dt { (t!("history-detected")) } dd { (exact(event.detected_at)) }
                    @if let Some(webhook) = webhook {
                        dt { (t!("history-your-watch")) }
                        dd { a href=(endpoints::why_path(webhook, &event.id)) { (t!("history-was-it-sent")) } }
                    }
                    dt { (t!("history-data")) }
                    dd { code { (data) } @if data.len() < event.data.get().len() { "… " (t!("history-data-cut")) } }
                }
            }
        }
    }
}

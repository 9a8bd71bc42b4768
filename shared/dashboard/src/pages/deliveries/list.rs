//! The list of deliveries, with its filters.

use std::collections::BTreeSet;

use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::{DeliveryId, EndpointId};
use watchpost_service::deliveries::{DeliveryFilter, DeliveryView};
use watchpost_service::endpoints::EndpointView;
use watchpost_service::events::any_event_id;
use watchpost_service::jobs::JobStatus;
use watchpost_service::listing::Listing;
use watchpost_service::{Error, Result};

use super::{endpoint_name, is_moving, outcome, path};
use crate::failure::Page;
use crate::pages::{catalogue, endpoints};
use crate::ui::filters::{has_typed_filter, period_filter, text_filter, whole_names_advice};
use crate::ui::format::relative;
use crate::ui::layout::DELIVERIES;
use crate::ui::parts::{delivery_badge, delivery_status, empty, pager};
use crate::ui::skips::resend_banner;
use crate::ui::typed_time::read_period;
use crate::visit::{Visit, go_to, if_found};

const FILTERS: [&str; 7] = ["status", "endpoint", "event", "type", "tag", "since", "until"];
const STATUSES: [Status; 5] = [Status::Delivered, Status::Failed, Status::Pending, Status::Sending, Status::Cancelled];

pub async fn show(mut visit: Visit) -> Page {
    if let Some(id) = DeliveryId::parse(visit.query.text("event")) {
        return go_to(&path(id));
    }
    // Before the list, which must have the delivery of a job that is done.
    let resending = match visit.query.get("job") {
        Some(job) => if_found(visit.service.get_job(&visit.caller, job).await)?,
        None => None,
    };
    let page = match search(&visit).await {
        Ok(page) => page,
        Err(error) => {
            visit = visit.refused(error)?;
            Listing { result: Vec::new(), next_offset: None }
        }
    };
    let known = endpoints_of(&visit, &page.result).await?;
    let body = html! {
        @if let Some(job) = &resending { (resend_banner(job)) }
        (filters(&visit, &known))
        section.card {
            @if page.result.is_empty() { (nothing(&visit, &page)) } @else { (table(&visit, &page.result, &known)) }
        }
        (pager(&visit, DELIVERIES.path, &FILTERS, page.next_offset.as_deref()))
    };
    let has_moving = page.result.iter().any(|delivery| is_moving(delivery, visit.now));
    let is_live = resending.is_some_and(|job| job.status == JobStatus::Running || has_moving);
    visit.show(DELIVERIES.screen().about(t!("deliveries-about")).live_if(is_live), body)
}

async fn search(visit: &Visit) -> Result<Listing<DeliveryView>> {
    let read_status = |text: &str| {
        let status = STATUSES.into_iter().find(|status| status.to_string() == text);
        status.ok_or_else(|| Error::invalid(t!("deliveries-choose-a-status")))
    };
    let (since, until) = read_period(&visit.query)?;
    let filter = DeliveryFilter {
        subscription_id: visit.query.owned("endpoint"),
        event_id: visit.query.owned("event"),
        status: visit.query.get("status").map(read_status).transpose()?,
        event_type: visit.query.owned("type"),
        tag: visit.query.owned("tag"),
        since,
        until,
    };
    if filter.event_id.as_deref().is_some_and(|id| any_event_id(id).is_none()) {
        return Err(Error::invalid(t!("deliveries-give-whole-id")));
    }
    visit.service.list_deliveries(&visit.caller, &filter, &visit.paging()).await
}

/// All the subscriptions, and those webhooks of watches that this page shows.
async fn endpoints_of(visit: &Visit, deliveries: &[DeliveryView]) -> Result<Vec<EndpointView>> {
    let mut known = catalogue::subscriptions(visit).await?.result;
    let mut others: BTreeSet<&EndpointId> = deliveries.iter().map(|delivery| &delivery.subscription_id).collect();
    others.retain(|id| known.iter().all(|endpoint| endpoint.id != **id));
    for id in others {
        known.extend(if_found(visit.service.get_endpoint(&visit.caller, id.as_str()).await)?);
    }
    Ok(known)
}

fn is_filtered(visit: &Visit) -> bool {
    FILTERS.iter().any(|name| visit.query.get(name).is_some())
}

fn filters(visit: &Visit, known: &[EndpointView]) -> Markup {
    let query = &visit.query;
    let unlisted = query.get("endpoint").filter(|id| known.iter().all(|endpoint| endpoint.id.as_str() != *id));
    html! {
        form.filters role="search" action=(DELIVERIES.path) {
            select name="status" aria-label=(t!("deliveries-status")) {
                option value="" { (t!("deliveries-any-status")) }
                @for status in STATUSES {
                    option value=(status) selected[query.has("status", &status.to_string())] {
                        (delivery_status(status).1)
                    }
                }
            }
            select name="endpoint" aria-label=(t!("deliveries-endpoint")) {
                option value="" { (t!("deliveries-any-endpoint")) }
                @for endpoint in known {
                    option value=(endpoint.id) selected[query.has("endpoint", endpoint.id.as_str())] {
                        (endpoints::name(endpoint))
                        @if endpoint.description.is_none() { " (" (endpoint.url) ")" }
                    }
                }
                @if let Some(id) = unlisted { option selected { (id) } }
            }
            (text_filter(visit, "event", t!("deliveries-id-filter")))
            (text_filter(visit, "type", t!("deliveries-event-type")))
            (text_filter(visit, "tag", t!("deliveries-tag")))
            (period_filter(visit))
            button.button { (t!("deliveries-filter")) }
            @if is_filtered(visit) { a href=(DELIVERIES.path) { (t!("deliveries-clear")) } }
        }
    }
}

fn nothing(visit: &Visit, page: &Listing<DeliveryView>) -> Markup {
    let (title, advice) = match (&page.next_offset, is_filtered(visit)) {
        (Some(_), _) => (t!("deliveries-no-match-so-far"), t!("deliveries-search-older")),
        (None, true) if has_typed_filter(visit) => (t!("deliveries-no-match"), whole_names_advice()),
        (None, true) => (t!("deliveries-no-match"), t!("deliveries-fewer-filters")),
        (None, false) => (t!("deliveries-none-yet"), t!("deliveries-add-an-endpoint")),
    };
    empty(DELIVERIES.icon, title, advice, html! {})
}

fn table(visit: &Visit, deliveries: &[DeliveryView], known: &[EndpointView]) -> Markup {
    html! {
        table {
            thead {
                tr {
                    th { (t!("deliveries-event")) } th.optional { (t!("deliveries-endpoint")) }
                    th { (t!("deliveries-status")) } th.optional { (t!("deliveries-last-result")) }
                    th.end.optional { (t!("deliveries-attempts")) } th.end { (t!("deliveries-created")) }
                }
            }
            tbody {
                @for delivery in deliveries {
                    tr.linked {
                        td.main {
                            a.row-link href=(path(&delivery.id)) { (delivery.event_type) }
                            small.clipped.optional { (delivery.event_id) }
                            small.clipped.phone-only { (endpoint_name(delivery, known)) }
                        }
                        td.optional { span.clipped.name { (endpoint_name(delivery, known)) } }
                        td { (delivery_badge(delivery.status)) }
                        td.optional { (outcome(delivery)) }
                        td.end.optional { (delivery.attempts) }
                        td.end { (relative(delivery.created_at, visit.now)) }
                    }
                }
            }
        }
    }
}

//! The pages of Svix's application portal, which a link's `next` may name, and ours for each.

use super::endpoints;
use crate::failure::Page;
use crate::fields::link;
use crate::ui::layout::{DELIVERIES, ENDPOINTS, EVENT_TYPES, OVERVIEW};
use crate::visit::{Visit, go_to, if_found};

pub const PATH: &str = "/dashboard/go";

pub fn is_known(path: &str) -> bool {
    ["endpoints", "messages", "event-types"].iter().any(|page| path.trim_start_matches('/').starts_with(page))
}

/// What does not exist here leads to the nearest page that does.
pub async fn follow(visit: Visit) -> Page {
    let path = visit.query.text("to").split(['?', '#']).next().unwrap_or_default();
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let page = match segments.as_slice() {
        ["endpoints", "new", ..] => Some(format!("{}/new", ENDPOINTS.path)),
        ["endpoints", name, ..] => {
            if_found(visit.service.own_endpoint_id(&visit.caller, name).await)?.map(endpoints::path)
        }
        ["messages", name, ..] => if_found(visit.service.own_message_id(&visit.caller, name).await)?
            .map(|event| link(DELIVERIES.path, &[("event", Some(event.as_str()))])),
        _ => None,
    };
    let section = match segments.first() {
        Some(&"endpoints") => ENDPOINTS,
        Some(&"messages") => DELIVERIES,
        Some(&"event-types") => EVENT_TYPES,
        _ => OVERVIEW,
    };
    go_to(page.as_deref().unwrap_or(section.path))
}

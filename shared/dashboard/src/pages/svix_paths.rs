//! The pages of Svix's application portal, which a link's `next` may name, and ours for each.

use super::endpoints;
use crate::failure::Page;
use crate::fields::link;
use crate::ui::layout::{DELIVERIES, ENDPOINTS, EVENT_TYPES, OVERVIEW};
use crate::visit::{Visit, go_to, if_found};

pub const PATH: &str = "/dashboard/go";

pub fn is_known(path: &str) -> bool {
    section_of(path).is_some()
}

fn segments(path: &str) -> Vec<&str> {
    path.split(['?', '#']).next().unwrap_or_default().split('/').filter(|segment| !segment.is_empty()).collect()
}

fn section_of(path: &str) -> Option<&'static str> {
    match *segments(path).first()? {
        "endpoints" => Some(ENDPOINTS.path),
        "messages" => Some(DELIVERIES.path),
        "event-types" => Some(EVENT_TYPES.path),
        _ => None,
    }
}

/// What does not exist here leads to the nearest page that does.
pub async fn follow(visit: Visit) -> Page {
    let path = visit.query.text("to");
    let page = match segments(path).as_slice() {
        ["endpoints", "new", ..] => Some(endpoints::NEW.to_owned()),
        ["endpoints", name, ..] => {
            if_found(visit.service.own_endpoint_id(&visit.caller, name).await)?.map(endpoints::path)
        }
        ["messages", name, ..] => if_found(visit.service.own_message_id(&visit.caller, name).await)?
            .map(|event| link(DELIVERIES.path, &[("event", Some(event.as_str()))])),
        _ => None,
    };
    go_to(page.as_deref().or(section_of(path)).unwrap_or(OVERVIEW.path))
}

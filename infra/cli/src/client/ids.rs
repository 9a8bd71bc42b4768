//! Ids as people paste them. One of the wrong kind is refused, since "not found" would say that the thing never existed.

use watchpost_domain::ids::EventId;
use watchpost_domain::svix::HasSvixId;
use watchpost_domain::text::{pasted_id, unquoted};

/// Also as the `svix-id` that a receiver knows it by.
pub fn event(text: &str) -> Result<String, String> {
    EventId::from_svix_id(unquoted(text)).map_or_else(|| with_prefix(text, "evt_", "an event"), |id| Ok(id.to_string()))
}

pub fn delivery(text: &str) -> Result<String, String> {
    with_prefix(text, "wd_", "a delivery")
}

pub fn endpoint(text: &str) -> Result<String, String> {
    with_prefix(text, "wh_", "an endpoint")
}

fn with_prefix(text: &str, prefix: &str, thing: &str) -> Result<String, String> {
    let id = pasted_id(text);
    if id.starts_with(prefix) { Ok(id) } else { Err(format!("give the id of {thing}, which starts with {prefix}")) }
}

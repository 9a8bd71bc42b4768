//! Ids as people paste them. One of the wrong kind is refused, since "not found" would say that the thing never existed.

use watchpost_domain::ids::{EndpointId, EventId};
use watchpost_domain::svix::{HasSvixId, SvixId};
use watchpost_domain::text::{pasted_id, unquoted};

/// Also as the `svix-id` that a receiver knows it by.
pub fn event(text: &str) -> Result<String, String> {
    EventId::from_svix_id(unquoted(text)).map_or_else(|| with_prefix(text, "evt_", "an event"), |id| Ok(id.to_string()))
}

pub fn delivery(text: &str) -> Result<String, String> {
    with_prefix(text, "wd_", "a delivery")
}

pub fn event_or_delivery(text: &str) -> Result<String, String> {
    delivery(text).or_else(|_| event(text))
}

/// Also as Svix's API shows it, where case counts.
pub fn endpoint(text: &str) -> Result<String, String> {
    if SvixId::parse(EndpointId::SVIX_PREFIX, unquoted(text)).is_some() {
        return Ok(unquoted(text).to_owned());
    }
    with_prefix(text, "wh_", "an endpoint")
}

fn with_prefix(text: &str, prefix: &str, thing: &str) -> Result<String, String> {
    let id = pasted_id(text);
    if id.starts_with(prefix) { Ok(id) } else { Err(format!("give the id of {thing}, which starts with {prefix}")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_of_svix_keeps_its_case_and_a_delivery_stands_for_its_event() {
        let imported = "ep_2NfvGXuB0HzTrJm8WcVqLyKd3aP";
        assert_eq!(endpoint(&format!("\"{imported}\",")).as_deref(), Ok(imported));
        assert_eq!(event_or_delivery("WD_1").as_deref(), Ok("wd_1"));
        assert!(endpoint("wd_1").is_err() && event_or_delivery("wh_1").is_err());
    }
}

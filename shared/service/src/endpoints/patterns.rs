//! Checking a subscription's choice of event types.

use watchpost_domain::Invalid;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::{self, Audience};
use watchpost_domain::profile::Profile;
use watchpost_store::Store;
use watchpost_store::tasks::all;

use crate::events::{TypeSummary, check_is_published, registered_type, unknown_type};
use crate::{Error, Result};

pub const MAX_PATTERNS: usize = 200;

/// Returns them trimmed, sorted and without repeats. Those that the endpoint has may stay, whatever became of their types.
pub async fn check_patterns(store: &Store, endpoint: &Endpoint, patterns: &[String]) -> Result<Vec<String>> {
    let held = &endpoint.routing.events;
    if !(1..=MAX_PATTERNS).contains(&patterns.len()) {
        return Err(Error::invalid_field("events", format!("give 1 to {MAX_PATTERNS} type names or wildcards")));
    }
    let mut patterns: Vec<_> = patterns.iter().map(|pattern| pattern.trim().to_owned()).collect();
    patterns.sort();
    patterns.dedup();
    let new = patterns.iter().filter(|pattern| !held.contains(pattern));
    all(new.map(|pattern| check_pattern(store, endpoint, pattern))).await.map_err(|error| error.at("events"))?;
    Ok(patterns)
}

async fn check_pattern(store: &Store, endpoint: &Endpoint, pattern: &str) -> Result<()> {
    let is_prefix = |prefix: &str| event_type::check_name(prefix) == Ok(prefix);
    if pattern == "*" || pattern.strip_suffix(".*").is_some_and(is_prefix) {
        return Ok(());
    }
    if endpoint.profile() == Profile::Svix && event_type::is_notice(pattern) {
        return Err(Error::invalid(format!("{pattern} is a notice, which an endpoint in Svix's format does not get")));
    }
    if event_type::is_for_the_operator(pattern) && !endpoint.tenant.is_operator() {
        return Err(unknown_type(pattern).into());
    }
    let event_type = registered_type(store, pattern).await?;
    check_is_published(&TypeSummary::of(&event_type))?;
    if event_type.audience == Audience::Feed {
        let reason = format!("{pattern} is a feed type; create a watch to receive it");
        return Err(Invalid::new("event_type_needs_watch", reason).into());
    }
    Ok(())
}

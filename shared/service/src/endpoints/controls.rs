//! What subscriptions and watches' webhooks both set: the URL, the secret, headers, a filter and a rate limit.

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::filter::Filter;
use watchpost_domain::guard::{ReceiverUrl, host_of};
use watchpost_domain::headers::{CustomHeaders, check_custom};
use watchpost_domain::metadata::{self, Metadata};
use watchpost_domain::rate;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_store::Store;
use watchpost_store::records::endpoint_secrets::{seal_headers, seal_secret};

use crate::{Result, Service};

/// `None` leaves a control as it is, and `Some(None)` removes it.
pub struct Controls<'a> {
    /// A subscription's choice of types, already checked.
    pub events: Option<Vec<String>>,
    pub metadata: Option<Option<&'a Metadata>>,
    pub headers: Option<Option<&'a CustomHeaders>>,
    pub filter: Option<Option<&'a str>>,
    pub rate_limit: Option<Option<u32>>,
    pub keep_replies: Option<bool>,
}

/// Returns the URL as it is stored, if it passes the guard.
pub async fn check_url(service: &Service, text: &str) -> Result<String> {
    let url = ReceiverUrl::parse(text)?;
    let addresses = match url.literal() {
        Some(address) => vec![address],
        None => service.network.resolve(url.host()).await,
    };
    service.options.guard.check(&url, &addresses)?;
    Ok(url.spelt_like(text))
}

/// Points the endpoint at a checked URL. Headers often hold credentials, so they do not follow it to another host.
pub fn point_at(endpoint: &mut Endpoint, url: String, now: Timestamp) {
    if host_of(&url) != host_of(&endpoint.url) {
        endpoint.headers = None;
        endpoint.header_names.clear();
    }
    endpoint.attach(url, now);
}

/// Puts an imported or a fresh secret in force, as the only one that signs.
pub async fn set_secret(store: &Store, endpoint: &mut Endpoint, imported: Option<&Secret>) -> Result<Secret> {
    let secret = match imported {
        Some(secret) => Secret::import(secret.reveal())?,
        None => Secret::generate(store.random().bytes()),
    };
    endpoint.secret = Some(seal_secret(store, &endpoint.id, &secret).await?);
    endpoint.rotation = None;
    endpoint.previous_secret = None;
    Ok(secret)
}

pub async fn set_controls(
    store: &Store,
    endpoint: &mut Endpoint,
    controls: Controls<'_>,
    now: Timestamp,
) -> Result<()> {
    if let Some(metadata) = controls.metadata {
        endpoint.extras.metadata = metadata::checked(metadata)?;
    }
    if let Some(headers) = controls.headers {
        set_headers(store, endpoint, headers.unwrap_or(&CustomHeaders::new())).await?;
    }
    if let Some(limit) = controls.rate_limit {
        endpoint.limit_rate(limit.map(rate::check_limit).transpose()?, now);
    }
    if let Some(keep) = controls.keep_replies {
        endpoint.extras.keep_replies = keep;
    }
    let filter = controls.filter.unwrap_or(endpoint.routing.filter.as_deref());
    let filter = filter.map(str::trim).filter(|filter| !filter.is_empty()).map(str::to_owned);
    // One that is already stored may stay, even if this release would refuse it.
    if filter != endpoint.routing.filter
        && let Some(filter) = &filter
    {
        Filter::compile(filter)?;
    }
    let events = controls.events.unwrap_or_else(|| endpoint.routing.events.clone());
    endpoint.choose(events, filter, now);
    Ok(())
}

async fn set_headers(store: &Store, endpoint: &mut Endpoint, headers: &CustomHeaders) -> Result<()> {
    let headers = check_custom(headers, store.settings().await?.header_brand.as_deref())?;
    endpoint.header_names = headers.keys().cloned().collect();
    endpoint.headers = if headers.is_empty() { None } else { Some(seal_headers(store, &endpoint.id, &headers).await?) };
    Ok(())
}

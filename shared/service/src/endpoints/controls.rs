//! What subscriptions and watches' webhooks both set: the URL, the secret, headers, a filter and a rate limit.

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::filter::Filter;
use watchpost_domain::guard::{Credentials, ReceiverUrl, host_of};
use watchpost_domain::headers::{CustomHeaders, check_custom};
use watchpost_domain::limits::MAX_URL_BYTES;
use watchpost_domain::metadata::{self, Metadata};
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_domain::{rate, svix};
use watchpost_store::records::endpoint_secrets::{open_secret, seal_credentials, seal_headers, seal_secret};
use watchpost_store::{Store, unless_unreadable};

use crate::{Result, Service};

/// `None` leaves a control as it is, and `Some(None)` removes it.
#[derive(Default)]
pub struct Controls<'a> {
    /// A subscription's choice of types, already checked.
    pub events: Option<Vec<String>>,
    pub metadata: Option<Option<&'a Metadata>>,
    pub headers: Option<Option<&'a CustomHeaders>>,
    pub filter: Option<Option<&'a str>>,
    pub rate_limit: Option<Option<u32>>,
    pub keep_replies: Option<bool>,
}

/// A URL that has passed the guard.
pub struct CheckedUrl {
    /// As it is stored.
    pub url: String,
    pub credentials: Option<Credentials>,
}

pub async fn check_url(service: &Service, text: &str, profile: Profile) -> Result<CheckedUrl> {
    let (url, checked) = parse_url(text, profile)?;
    let addresses = match url.literal() {
        Some(address) => vec![address],
        None => service.network.resolve(url.host()).await,
    };
    service.options.guard.check(&url, service.store.settings().await?.url_rule(profile), &addresses)?;
    Ok(checked)
}

/// For an endpoint that an import leaves paused. It meets the guard in [`resume`], and as always at each attempt.
pub fn url_to_hold(text: &str) -> Result<CheckedUrl> {
    Ok(parse_url(text, Profile::Svix)?.1)
}

fn parse_url(text: &str, profile: Profile) -> Result<(ReceiverUrl, CheckedUrl)> {
    let (text, credentials) = match profile {
        Profile::Svix if text.len() <= MAX_URL_BYTES => Credentials::split_from(text),
        _ => (text.to_owned(), None),
    };
    let url = ReceiverUrl::parse(&text)?;
    let checked = CheckedUrl { url: url.spelt_like(&text), credentials };
    Ok((url, checked))
}

pub async fn resume(service: &Service, endpoint: &mut Endpoint) -> Result<()> {
    if endpoint.extras.paused_reason.is_some() {
        check_url(service, &endpoint.url, endpoint.profile()).await?;
    }
    endpoint.enable(service.store.now());
    Ok(())
}

/// Headers often hold credentials, so a native endpoint's do not follow it to another host.
pub async fn point_at(store: &Store, endpoint: &mut Endpoint, checked: CheckedUrl, now: Timestamp) -> Result<()> {
    let CheckedUrl { url, credentials } = checked;
    if endpoint.profile() == Profile::Svix {
        endpoint.extras.credentials = match credentials {
            Some(credentials) => Some(seal_credentials(store, &endpoint.id, &credentials).await?),
            None => None,
        };
    } else if host_of(&url) != host_of(&endpoint.url) {
        endpoint.headers = None;
        endpoint.header_names.clear();
    }
    endpoint.attach(url, now);
    Ok(())
}

/// Puts an imported or a fresh secret in force, as the only one that signs. Returns what its receiver verifies with.
pub async fn set_secret(store: &Store, endpoint: &mut Endpoint, imported: Option<&Secret>) -> Result<Secret> {
    let secret = match (endpoint.profile(), imported) {
        (Profile::Native, Some(secret)) => Secret::import(secret.reveal())?,
        (Profile::Native, None) => Secret::generate(store.random().bytes()),
        (Profile::Svix, Some(secret)) => {
            Secret::import_svix(secret.reveal()).map_err(|invalid| invalid.at("secret"))?
        }
        (Profile::Svix, None) => {
            Secret::generate_svix(store.settings().await?.extras.svix_signature_type, store.random().bytes())
        }
    };
    endpoint.secret = Some(seal_secret(store, &endpoint.id, &secret).await?);
    endpoint.rotation = None;
    endpoint.previous_secret = None;
    Ok(for_receivers(endpoint, secret))
}

/// A secret of the kind that the endpoint has now, since its receiver may verify no other.
pub async fn next_secret(store: &Store, endpoint: &Endpoint) -> Result<Secret> {
    Ok(match endpoint.profile() {
        Profile::Native => Secret::generate(store.random().bytes()),
        Profile::Svix => {
            // Rotating is how an endpoint whose secret no longer opens is mended.
            let current = unless_unreadable(open_secret(store, endpoint).await)?;
            Secret::generate_svix(current.map(|it| it.signature_type()).unwrap_or_default(), store.random().bytes())
        }
    })
}

pub fn for_receivers(endpoint: &Endpoint, secret: Secret) -> Secret {
    if endpoint.profile() == Profile::Svix { secret.for_receivers() } else { secret }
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
        if endpoint.profile() == Profile::Svix && limit != endpoint.rate_limit {
            endpoint.extras.own_rate_limit = limit.and_then(|limit| limit.try_into().ok());
        }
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

pub async fn set_headers(store: &Store, endpoint: &mut Endpoint, headers: &CustomHeaders) -> Result<()> {
    let headers = match endpoint.profile() {
        Profile::Native => check_custom(headers, store.settings().await?.header_brand.as_deref())?,
        Profile::Svix => svix::check_headers(headers)?,
    };
    endpoint.header_names = headers.keys().cloned().collect();
    endpoint.headers = if headers.is_empty() { None } else { Some(seal_headers(store, &endpoint.id, &headers).await?) };
    Ok(())
}

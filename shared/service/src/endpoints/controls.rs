//! What subscriptions and watches' webhooks both set: the URL, the secret, headers, a filter and a rate limit.

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::filter::Filter;
use watchpost_domain::guard::Target;
use watchpost_domain::headers::{CustomHeaders, check_custom};
use watchpost_domain::rate;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;

use super::{headers_place, secret_place};
use crate::{Result, Service};

/// `None` leaves a control as it is, and `Some(None)` removes it.
#[derive(Clone, Copy, Default)]
pub struct Controls<'a> {
    pub headers: Option<Option<&'a CustomHeaders>>,
    pub filter: Option<Option<&'a str>>,
    pub rate_limit: Option<Option<u32>>,
}

impl Service {
    /// Returns the URL as it is stored, if it passes the guard.
    pub(crate) async fn check_url(&self, url: &str) -> Result<String> {
        let target = Target::parse(url)?;
        let addresses = match target.literal() {
            Some(address) => vec![address],
            None => self.ports.network.resolve(target.host()).await,
        };
        self.options.guard.check(&target, &addresses)?;
        Ok(target.spelt_like(url))
    }

    /// Points the endpoint at a checked URL. Headers often hold credentials, so they do not follow it to another host.
    pub(crate) fn point_at(&self, endpoint: &mut Endpoint, url: String, now: Timestamp) {
        let host = |url: &str| Target::parse(url).ok().map(|target| target.host().to_owned());
        if host(&url) != host(&endpoint.url) {
            (endpoint.headers, endpoint.header_names) = (None, Vec::new());
        }
        endpoint.attach(url, now);
    }

    /// Puts an imported or a fresh secret in force.
    pub(crate) async fn set_secret(&self, endpoint: &mut Endpoint, imported: Option<&Secret>) -> Result<Secret> {
        let secret = match imported {
            Some(secret) => Secret::import(secret.reveal())?,
            None => Secret::generate(self.ports.random.bytes()),
        };
        endpoint.secret = Some(self.seal(&secret_place(&endpoint.id), secret.reveal().as_bytes()).await?);
        endpoint.rotation = None;
        Ok(secret)
    }

    /// `events` is the subscription's new choice, if it has one.
    pub(crate) async fn set_controls(
        &self,
        endpoint: &mut Endpoint,
        events: Option<Vec<String>>,
        controls: Controls<'_>,
        now: Timestamp,
    ) -> Result<()> {
        if let Some(headers) = controls.headers {
            let brand = self.settings().await?.header_brand.clone();
            let headers = check_custom(headers.unwrap_or(&CustomHeaders::new()), brand.as_deref())?;
            endpoint.header_names = headers.keys().cloned().collect();
            endpoint.headers = match headers.is_empty() {
                true => None,
                false => Some(self.seal(&headers_place(&endpoint.id), &crate::store::encode(&headers)).await?),
            };
        }
        if let Some(limit) = controls.rate_limit {
            endpoint.limit_rate(limit.map(rate::check_limit).transpose()?, now);
        }
        let filter = controls.filter.unwrap_or(endpoint.routing.filter.as_deref());
        let filter = filter.map(str::trim).filter(|filter| !filter.is_empty()).map(str::to_owned);
        // One that is already stored may stay, even if this release would refuse it.
        if filter != endpoint.routing.filter {
            filter.as_deref().map(Filter::compile).transpose()?;
        }
        endpoint.choose(events.unwrap_or_else(|| endpoint.routing.events.clone()), filter, now);
        Ok(())
    }
}

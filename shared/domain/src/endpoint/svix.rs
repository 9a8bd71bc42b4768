//! The changes that only a `svix` endpoint knows.

use std::time::Duration;

use super::{Endpoint, PreviousSecret};
use crate::Invalid;
use crate::rate::MAX_RATE_LIMIT;
use crate::stored::Sealed;
use crate::svix::HasSvixId;
use crate::time::Timestamp;

const MAX_EARLIER_SECRETS: usize = 10;
const MAX_EARLIER_URLS: usize = 3;

impl Endpoint {
    /// Its id in Svix's API.
    pub fn svix_id(&self) -> String {
        self.extras.imported_id.clone().unwrap_or_else(|| self.id.svix_id())
    }

    /// What is queued keeps its schedule, and no cooldown of the old URL holds it.
    pub(super) fn move_with_queue(&mut self, url: String, now: Timestamp) {
        let earlier = &mut self.extras.earlier_urls;
        earlier.push((now, std::mem::replace(&mut self.url, url)));
        earlier.drain(..earlier.len().saturating_sub(MAX_EARLIER_URLS));
        self.health.reset();
        self.timer.sweep_at(now);
    }

    pub fn url_at(&self, time: Timestamp) -> &str {
        self.extras.earlier_urls.iter().find(|(until, _)| time < *until).map_or(&self.url, |(_, url)| url)
    }

    /// `channels` is sorted, as `events` is.
    pub fn listen_to(&mut self, channels: Vec<String>, now: Timestamp) {
        self.reroute(now, |routing| routing.extras.channels = channels);
    }

    /// Puts its own rate limit in force, or else its application's.
    pub fn throttle(&mut self, applications_limit: Option<u16>, now: Timestamp) {
        let limit = self.extras.own_rate_limit.or(applications_limit);
        self.limit_rate(limit.map(|limit| u32::from(limit).min(MAX_RATE_LIMIT)), now);
    }

    /// The secret that it replaces goes on signing for `grace`.
    pub fn rotate_with_grace(&mut self, secret: Sealed, grace: Duration, now: Timestamp) -> Result<(), Invalid> {
        let earlier = &mut self.extras.earlier_secrets;
        earlier.extend(self.secret.replace(secret).map(|secret| PreviousSecret { secret, expires_at: now + grace }));
        earlier.retain(|previous| now < previous.expires_at);
        if earlier.len() > MAX_EARLIER_SECRETS {
            let reason = "ten earlier secrets still sign; wait until one expires, or give gracePeriodSeconds 0";
            return Err(Invalid::new("limit_reached", reason));
        }
        Ok(())
    }
}

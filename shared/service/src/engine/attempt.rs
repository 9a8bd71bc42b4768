//! One attempt: claim, sign, post.

use bytes::Bytes;
use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::delivery::{Delivery, Status, Timing};
use watchpost_domain::endpoint::{Endpoint, Probe};
use watchpost_domain::headers::{CustomHeaders, Stamp};
use watchpost_domain::limits::LEASE;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;

use super::Next;
use super::send::{Batch, Destination};
use crate::deliveries::body_id;
use crate::endpoints::{headers_place, secret_place};
use crate::events::Event;
use crate::ports::Post;
use crate::store::{Stored, decode};
use crate::{Error, Result, Service};

impl Service {
    /// Under a rate limit it is claimed ahead of its `turn`, so that a slow write does not make it late.
    pub(super) async fn attempt(
        &self,
        batch: &Batch,
        delivery: Stored<Delivery>,
        to: &Destination,
        turn: Option<Timestamp>,
    ) -> Result<Next> {
        let event_id = &delivery.cargo.event;
        let event = batch.events.get(event_id, || self.load_event(event_id)).await?;
        let Some(event) = event.as_ref() else {
            let mut lost = delivery.row.clone();
            lost.end(Status::Failed, Some(ErrorCode::PayloadExpired), self.now());
            return Box::pin(self.commit_delivery(self.store.tx(), Some(&delivery), lost)).await.map(|_| Next::Done);
        };
        let (mut post, mut at_turn) = (self.prepare(&delivery, event, &to.endpoint).await?, None);

        let (owner, due_at) = (self.random(), delivery.alarm.unwrap_or(delivery.id.created_at()));
        if batch.is_too_old(self.now()) {
            return Ok(Next::Again(self.now()));
        }
        let claimed = self.claim(&delivery, to, owner).await?;
        if let Some(turn) = turn {
            let Ok(Some(ready)) = Box::pin(self.await_turn((&claimed, event), to.suspended, turn)).await else {
                let mut unsent = delivery.row;
                unsent.wake_at(self.now());
                return Box::pin(self.commit_delivery(self.store.tx(), Some(&claimed), unsent))
                    .await
                    .map(|_| Next::Done);
            };
            (at_turn, post) = (Some(Box::new(ready.0)), ready.1);
        }
        let (to, started_at) = (at_turn.as_deref().unwrap_or(to), self.now());
        let reply = match post {
            Ok(post) => self.ports.network.post(post).await,
            Err(why) => {
                tracing::error!(delivery = %claimed.id, why, "cannot open the endpoint's secret");
                Reply::Failed(ErrorCode::EncryptionError)
            }
        };

        let (now, wall, jitter) = (self.now(), self.ports.clock.wall(), self.ports.random.fraction());
        let timing = Timing { started_at, now, wall, jitter };
        self.record_attempt(claimed, owner, &to.endpoint, &reply, (timing, due_at)).await.map(|()| Next::Done)
    }

    /// The inner error says why the endpoint's secrets do not open, which is recorded as an attempt.
    pub(super) async fn prepare(
        &self,
        delivery: &Delivery,
        event: &Event,
        endpoint: &Endpoint,
    ) -> Result<Result<Post, String>> {
        match self.sign(delivery, endpoint, self.body(delivery, event).await?).await {
            Err(Error::Unreadable(why)) => Ok(Err(why)),
            other => other.map(Ok),
        }
    }

    async fn sign(&self, delivery: &Delivery, endpoint: &Endpoint, body: Bytes) -> Result<Post> {
        let unreadable = || Error::Unreadable("the endpoint has no readable secret".into());
        let secret = self.unseal(&secret_place(&endpoint.id), endpoint.secret.as_ref().ok_or_else(unreadable)?).await?;
        let secret = Secret::from_stored(String::from_utf8(secret).map_err(|_| unreadable())?);
        let custom = match &endpoint.headers {
            Some(sealed) => decode(&Box::pin(self.unseal(&headers_place(&endpoint.id), sealed)).await?)?,
            None => CustomHeaders::new(),
        };
        let settings = self.settings().await?;
        let stamp = Stamp {
            secret: &secret,
            body_id: body_id(delivery),
            delivery: &delivery.id,
            endpoint: &endpoint.id,
            brand: settings.header_brand.as_deref(),
            unix_seconds: self.ports.clock.wall().secs(),
        };
        Ok(Post { url: endpoint.url.clone(), headers: stamp.headers(&body, custom), body })
    }

    /// A probe also renews its place on the endpoint's row, so that no second one is chosen while it is out.
    async fn claim(&self, delivery: &Stored<Delivery>, to: &Destination, owner: u64) -> Result<Stored<Delivery>> {
        let (mut claimed, mut tx, now) = (delivery.row.clone(), self.store.tx(), self.now());
        claimed.claim(owner, to.endpoint.hurries, now);
        if to.endpoint.is_probed_by(delivery, now) {
            let mut probed = to.endpoint.row.clone();
            probed.health.probe = Some(Probe { delivery: delivery.id.clone(), until: now + LEASE });
            tx.save_endpoint(&to.endpoint, &probed);
        }
        self.commit_delivery(tx, Some(delivery), claimed).await
    }
}

//! Sending under a rate limit. Only endpoints that have one come here, so the others pay nothing.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::rate::{TURN_SLACK, Turn, Turnstile};
use watchpost_domain::time::Timestamp;

use super::Next;
use super::send::{Batch, Destination, Triage};
use crate::deliveries::Fates;
use crate::events::Event;
use crate::ports::Post;
use crate::store::{Stored, concurrently, keys};
use crate::{Result, Service};

impl Service {
    pub(super) async fn send_paced(
        &self,
        batch: &Batch,
        deliveries: Vec<Stored<Delivery>>,
        to: &Destination,
    ) -> Result<Vec<Result<Next>>> {
        let count = deliveries.len();
        let triaged =
            concurrently(count, deliveries.into_iter().map(|delivery| self.triage(batch, delivery, Some(to)))).await;
        let turns = self.store.retrying(|| self.take_turns(to, &triaged)).await?;
        let sends = triaged.into_iter().zip(turns).map(|(triage, turn)| async move {
            match (triage?, turn) {
                (Triage::Settled(next), _) => Ok(next),
                (Triage::Ready(delivery), Some(Turn::At(turn))) => self.attempt(batch, *delivery, to, Some(turn)).await,
                (Triage::Ready(delivery), Some(Turn::ComeBack(later))) => {
                    let mut waiting = delivery.row.clone();
                    waiting.stand_in_line(&to.endpoint, later);
                    self.commit_delivery(self.store.tx(), Some(&delivery), waiting).await.map(|_| Next::Done)
                }
                (Triage::Ready(_), None) => Ok(Next::Again(self.now())),
            }
        });
        Ok(concurrently(count, sends).await)
    }

    /// One write takes a turn for each of a batch that is ready.
    async fn take_turns(&self, to: &Destination, triaged: &[Result<Triage>]) -> Result<Vec<Option<Turn>>> {
        let key = keys::turnstile(&to.endpoint.id);
        let (turnstile, seen) = self.store.slot::<Turnstile>(&key).await?;
        let (mut turnstile, mut tx, now) = (turnstile.unwrap_or_default(), self.store.tx(), self.now());
        let take = |triage: &Result<Triage>| {
            let Ok(Triage::Ready(delivery)) = triage else { return None };
            turnstile.take(&to.endpoint, delivery.jumps_cooldown() || to.endpoint.is_probed_by(delivery, now), now)
        };
        let turns: Vec<_> = triaged.iter().map(take).collect();
        if turns.iter().any(Option::is_some) {
            tx.put_at(key, &turnstile, seen, Some(turnstile.idle_at()));
        }
        self.store.commit(tx).await.map(|()| turns)
    }

    /// Waits for a claimed delivery's turn. Its attempt starts then, and must see any change made meanwhile. `None`
    /// if it may no longer be sent, or has missed its turn.
    pub(super) async fn await_turn(
        &self,
        (delivery, event): (&Delivery, &Event),
        suspended: bool,
        turn: Timestamp,
    ) -> Result<Option<(Destination, Result<Post, String>)>> {
        self.ports.clock.sleep(turn.since(self.now())).await;
        let endpoint = self.load_endpoint(&delivery.tenant, &delivery.endpoint).await?;
        let cancellation = self.cancellation(delivery, endpoint.as_deref(), &Fates::default()).await?;
        let to = endpoint.map(|endpoint| Destination { endpoint, suspended });
        let Some(to) = to.filter(|to| cancellation.is_none() && to.admits(delivery, self.now())) else {
            return Ok(None);
        };
        let post = self.prepare(delivery, event, &to.endpoint).await?;
        if turn + TURN_SLACK < self.now() {
            tracing::info!(delivery = %delivery.id, "a delivery missed its turn under the rate limit");
            return Ok(None);
        }
        Ok(Some((to, post)))
    }
}

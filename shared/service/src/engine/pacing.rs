//! Sending under a rate limit. Only endpoints that have one come here, so the others pay nothing.

use watchpost_domain::delivery::Delivery;
use watchpost_domain::rate::{TURN_SLACK, Turn, Turnstile};

use super::Next;
use super::send::{Batch, Destination, Triage};
use crate::deliveries::Fates;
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
        let ready = triaged.iter().filter(|triage| matches!(triage, Ok(Triage::Ready(_)))).count();
        let mut turns = self.store.retrying(|| self.take_turns(to, ready)).await?.into_iter();
        let sends = triaged.into_iter().map(|triage| {
            let turn = if let Ok(Triage::Ready(_)) = triage { turns.next() } else { None };
            async move {
                match (triage?, turn) {
                    (Triage::Ready(delivery), Some(turn)) => self.use_turn(batch, *delivery, to, turn).await,
                    (Triage::Ready(_), None) => Ok(Next::Again(self.now())),
                    (Triage::Settled(next), _) => Ok(next),
                }
            }
        });
        Ok(concurrently(count, sends).await)
    }

    /// One write takes the turns for a whole batch.
    async fn take_turns(&self, to: &Destination, count: usize) -> Result<Vec<Turn>> {
        let Some(limit) = to.endpoint.rate_limit.filter(|_| count > 0) else { return Ok(Vec::new()) };
        let key = keys::turnstile(&to.endpoint.id);
        let (turnstile, seen) = self.store.slot::<Turnstile>(&key).await?;
        let (mut turnstile, mut tx, now) = (turnstile.unwrap_or_default(), self.store.tx(), self.now());
        let turns = (0..count).map(|_| turnstile.take(limit, now)).collect();
        tx.put_at(key, &turnstile, seen, Some(turnstile.idle_at()));
        self.store.commit(tx).await.map(|()| turns)
    }

    async fn use_turn(&self, batch: &Batch, delivery: Stored<Delivery>, to: &Destination, turn: Turn) -> Result<Next> {
        let turn = match turn {
            Turn::At(turn) => turn,
            Turn::ComeBack(later) => {
                // In the backlog, a cancellation finds it, and so does a change of the limit.
                let mut waiting = delivery.row.clone();
                waiting.hurries = to.endpoint.hurries;
                waiting.wait_until(later);
                return self.commit_delivery(self.store.tx(), Some(&delivery), waiting).await.map(|_| Next::Done);
            }
        };
        self.ports.clock.sleep(turn.since(self.now())).await;
        // The attempt starts now, so it must see any change made during the wait.
        let endpoint = self.load_endpoint(&delivery.tenant, &delivery.endpoint).await?;
        let cancellation = self.cancellation(&delivery, endpoint.as_deref(), &Fates::default()).await?;
        let to = endpoint.map(|endpoint| Destination { endpoint, suspended: to.suspended });
        match to.filter(|to| cancellation.is_none() && to.admits(&delivery, self.now())) {
            Some(to) => self.attempt(batch, delivery, &to, Some(turn + TURN_SLACK)).await,
            None => Ok(Next::Again(self.now())),
        }
    }
}

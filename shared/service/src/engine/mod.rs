//! What runs behind the stream and the queues. Each entry point returns the positions that we failed at, to be tried
//! again; a receiver's failure is a result and never one of those.

mod attempt;
mod chores;
mod event_matcher;
pub(crate) mod fan_out;
mod outcome;
mod pacing;
mod parking;
mod recent;
pub(crate) mod repair;
mod routing;
mod send;

use watchpost_domain::ids::DeliveryId;
use watchpost_domain::limits::{MAX_HOPS, MAX_QUEUE_DELAY};
use watchpost_domain::time::Timestamp;

pub(crate) use self::event_matcher::{EventMatcher, PARSING_PERMITS};
pub(crate) use self::recent::Recent;
pub(crate) use self::routing::{Router, Target};
use crate::events::Event;
use crate::ports::{Item, Key, Message, QueueName, Wake};
use crate::store::keys::{self, Kind};
use crate::store::{Stored, concurrently};
use crate::{Error, Result, Service};

/// What becomes of a wake-up that has been handled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Next {
    Done,
    /// It goes back to the queue for this time.
    Again(Timestamp),
}

impl Wake {
    /// Ends a wake-up that a newer alarm has superseded, and puts an early one back. `None` means that it is due.
    pub(crate) fn unless_due(&self, alarm: Option<Timestamp>, now: Timestamp) -> Option<Next> {
        match alarm {
            _ if alarm != self.alarm => Some(Next::Done),
            Some(alarm) if now < alarm => Some(Next::Again(alarm)),
            _ => None,
        }
    }
}

fn failures<T>(what: &str, results: &[Result<T>]) -> Vec<usize> {
    let failed = results.iter().enumerate().filter_map(|(position, result)| Some((position, result.as_ref().err()?)));
    failed
        .inspect(|(_, error)| tracing::warn!(%error, "{what} failed and will be tried again"))
        .map(|(at, _)| at)
        .collect()
}

impl Service {
    fn message(&self, wake: Wake, at: Timestamp) -> Message {
        let (queue, group, lane) = match keys::kind_of(&wake.row) {
            Some(Kind::Delivery) => (QueueName::Sends, keys::tenant_of(&wake.row), DeliveryId::lane_of(&wake.row.sort)),
            Some(Kind::Endpoint) => (QueueName::Sends, keys::tenant_of(&wake.row), "chores"),
            _ => (QueueName::Jobs, wake.row.partition.split(['#', '_']).nth(1).unwrap_or("job"), "job"),
        };
        let (group, lane) = (group.to_owned(), lane.to_owned());
        Message { queue, wake, not_before: at.min(self.now() + MAX_QUEUE_DELAY), group, lane }
    }

    /// The first message for a row's alarm, or for a new delivery that has none.
    pub(crate) fn first_message(&self, row: Key, alarm: Option<Timestamp>) -> Message {
        self.message(Wake { row, alarm, hops: 0 }, alarm.unwrap_or(Timestamp::EPOCH))
    }

    pub(crate) async fn enqueue(&self, messages: Vec<Message>) -> Result<()> {
        if messages.is_empty() { Ok(()) } else { Ok(self.ports.queue.send(messages).await?) }
    }

    /// Takes signalled writes from the stream: it fans events out, and turns new alarms into timers.
    pub async fn dispatch(&self, items: &[Item]) -> Vec<usize> {
        let (mut results, mut events, mut timers) = (vec![Ok(()); items.len()], Vec::new(), Vec::new());
        for (position, item) in items.iter().enumerate() {
            if keys::kind_of(&item.key) == Some(Kind::Event) {
                match Stored::<Event>::of(item) {
                    Ok(event) => events.push((position, event.row)),
                    // Handing it back would hold up its shard of the stream. The repair job makes a job of it.
                    Err(error) => tracing::error!(%error, "cannot fan an event out"),
                }
            } else if let Some(timer) = &item.timer {
                timers.push((position, self.first_message(item.key.clone(), Some(keys::alarm_of(&timer.sort)))));
            }
        }
        let (timer_positions, timers): (Vec<_>, Vec<_>) = timers.into_iter().unzip();
        let (event_positions, events): (Vec<_>, Vec<_>) = events.into_iter().unzip();
        let (timers_set, fanned_out) = futures::join!(self.enqueue(timers), self.fan_out(&events));
        timer_positions.into_iter().for_each(|position| results[position] = timers_set.clone());
        event_positions.into_iter().zip(fanned_out).for_each(|(position, result)| results[position] = result);
        failures("a stream record", &results)
    }

    /// Takes wake-ups from either queue. Any next timer is set before this returns, and so before the acknowledgement.
    pub async fn wake(&self, wakes: &[Wake]) -> Vec<usize> {
        let is_delivery = |wake: &&Wake| keys::kind_of(&wake.row) == Some(Kind::Delivery);
        let deliveries: Vec<&Wake> = wakes.iter().filter(is_delivery).collect();
        let others = wakes.iter().filter(|wake| !is_delivery(wake)).map(|wake| Box::pin(self.wake_other(wake)));
        let (sent, others) = futures::join!(self.send_batch(&deliveries), concurrently(wakes.len(), others));
        let (mut sent, mut others) = (sent.into_iter(), others.into_iter());
        let handled = wakes.iter().filter_map(|wake| if is_delivery(&wake) { sent.next() } else { others.next() });
        // After a lost race the row has to be read again, which the same wake-up can do.
        let mut results: Vec<_> = handled
            .map(|result| if let Err(Error::Race) = result { Ok(Next::Again(self.now())) } else { result })
            .collect();

        let again = wakes.iter().zip(&results).filter_map(|(wake, result)| match result {
            Ok(Next::Again(at)) if wake.hops < MAX_HOPS => {
                Some(self.message(Wake { hops: wake.hops + 1, ..wake.clone() }, *at))
            }
            _ => None,
        });
        if let Err(error) = self.enqueue(again.collect()).await {
            results
                .iter_mut()
                .filter(|result| matches!(result, Ok(Next::Again(_))))
                .for_each(|result| *result = Err(error.clone()));
        }
        failures("a wake-up", &results)
    }

    async fn wake_other(&self, wake: &Wake) -> Result<Next> {
        match keys::kind_of(&wake.row) {
            Some(Kind::Endpoint) => self.do_chores(wake).await,
            Some(Kind::Job) => self.run_job(wake).await,
            _ => Err(Error::Unreadable("a wake-up names no row that can be woken".into())),
        }
    }
}

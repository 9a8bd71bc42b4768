//! The row that a fan-out leaves for each of its targets: a delivery, or the note that it was skipped.

use watchpost_domain::delivery::{Addressee, Delivery, EventRef};
use watchpost_store::ports::{Key, Message};
use watchpost_store::records::delivery::commit_delivery;
use watchpost_store::records::event::Event;
use watchpost_store::records::event_log::{file_in_log, log_keys};
use watchpost_store::records::markers::Missed;
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::tasks::{concurrently, rare};
use watchpost_store::{Error, Result, Row, Seen, Store, keys};

use super::routing::{Action, Target};
use crate::Engine;

const ROWS_AT_ONCE: usize = 16;

/// Creates each target's row unless it exists, and returns the wake-ups to enqueue.
///
/// A new delivery has no alarm, which would cost two more write units. So the caller sees to it that something checks
/// on the delivery later: repair, by routing its event again, or a list of the rows.
pub async fn create_rows(engine: &Engine, event: &Event, targets: &[Target]) -> Result<Vec<Message>> {
    let created = concurrently(ROWS_AT_ONCE, targets.iter().map(|target| create_row(engine, event, target))).await;
    created.into_iter().filter_map(Result::transpose).collect()
}

pub async fn create_row(engine: &Engine, event: &Event, target: &Target) -> Result<Option<Message>> {
    match target.action {
        Action::Deliver { may_have_been_skipped } => {
            create_delivery(engine, event, target, may_have_been_skipped).await
        }
        Action::Skip => rare(note_skipped(&engine.store, event, target)).await.map(|()| None),
        Action::WakeIfQueued => rare(ensure_alarm(engine, target.key(&event.id))).await,
    }
}

async fn create_delivery(
    engine: &Engine,
    event: &Event,
    target: &Target,
    may_have_been_skipped: bool,
) -> Result<Option<Message>> {
    let store = &engine.store;
    let event_ref = event_ref_for(store, event, target).await?;
    let mut tx = store.tx();
    if may_have_been_skipped {
        // The delivery takes the place of the note, unless a recovery has already made one from it.
        let key = keys::missed(&target.endpoint).key(event.id.as_str());
        match rare(store.load_for_write::<Missed>(&key)).await? {
            (Some(Missed { recovered_by: Some(_), .. }), _) => {
                // No delivery will lie at the event's time, and the run that skipped it may have died before it listed it.
                let keys = log_keys(event, std::slice::from_ref(&target.tenant));
                return rare(file_in_log(store, &WorkspaceLookups::new(store), event, keys)).await.map(|()| None);
            }
            (_, seen) => tx.delete(key, seen),
        }
    }

    let settings = store.settings().await?;
    let Target { tenant, endpoint, generation, profile, .. } = target.clone();
    let delivery =
        settings.new_delivery(Addressee { tenant, endpoint, generation, profile }, event_ref, event.accepted_at());
    let key = delivery.key();
    // In test mode it has ended from the start.
    let needs_sending = delivery.ended_at().is_none();
    let existed = match commit_delivery(store, tx, None, delivery).await {
        Ok(_) => false,
        // The race may instead have been for the note.
        Err(Error::Race) if !may_have_been_skipped || rare(store.item(&key)).await?.is_some() => true,
        Err(error) => return Err(error),
    };
    // One that existed is woken too, since that may be what the last run did not get to.
    let queues = &engine.queues;
    let wake_up =
        || if existed { queues.replacement(key, None) } else { queues.first_message(key, target.needs_slow_queue) };
    Ok(needs_sending.then(wake_up))
}

async fn note_skipped(store: &Store, event: &Event, target: &Target) -> Result<()> {
    let missed = Missed {
        endpoint: target.endpoint.clone(),
        generation: target.generation,
        event: event_ref_for(store, event, target).await?,
        recovered_by: None,
    };
    let mut tx = store.tx();
    tx.put(&missed, Seen::ABSENT);
    store.commit_unless_present(tx).await
}

/// A watch's `matched` array may be too large for the row, and is then staged beside the event.
async fn event_ref_for(store: &Store, event: &Event, target: &Target) -> Result<EventRef> {
    let Some(matched) = target.matched.clone() else { return Ok(event.to_ref(None)) };
    let until = event.accepted_at() + store.settings().await?.payload_lifetime();
    let partition = keys::chunks(event.id.as_str());
    let matched = rare(store.stage(partition, target.endpoint.as_str(), matched, Some(until))).await?;
    Ok(event.to_ref(Some(matched)))
}

/// Gives an alarm to a delivery whose first wake-up may be lost, so that from then on the index of timers knows of it.
/// Returns its wake-up, unless it is absent, has ended or is parked.
pub async fn ensure_alarm(engine: &Engine, key: Key) -> Result<Option<Message>> {
    let store = &engine.store;
    let ensure = || async {
        let Some(mut delivery) = store.load::<Delivery>(&key).await? else { return Ok::<_, Error>(None) };
        if delivery.lacks_alarm() {
            delivery.row.give_late_alarm();
            store.put(&delivery.row, delivery.seen).await?;
        }
        Ok(delivery.alarm)
    };
    let alarm = store.retrying(ensure).await?;
    Ok(alarm.map(|alarm| engine.queues.replacement(key, Some(alarm))))
}

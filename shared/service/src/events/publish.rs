//! Accepting one event. It is one row; the stream carries the work on.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EventId;
use watchpost_domain::time::DAY;
use watchpost_store::ports::Key;
use watchpost_store::records::event::{Event, Recipients, Route, add_event};
use watchpost_store::records::settings::Settings;
use watchpost_store::tasks::rare;
use watchpost_store::{Store, Tx, keys};

use super::draft::{Addressee, Draft, Drafter, NewEvent};
use crate::command::{Change, command};
use crate::{Answer, Caller, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Accepted {
    pub id: EventId,
}

impl Service {
    pub async fn publish(&self, caller: &Caller, input: &NewEvent) -> Result<Answer<Accepted>> {
        caller.operator(Scope::Publish)?;
        let store = &self.store;
        let settings = store.settings().await?;
        let change = || async {
            let draft = Drafter::new(self, &settings).draft(input).await?;
            let mut tx = store.tx();
            let id = accept(store, &mut tx, &draft, None, &settings).await?;
            Ok(Change::new(tx, Accepted { id }))
        };
        let answer = command(store, caller, change).await?;
        if !answer.replayed {
            self.events_accepted.fetch_add(1, Relaxed);
        }
        Ok(answer)
    }

    /// How many events this process has answered publishers for.
    pub fn events_accepted(&self) -> u64 {
        self.events_accepted.load(Relaxed)
    }
}

/// Adds the writes that accept a draft, which are none if it was accepted before. `batch_row` is a short-lived dedupe row,
/// for an event without its own in a batch that may be sent again.
pub async fn accept(
    store: &Store,
    tx: &mut Tx,
    draft: &Draft<'_>,
    batch_row: Option<&Key>,
    settings: &Settings,
) -> Result<EventId> {
    let mut dedupe = None;
    if let Some(key) = draft.dedupe.as_ref().or(batch_row) {
        match store.load_for_write(key).await? {
            (Some(first), _) => return Ok(first),
            (None, seen) => dedupe = Some((key.clone(), seen)),
        }
    }
    store.check_room()?;
    let event = new_event(store, draft, settings).await?;
    add_event(tx, &event, settings);
    if let Some((key, seen)) = dedupe {
        let until = if draft.dedupe.is_some() { event.kept_until(settings) } else { Some(event.accepted_at() + DAY) };
        tx.put_at(key, &event.id, seen, until);
    }
    Ok(event.id)
}

async fn new_event(store: &Store, draft: &Draft<'_>, settings: &Settings) -> Result<Event> {
    let input = draft.input;
    let id = store.new_id(EventId::new);
    let route = match &draft.addressee {
        Addressee::Workspace(tenant) => Route::Workspace(tenant.clone(), Recipients::All),
        Addressee::Feed { subject } => {
            let until = settings.feed_event_kept_until(id.created_at());
            let subject = rare(store.stage(keys::chunks(id.as_str()), "subject", subject.clone(), until)).await?;
            Route::Feed { mode: input.mode.unwrap_or_default(), subject, notify: input.notify.unwrap_or(true) }
        }
    };
    let mut event = Event::new(id, input.event_type.trim(), input.data.get().to_owned(), route);
    event.occurred_at = input.occurred_at.unwrap_or(event.occurred_at);
    event.source.clone_from(&draft.source);
    Ok(event)
}

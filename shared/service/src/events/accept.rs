//! Writing an event, once for each key.
//!
//! Nearly every key is new. So its row is simply written, on the condition that it is absent, and then the event's. That
//! takes no read, and half of what a transaction would cost. A publisher that dies between the two leaves a key that
//! names no event. The next to bring that key voids the missing event and takes the key over, in one transaction.

use bytes::Bytes;
use watchpost_domain::ids::EventId;
use watchpost_domain::time::DAY;
use watchpost_store::ports::Key;
use watchpost_store::records::event::{Event, Recipients, Route, add_event, void_event, was_written};
use watchpost_store::records::event_data::Data;
use watchpost_store::records::settings::Settings;
use watchpost_store::tasks::rare;
use watchpost_store::{Seen, Store, Tx};

use super::draft::{Addressee, Draft};
use crate::idempotency::IdempotentRequest;
use crate::{Result, StoreError};

/// The row that names the first event of its kind.
#[derive(Clone, Copy)]
pub enum Dedupe<'a> {
    /// That of a `dedupe_key`, which is kept as long as the event.
    ByKey(&'a Key),
    /// That of a position in a batch that may be sent again, which is kept for a day.
    ByPosition(&'a Key),
}

pub struct EventKeys<'a> {
    pub dedupe: Option<Dedupe<'a>>,
    pub idempotency: Option<IdempotentRequest<'a>>,
}

impl<'a> Dedupe<'a> {
    pub fn of(draft: &'a Draft<'_>) -> Option<Self> {
        draft.dedupe.as_ref().map(Self::ByKey)
    }

    fn row(self) -> &'a Key {
        let (Self::ByKey(row) | Self::ByPosition(row)) = self;
        row
    }

    fn add_to(self, tx: &mut Tx, event: &Event, seen: Seen, settings: &Settings) {
        let until = match self {
            Self::ByKey(_) => event.kept_until(settings),
            Self::ByPosition(_) => Some(event.accepted_at() + DAY),
        };
        tx.put_at(self.row().clone(), &event.id, seen, until);
    }
}

/// `None` if it takes [`accept`] to tell, and then no event has been written.
pub async fn accept_if_keys_are_new(
    store: &Store,
    draft: &Draft<'_>,
    keys: EventKeys<'_>,
    settings: &Settings,
) -> Result<Option<EventId>> {
    // A repeat is answered even on a full disk, and must not stage a large subject or data for nothing.
    if draft.needs_staging() || store.check_room().is_err() {
        return Ok(None);
    }
    let mut tx = store.tx();
    let event = new_event(store, &mut tx, draft, settings).await?;
    if let Some(request) = keys.idempotency {
        request.add_promise_of(&mut tx, &event).await?;
    }
    if let Some(dedupe) = keys.dedupe {
        dedupe.add_to(&mut tx, &event, Seen::ABSENT, settings);
    }
    add_event(&mut tx, &event, settings);
    let id = event.id;
    // The transaction has its own copy.
    drop(event.data);
    match store.commit_in_order(tx).await {
        Ok(()) => Ok(Some(id)),
        Err(StoreError::Race) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Adds the writes that accept a draft, which are none if it was accepted before.
pub async fn accept(
    store: &Store,
    tx: &mut Tx,
    draft: &Draft<'_>,
    dedupe: Option<Dedupe<'_>>,
    settings: &Settings,
) -> Result<EventId> {
    let mut seen = Seen::ABSENT;
    if let Some(dedupe) = dedupe {
        let first;
        (first, seen) = store.load_for_write::<EventId>(dedupe.row()).await?;
        match first {
            Some(first) if was_written(store, &first).await? => return Ok(first),
            Some(unwritten) => void_event(tx, unwritten, store.now()),
            None => {}
        }
    }
    store.check_room()?;
    let event = new_event(store, tx, draft, settings).await?;
    add_event(tx, &event, settings);
    if let Some(dedupe) = dedupe {
        dedupe.add_to(tx, &event, seen, settings);
    }
    Ok(event.id)
}

async fn new_event(store: &Store, tx: &mut Tx, draft: &Draft<'_>, settings: &Settings) -> Result<Event> {
    let mut event = match &draft.addressee {
        Addressee::Workspace(tenant) => {
            let route = Route::Workspace(tenant.clone(), Recipients::All);
            let mut event = Event::new(store.new_id(EventId::new), draft.event_type, Bytes::new(), route);
            *event.extras = draft.extras.clone();
            event
        }
        Addressee::Feed { subject, mode, notify } => {
            rare(subject.stage(store, draft.event_type, *mode, *notify, settings)).await?
        }
    };
    let json = Bytes::copy_from_slice(draft.data.as_bytes());
    let expires_at = draft.data_lifetime.map(|lifetime| event.accepted_at() + lifetime);
    event.data = if draft.stages_data() {
        rare(Data::stage(store, tx, &event.id, json, event.kept_until(settings), expires_at)).await?
    } else {
        json.into()
    };
    event.occurred_at = draft.occurred_at.unwrap_or(event.occurred_at);
    event.source.clone_from(&draft.source);
    *event.labels = draft.labels.clone();
    Ok(event)
}

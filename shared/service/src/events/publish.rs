//! Accepting one event. It is one row; the stream carries the work on.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EventId;
use watchpost_store::Store;
use watchpost_store::records::settings::Settings;
use watchpost_store::tasks::rare;

use super::accept::{Dedupe, EventKey, accept, accept_if_key_is_new};
use super::draft::{Draft, Drafter, NewEvent};
use crate::command::{Change, command};
use crate::idempotency::IdempotentRequest;
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Accepted {
    pub id: EventId,
}

impl Service {
    pub async fn publish(&self, caller: &Caller, input: &NewEvent) -> Result<Answer<Accepted>> {
        caller.operator(Scope::Publish)?;
        let store = &self.store;
        let settings = store.settings().await?;
        // A refusal waits, since a repeat of a request that was accepted gets its first answer whatever has changed.
        let draft = Drafter::new(self, caller, &settings).draft(input).await;
        let mut accepted = None;
        let _room;
        if let Ok(draft) = &draft {
            _room = store.wait_for_stream(&draft.stream_source(), draft.bytes()).await.ok_or(Error::Outrun)?;
            accepted = accept_under_one_new_key(store, caller, draft, &settings).await?;
        }
        let change = || async {
            let draft = draft.as_ref().map_err(Clone::clone)?;
            let mut tx = store.tx();
            let id = accept(store, &mut tx, draft, Dedupe::of(draft), &settings).await?;
            Ok(Change::new(tx, Accepted { id }))
        };
        let answer = match accepted {
            Some(id) => Answer { value: Accepted { id }, replayed: false },
            None => rare(command(store, caller, change)).await?,
        };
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

/// `None` if the event has both kinds of key, or a key that has been used.
async fn accept_under_one_new_key(
    store: &Store,
    caller: &Caller,
    draft: &Draft<'_>,
    settings: &Settings,
) -> Result<Option<EventId>> {
    let key = match (&caller.idempotency, Dedupe::of(draft)) {
        (None, None) => None,
        (None, Some(dedupe)) => Some(EventKey::Dedupe(dedupe)),
        (Some(idempotency), None) => Some(EventKey::Idempotency(IdempotentRequest::new(store, None, idempotency))),
        (Some(_), Some(_)) => return Ok(None),
    };
    accept_if_key_is_new(store, draft, key, settings).await
}

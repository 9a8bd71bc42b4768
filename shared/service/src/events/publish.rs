//! Accepting one event. It is one row; the stream carries the work on.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EventId;
use watchpost_domain::svix::HasSvixId;
use watchpost_store::records::settings::Settings;
use watchpost_store::tasks::rare;

use super::accept::{Dedupe, EventKeys, accept, accept_if_keys_are_new};
use super::draft::{Draft, Drafter, NewEvent};
use crate::command::{Change, command};
use crate::idempotency::IdempotentRequest;
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Accepted {
    pub id: EventId,
}

/// What a publisher is told of an event whose dedupe key has been used.
#[derive(Clone, Copy, PartialEq)]
pub enum OnRepeat {
    GiveFirst,
    Refuse,
}

impl Service {
    pub async fn publish(&self, caller: &Caller, input: &NewEvent) -> Result<Answer<Accepted>> {
        caller.operator(Scope::Publish)?;
        let settings = self.store.settings().await?;
        let draft = Drafter::new(self, caller, &settings).draft(input).await;
        self.publish_draft(caller, &draft, OnRepeat::GiveFirst, &settings).await
    }

    /// A refusal of the draft waits, since a repeat of a request that was accepted gets its first answer whatever has
    /// changed.
    pub(crate) async fn publish_draft(
        &self,
        caller: &Caller,
        draft: &Result<Draft<'_>>,
        on_repeat: OnRepeat,
        settings: &Settings,
    ) -> Result<Answer<Accepted>> {
        let store = &self.store;
        let mut accepted = None;
        let _room;
        if let Ok(draft) = draft {
            _room = store.wait_for_stream(&draft.stream_source(), draft.bytes()).await.ok_or(Error::Outrun)?;
            let idempotency = caller.idempotency.as_ref().map(|key| IdempotentRequest::new(store, None, key));
            let keys = EventKeys { dedupe: Dedupe::of(draft), idempotency };
            accepted = accept_if_keys_are_new(store, draft, keys, settings).await?;
        }
        let change = || async {
            let draft = draft.as_ref().map_err(Clone::clone)?;
            let mut tx = store.tx();
            let id = accept(store, &mut tx, draft, Dedupe::of(draft), settings).await?;
            if tx.is_empty() && on_repeat == OnRepeat::Refuse {
                return Err(Error::conflict("conflict", format!("{} has this eventId already", id.svix_id())));
            }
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

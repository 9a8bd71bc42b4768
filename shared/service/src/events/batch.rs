//! Accepting up to a hundred events, each on its own.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EventId;
use watchpost_domain::json::at_most;
use watchpost_domain::limits::MAX_BATCH_EVENTS;
use watchpost_domain::time::Timestamp;

use super::NewEvent;
use super::publish::{Draft, Lookups};
use crate::access::Caller;
use crate::command::Change;
use crate::settings::Settings;
use crate::store::{concurrently, keys};
use crate::{Answer, Error, Result, Service, parse_json};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEvents {
    #[schema(value_type = Vec<NewEvent>, min_items = 1, max_items = 100)]
    #[serde(deserialize_with = "at_most::<MAX_BATCH_EVENTS, _, _>")]
    pub events: Vec<Box<RawValue>>,
}

/// Has either `id` or `error`.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BatchEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<EventId>,
    /// Present if an earlier event had this `dedupe_key`, and `id` is that event's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate: Option<Duplicate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<EntryError>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Duplicate {
    /// How long ago the earlier event was accepted. It tells whether that was by your own try whose answer was lost.
    pub age_ms: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EntryError {
    pub code: String,
    pub detail: String,
}

#[derive(Clone)]
struct Acceptance {
    id: EventId,
    is_duplicate: bool,
}

impl Acceptance {
    fn entry(self, now: Timestamp) -> BatchEntry {
        let age_ms = now.since(self.id.created_at()).as_millis() as u64;
        BatchEntry { id: Some(self.id), duplicate: self.is_duplicate.then_some(Duplicate { age_ms }), error: None }
    }
}

impl Service {
    pub async fn publish_batch(&self, caller: &Caller, input: &NewEvents) -> Result<Answer<Vec<BatchEntry>>> {
        caller.operator(Scope::Publish)?;
        if !(1..=MAX_BATCH_EVENTS).contains(&input.events.len()) {
            return Err(Error::invalid("events: give 1 to 100"));
        }
        self.reserve_idempotency_key(caller).await?;
        let plan = || async {
            let results = self.accept_each(caller, input).await?;
            // With a key, a retry resumes. Without one it would repeat those accepted, so the rest fail singly.
            let all_or_retry = caller.idempotency.is_some() || !results.iter().any(Result::is_ok);
            let now = self.now();
            let entries = results.into_iter().map(|result| {
                let (code, detail) = match result {
                    Ok(acceptance) => return Ok(acceptance.entry(now)),
                    Err(Error::Refused(refusal)) => (refusal.code, refusal.detail),
                    Err(error) if all_or_retry => return Err(error),
                    Err(_) => ("unavailable", "the store did not confirm this event; send it again".to_owned()),
                };
                Ok(BatchEntry { id: None, duplicate: None, error: Some(EntryError { code: code.to_owned(), detail }) })
            });
            Ok(Change::new(self.store.tx(), entries.collect::<Result<_>>()?))
        };
        self.command(caller, plan).await
    }

    async fn accept_each(&self, caller: &Caller, input: &NewEvents) -> Result<Vec<Result<Acceptance>>> {
        let (settings, lookups) = (self.settings().await?, Lookups::default());
        let inputs: Vec<Result<NewEvent>> = input.events.iter().map(|json| parse_json(json.get().as_bytes())).collect();
        let draft = |input| self.draft_parsed(input, &lookups, &settings);
        let drafts = concurrently(MAX_BATCH_EVENTS, inputs.iter().map(draft)).await;

        // Of events that share a dedupe key, the first in the batch is the one accepted.
        let dedupe = |position: usize| drafts[position].as_ref().ok().and_then(|draft| draft.dedupe.as_ref());
        let first =
            |position| (0..position).find(|earlier| dedupe(position).is_some() && dedupe(*earlier) == dedupe(position));
        let commits = drafts.iter().enumerate().filter(|(position, _)| first(*position).is_none());
        let commits = commits.map(|(position, draft)| self.commit_draft(caller, position, draft, &settings));
        let mut committed = concurrently(MAX_BATCH_EVENTS, commits).await.into_iter();
        let mut results: Vec<Result<Acceptance>> = Vec::new();
        for position in 0..drafts.len() {
            let repeat_of = |first: usize| results[first].clone().map(|it| Acceptance { is_duplicate: true, ..it });
            results.extend(first(position).map(repeat_of).or_else(|| committed.next()));
        }
        Ok(results)
    }

    async fn draft_parsed<'a>(
        &self,
        input: &'a Result<NewEvent>,
        lookups: &Lookups,
        settings: &Settings,
    ) -> Result<Draft<'a>> {
        self.draft(input.as_ref().map_err(Error::clone)?, lookups, settings).await
    }

    async fn commit_draft(
        &self,
        caller: &Caller,
        position: usize,
        draft: &Result<Draft<'_>>,
        settings: &Settings,
    ) -> Result<Acceptance> {
        let draft = draft.as_ref().map_err(Error::clone)?;
        let resume = caller.idempotency.as_ref().map(|idempotency| {
            keys::dedupe(&["batch", &idempotency.key, &hex::encode(idempotency.request), &position.to_string()])
        });
        let commit = || async {
            let (tx, id) = self.accept(draft, resume.as_ref(), settings).await?;
            let is_duplicate = tx.is_empty() && draft.dedupe.is_some();
            self.store.commit(tx).await.map(|()| Acceptance { id, is_duplicate })
        };
        self.store.retrying(commit).await.inspect(|_| {
            self.stats.events.fetch_add(1, Relaxed);
        })
    }
}

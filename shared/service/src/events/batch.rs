//! Accepting up to a hundred events, each on its own.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EventId;
use watchpost_domain::json::at_most;
use watchpost_domain::limits::MAX_BATCH_EVENTS;
use watchpost_domain::time::Timestamp;
use watchpost_store::keys;
use watchpost_store::ports::Key;
use watchpost_store::records::settings::Settings;
use watchpost_store::tasks::{concurrently, rare};

use super::accept::{Dedupe, EventKeys, accept, accept_if_keys_are_new};
use super::draft::{Draft, Drafter, NewEvent};
use crate::batch::BatchEntry;
use crate::command::{Change, command};
use crate::idempotency::IdempotentRequest;
use crate::{Answer, Caller, Error, Idempotency, Result, Service, parse_json};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEvents {
    #[schema(value_type = Vec<NewEvent>, min_items = 1, max_items = 100)]
    #[serde(deserialize_with = "at_most::<MAX_BATCH_EVENTS, _, _>")]
    pub events: Vec<Box<RawValue>>,
}

#[derive(Clone)]
struct Acceptance {
    id: EventId,
    is_duplicate: bool,
}

impl Service {
    pub async fn publish_batch(&self, caller: &Caller, input: NewEvents) -> Result<Answer<Vec<BatchEntry>>> {
        caller.operator(Scope::Publish)?;
        if !(1..=MAX_BATCH_EVENTS).contains(&input.events.len()) {
            return Err(Error::invalid_field("events", "give 1 to 100"));
        }
        let store = &self.store;
        let idempotency = caller.idempotency.as_ref();
        if let Some(idempotency) = idempotency {
            IdempotentRequest::new(store, caller.tenant.as_ref(), idempotency).reserve().await?;
        }
        let events: Vec<_> = input.events.into_iter().map(|json| parse_json(json.get().as_bytes())).collect();
        let change = || async {
            let results = store.bulk_step(events.len(), accept_each(self, caller, &events)).await?;
            Ok(Change::new(store.tx(), entries(results, idempotency.is_some(), store.now())?))
        };
        command(store, caller, change).await
    }
}

fn entries(results: Vec<Result<Acceptance>>, has_idempotency_key: bool, now: Timestamp) -> Result<Vec<BatchEntry>> {
    // With a key, a retry resumes. Without one it would repeat those accepted, so the rest fail singly.
    let can_be_sent_again = has_idempotency_key || !results.iter().any(Result::is_ok);
    let entry = |result| match result {
        Ok(Acceptance { id, is_duplicate: true }) => Ok(BatchEntry::duplicate(&id, now.since(id.created_at()))),
        Ok(Acceptance { id, .. }) => Ok(BatchEntry::accepted(id)),
        Err(Error::Refused(refusal)) => Ok(BatchEntry::failed(refusal.code, refusal.detail)),
        Err(ours) if can_be_sent_again => Err(ours),
        Err(Error::Outrun) => Ok(BatchEntry::failed("unavailable", Error::Outrun)),
        Err(_) => Ok(BatchEntry::failed("unavailable", "the store did not confirm this event; send it again")),
    };
    results.into_iter().map(entry).collect()
}

/// The events of a batch that share a dedupe key, or one without any. The first is the one accepted.
struct Group<'a> {
    draft: Draft<'a>,
    first: usize,
    repeats: Vec<usize>,
}

/// One result for each event, in their order.
async fn accept_each(
    service: &Service,
    caller: &Caller,
    events: &[Result<NewEvent>],
) -> Result<Vec<Result<Acceptance>>> {
    let idempotency = caller.idempotency.as_ref();
    let settings = service.store.settings().await?;
    let drafter = Drafter::new(service, caller, &settings);
    let drafts = events.iter().map(|event| async { drafter.draft(event.as_ref().map_err(Error::clone)?).await });

    let mut results = Vec::new();
    let mut groups: Vec<Group> = Vec::new();
    for (position, draft) in concurrently(MAX_BATCH_EVENTS, drafts).await.into_iter().enumerate() {
        match draft {
            Err(error) => results.push((position, Err(error))),
            Ok(draft) => {
                match groups.iter_mut().find(|group| draft.dedupe.is_some() && group.draft.dedupe == draft.dedupe) {
                    Some(group) => group.repeats.push(position),
                    None => groups.push(Group { draft, first: position, repeats: Vec::new() }),
                }
            }
        }
    }

    let mut by_source = BTreeMap::<String, Vec<&Group>>::new();
    for group in &groups {
        by_source.entry(group.draft.stream_source()).or_default().push(group);
    }
    let commits =
        by_source.iter().map(|(source, groups)| commit_source(service, source, groups, idempotency, &settings));
    for (group, result) in concurrently(MAX_BATCH_EVENTS, commits).await.into_iter().flatten() {
        for position in &group.repeats {
            results.push((*position, result.clone().map(|first| Acceptance { is_duplicate: true, ..first })));
        }
        results.push((group.first, result));
    }
    results.sort_unstable_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// A source's events wait for the stream together, and hold up no other source's.
async fn commit_source<'a>(
    service: &Service,
    source: &str,
    groups: &[&'a Group<'a>],
    idempotency: Option<&Idempotency>,
    settings: &Settings,
) -> Vec<(&'a Group<'a>, Result<Acceptance>)> {
    let room = service.store.wait_for_stream(source, groups.iter().map(|group| group.draft.bytes()).sum()).await;
    let commits = groups.iter().map(|group| async {
        let batch_row = idempotency.map(|idempotency| position_row(idempotency, group.first));
        match &room {
            Some(_) => (*group, commit_draft(service, &group.draft, batch_row, settings).await),
            None => (*group, Err(Error::Outrun)),
        }
    });
    concurrently(MAX_BATCH_EVENTS, commits).await
}

/// The row by which a retry of this request knows that the event at this position was accepted.
fn position_row(idempotency: &Idempotency, position: usize) -> Key {
    keys::dedupe(&["batch", &idempotency.key, &hex::encode(idempotency.request), &position.to_string()])
}

async fn commit_draft(
    service: &Service,
    draft: &Draft<'_>,
    batch_row: Option<Key>,
    settings: &Settings,
) -> Result<Acceptance> {
    let store = &service.store;
    let dedupe = Dedupe::of(draft).or(batch_row.as_ref().map(Dedupe::ByPosition));
    let commit = || async {
        let mut tx = store.tx();
        let id = accept(store, &mut tx, draft, dedupe, settings).await?;
        let is_duplicate = tx.is_empty() && draft.dedupe.is_some();
        store.commit(tx).await?;
        Ok::<_, Error>(Acceptance { id, is_duplicate })
    };
    let acceptance =
        match accept_if_keys_are_new(store, draft, EventKeys { dedupe, idempotency: None }, settings).await? {
            Some(id) => Acceptance { id, is_duplicate: false },
            None => rare(store.retrying(commit)).await?,
        };
    service.events_accepted.fetch_add(1, Relaxed);
    Ok(acceptance)
}

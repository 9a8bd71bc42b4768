//! The bytes that a receiver gets. Every attempt has the same, since only an erasure changes their rows.

use bytes::Bytes;
use quick_cache::sync::Cache;
use serde_json::json;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{EndpointKind, EventId, WatchId};
use watchpost_domain::matching::{Bounds, Subject};
use watchpost_domain::profile::Profile;
use watchpost_domain::stored::Blob;

use crate::records::event::{Event, Route};
use crate::records::subject::load_subject;
use crate::records::watch::MatchedItem;
use crate::tasks::rare;
use crate::{Error, Result, Store};

const LARGEST_SUBJECT_SENT: usize = 64 * 1024;
/// Ends the stored `matched` of a delivery whose body has the event's subject. One that the first release queued has
/// neither, and keeps its body. A field would tell as well, but that release could then not read the row.
const WITH_SUBJECT: char = ' ';

/// What is sent in place of large subjects, which would otherwise be read again for each delivery.
pub(crate) struct SummaryCache(Cache<EventId, String>);

impl Default for SummaryCache {
    fn default() -> Self {
        Self(Cache::new(64))
    }
}

/// As a delivery stores them, ready for its body.
pub fn stored_matches(matched: &[MatchedItem]) -> Bytes {
    format!("{}{WITH_SUBJECT}", serde_json::to_string(matched).expect("they hold only text")).into()
}

/// The `id` in the body, which receivers deduplicate by.
pub fn body_id(delivery: &Delivery) -> &str {
    match delivery.endpoint.kind() {
        EndpointKind::Subscription => delivery.event.id.as_str(),
        EndpointKind::Watch => delivery.id.as_str(),
    }
}

/// The one place that renders a body, for the sender and for an owner who asks what was sent. Its parts are what comes
/// before the event's data, that data, and the rest.
pub async fn render_body(store: &Store, delivery: &Delivery, event: &Event) -> Result<[Bytes; 3]> {
    let data = event.data.load(store).await?;
    if delivery.extras.profile == Profile::Svix {
        return Ok([Bytes::new(), bare_payload(event, data)?, Bytes::new()]);
    }
    let Event { event_type, occurred_at, .. } = event;
    let id = body_id(delivery);
    let about_the_watch = match delivery.endpoint.watch() {
        Some(watch) => rare(watch_fields(store, delivery, &watch, event)).await?,
        None => String::new(),
    };
    // Ids, type names and times hold nothing that JSON would escape.
    let start = format!(r#"{{"id":"{id}","type":"{event_type}","timestamp":"{occurred_at}",{about_the_watch}"data":"#);
    Ok([start.into(), data, Bytes::from_static(b"}")])
}

fn bare_payload(event: &Event, data: Bytes) -> Result<Bytes> {
    if !event.extras.is_text {
        return Ok(data);
    }
    let text = serde_json::from_slice::<String>(&data);
    text.map(Bytes::from).map_err(|_| Error::Unreadable(format!("the text of {} is damaged", event.id)))
}

async fn watch_fields(store: &Store, delivery: &Delivery, watch: &WatchId, event: &Event) -> Result<String> {
    let matched = match &delivery.event.matched {
        Some(matched) => store.fetch_text(matched).await?,
        None => "[]".to_owned(),
    };
    let mut fields = format!(r#""event_id":"{}","watch_id":"{watch}","matched":{},"#, event.id, matched.trim_end());
    if matched.ends_with(WITH_SUBJECT) {
        fields.extend([r#""subject":"#, &subject_to_send(store, event).await?, ","]);
    }
    Ok(fields)
}

async fn subject_to_send(store: &Store, event: &Event) -> Result<String> {
    if let Route::Feed { subject: subject @ Blob::Inline(json), .. } = &event.route
        && json.len() <= LARGEST_SUBJECT_SENT
    {
        return store.fetch_text(subject).await;
    }
    let summarize = async {
        let subject = load_subject(store, event).await?;
        let sides = &subject.ok_or_else(|| Error::Unreadable(format!("{} has no subject", event.id)))?.sides;
        let label = sides.iter().rev().find_map(|side| side.label.as_ref());
        let bbox = Bounds::around(sides.iter().filter_map(Subject::bounds));
        Ok(json!({"label": label, "bbox": bbox, "truncated": true}).to_string())
    };
    store.summary_cache.0.get_or_insert_async(&event.id, summarize).await
}

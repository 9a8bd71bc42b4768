//! What a feed event is about, as it is stored and as it is matched.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{EventId, Mode};
use watchpost_domain::matching::{StandIn, Subject};
use watchpost_domain::stored::Blob;

use super::event::{Event, Route};
use super::settings::Settings;
use crate::tasks::compute;
use crate::{Error, LARGEST_INLINE, Result, Store, decode, encode, keys};

/// What is left of a row beside the largest inline data and the largest inline subject.
const LARGEST_INLINE_SIDES: usize = 16 * 1024;

/// One subject that an event is matched by. The event of a record that has moved has two, the old and the new.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    /// `None` is the subject that the event shows.
    pub json: Option<String>,
    pub stand_ins: Vec<StandIn>,
}

/// A subject that has passed its checks.
pub struct NewSubject {
    /// What the event shows.
    json: Bytes,
    /// Empty if that is all there is to match.
    sides: Vec<Side>,
}

impl NewSubject {
    pub fn plain(json: Bytes, stand_ins: Vec<StandIn>) -> Self {
        let sides = if stand_ins.is_empty() { Vec::new() } else { vec![Side { json: None, stand_ins }] };
        Self { json, sides }
    }

    pub fn moved(json: Bytes, sides: [Side; 2]) -> Self {
        Self { json, sides: sides.into() }
    }

    pub fn size(&self) -> usize {
        self.json.len()
    }

    pub fn needs_staging(&self) -> bool {
        self.json.len() > LARGEST_INLINE || (!self.sides.is_empty() && encode(&self.sides).len() > LARGEST_INLINE_SIDES)
    }

    /// Stages what is too large for the event's row, and returns the event, which has no data yet.
    pub async fn stage(
        &self,
        store: &Store,
        event_type: &str,
        mode: Mode,
        notify: bool,
        settings: &Settings,
    ) -> Result<Event> {
        let id = store.new_id(EventId::new);
        let until = settings.feed_event_kept_until(id.created_at());
        let partition = keys::chunks(id.as_str());
        let subject = store.stage(partition.clone(), "subject", self.json.clone(), until).await?;
        let mut event = Event::new(id, event_type, Bytes::new(), Route::Feed { mode, subject, notify });
        if !self.sides.is_empty() {
            let sides = store.stage_above(LARGEST_INLINE_SIDES, partition, "sides", encode(&self.sides), until).await?;
            event.extras.sides = Some(sides);
        }
        Ok(event)
    }
}

pub fn parse_subject(json: &str) -> Result<Subject> {
    Subject::parse_stored(json).map_err(|_| Error::Unreadable("a stored subject is damaged".into()))
}

/// A feed event's subject, read for matching.
pub struct EventSubject {
    pub event: EventId,
    pub event_type: String,
    /// What matches any of them matches the event.
    pub sides: Vec<Subject>,
    /// How much was read for it.
    pub bytes: usize,
}

/// `None` unless it is a feed event.
pub async fn load_subject(store: &Store, event: &Event) -> Result<Option<Arc<EventSubject>>> {
    let Route::Feed { subject, .. } = &event.route else { return Ok(None) };
    let json = store.fetch_text(subject).await?;
    let sides = fetch_sides(store, event.extras.sides.as_ref()).await?;
    let bytes = json.len() + sides.as_ref().map_or(0, Bytes::len);
    let (event, event_type) = (event.id.clone(), event.event_type.clone());
    let read = move || {
        let sides = sides.map_or(Ok(vec![Side { json: None, stand_ins: Vec::new() }]), |sides| decode(&sides))?;
        let read_side = |side: Side| {
            let mut subject = parse_subject(side.json.as_ref().unwrap_or(&json))?;
            subject.stand_ins = side.stand_ins;
            Ok(subject)
        };
        let sides = sides.into_iter().map(read_side).collect::<Result<_>>()?;
        Ok(Some(Arc::new(EventSubject { event, event_type, sides, bytes })))
    };
    compute(bytes, read).await
}

async fn fetch_sides(store: &Store, sides: Option<&Blob>) -> Result<Option<Bytes>> {
    let Some(sides) = sides else { return Ok(None) };
    store.fetch(sides).await.map(Some)
}

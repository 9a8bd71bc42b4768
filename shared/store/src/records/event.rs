//! Accepted events. They are filed by time and not by workspace, which saves an index write on every publish.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::EventRef;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{CrossingId, EndpointId, EventId, Mode, Tenant};
use watchpost_domain::matching::Subject;
use watchpost_domain::price::SourceTie;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::{Moment, Timestamp};

use super::settings::Settings;
use crate::ports::{Item, Key};
use crate::row::stored;
use crate::{Error, PAGE, Range, Result, Row, Seen, Store, Tx, keys};

// A dedupe key's row holds the id of the first event that had it.
stored!(Event, EventId);

/// Its id holds the moment of acceptance, and it never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub id: EventId,
    pub event_type: String,
    pub occurred_at: Moment,
    /// The publisher's bytes.
    pub data: Bytes,
    pub route: Route,
    pub source: Option<SourceTie>,
    pub crossing: Option<CrossingId>,
    pub notice_depth: u8,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Route {
    Workspace(Tenant, Recipients),
    Feed {
        mode: Mode,
        subject: Blob,
        notify: bool,
    },
    /// A test event, whose one delivery is committed with it.
    Direct(Tenant),
}

/// Which of a workspace's matching subscriptions get an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Recipients {
    All,
    Only(Vec<EndpointId>),
    /// A notice about this endpoint, which goes to all the others and to the operator's.
    About(EndpointId),
}

impl Row for Event {
    const SIGNALS: bool = true;

    fn key(&self) -> Key {
        keys::event(&self.id)
    }
}

impl Event {
    pub fn new(id: EventId, event_type: &str, data: impl Into<Bytes>, route: Route) -> Self {
        Self {
            occurred_at: id.created_at().into(),
            id,
            event_type: event_type.to_owned(),
            data: data.into(),
            route,
            source: None,
            crossing: None,
            notice_depth: 0,
            extras: Extras::default(),
        }
    }

    pub fn accepted_at(&self) -> Timestamp {
        self.id.created_at()
    }

    pub fn tenant(&self) -> Option<&Tenant> {
        match &self.route {
            Route::Workspace(tenant, _) | Route::Direct(tenant) => Some(tenant),
            Route::Feed { .. } => None,
        }
    }

    /// What a delivery keeps of it.
    pub fn to_ref(&self, matched: Option<Blob>) -> EventRef {
        EventRef {
            id: self.id.clone(),
            event_type: self.event_type.clone(),
            source: self.source.clone(),
            crossing: self.crossing.clone(),
            matched,
            notice_depth: self.notice_depth,
            is_test: matches!(self.route, Route::Direct(_)),
        }
    }

    /// `None` is for good.
    pub fn kept_until(&self, settings: &Settings) -> Option<Timestamp> {
        match self.route {
            Route::Feed { .. } => settings.feed_event_kept_until(self.accepted_at()),
            _ => Some(self.accepted_at() + settings.payload_lifetime()),
        }
    }
}

/// Committing this is all it takes to accept an event: the stream carries it to the dispatcher.
pub fn add_event(tx: &mut Tx, event: &Event, settings: &Settings) {
    tx.put_until(event, Seen::ABSENT, event.kept_until(settings));
}

/// For the work that an event still needs, however late that is.
pub async fn load_event(store: &Store, id: &EventId) -> Result<Option<Event>> {
    Ok(store.load_even_if_expired(&keys::event(id)).await?.map(|stored| stored.row))
}

/// A feed event's subject, as JSON and parsed.
pub async fn load_subject(store: &Store, subject: &Blob) -> Result<(String, Subject)> {
    let json = store.fetch_text(subject).await?;
    let subject = Subject::parse_stored(&json).map_err(|_| Error::Unreadable("a stored subject is damaged".into()))?;
    Ok((json, subject))
}

/// A page of everyone's events, bounded in bytes too, and the key to go on after.
pub async fn event_page(store: &Store, shards: Vec<String>, range: Range) -> Result<(Vec<Item>, Option<String>)> {
    const MAX_BYTES: usize = 4 * 1024 * 1024;
    let mut scan = store.scan(shards, range, PAGE * 2 / 3);
    let mut items = Vec::new();
    let mut bytes = 0;
    while let Some(item) = scan.next().await? {
        bytes += item.body.len();
        let after = item.key.sort.clone();
        items.push(item);
        if items.len() == PAGE || bytes > MAX_BYTES {
            return Ok((items, Some(after)));
        }
    }
    Ok((items, None))
}

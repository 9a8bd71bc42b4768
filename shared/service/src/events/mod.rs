//! Events: their types, and publishing them.

mod batch;
mod publish;
mod schema;
mod types;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Cargo;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{CrossingId, EndpointId, EventId, Mode, Tenant};
use watchpost_domain::price::SourceTie;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::{DAY, Moment, Timestamp};

pub use self::batch::{BatchEntry, Duplicate, EntryError, NewEvents};
pub use self::publish::{Accepted, NewEvent, SourceVersion};
pub(crate) use self::types::{EventType, unknown_type};
pub use self::types::{EventTypeInput, EventTypeView};
use crate::jobs::PAGE;
use crate::ports::{Item, Key};
use crate::settings::Settings;
use crate::store::{Range, Row, Seen, Tx, keys};
use crate::{Result, Service};

/// An accepted event. Its id holds the moment of acceptance, and it never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Event {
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
pub(crate) enum Route {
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
pub(crate) enum Recipients {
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
        let (occurred_at, event_type) = (id.created_at().into(), event_type.to_owned());
        Self {
            id,
            event_type,
            occurred_at,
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

    pub fn cargo(&self, matched: Option<Blob>) -> Cargo {
        Cargo {
            event: self.id.clone(),
            event_type: self.event_type.clone(),
            source: self.source.clone(),
            crossing: self.crossing.clone(),
            matched,
            notice_depth: self.notice_depth,
            is_test: matches!(self.route, Route::Direct(_)),
        }
    }

    /// It outlives every delivery that may need it. A feed event also stays for as long as the history does.
    pub fn kept_until(&self, settings: &Settings) -> Option<Timestamp> {
        kept_until(self.accepted_at(), matches!(self.route, Route::Feed { .. }), settings)
    }

    pub fn add_to(&self, tx: &mut Tx, settings: &Settings) {
        tx.put_until(self, Seen::ABSENT, self.kept_until(settings));
    }
}

fn kept_until(accepted_at: Timestamp, is_feed: bool, settings: &Settings) -> Option<Timestamp> {
    let history = if is_feed { DAY * settings.retention.history_days? } else { Default::default() };
    Some(accepted_at + settings.payload_lifetime().max(history))
}

impl Service {
    pub(crate) fn new_event_id(&self) -> EventId {
        EventId::new(self.now(), self.random())
    }

    /// For the work that an event still needs, however late that is.
    pub(crate) async fn load_event(&self, id: &EventId) -> Result<Option<Event>> {
        Ok(self.store.load_even_if_expired(&keys::event(id)).await?.map(|stored| stored.row))
    }

    /// A page of everyone's events, bounded in bytes too, and the key to go on after.
    pub(crate) async fn event_page(&self, shards: Vec<String>, range: Range) -> Result<(Vec<Item>, Option<String>)> {
        const MAX_BYTES: usize = 4 * 1024 * 1024;
        let mut scan = self.store.scan(shards, range, PAGE * 2 / 3);
        let (mut items, mut bytes) = (Vec::new(), 0);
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
}

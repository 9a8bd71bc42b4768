//! Accepted events. They are filed by time and not by workspace, which saves an index write on every publish.

use bytes::Bytes;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::EventRef;
use watchpost_domain::endpoint::Routing;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{CrossingId, EndpointId, EventId, Mode, Tenant};
use watchpost_domain::price::SourceTie;
use watchpost_domain::profile::Profile;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::{DAY, Moment, Timestamp};

use super::event_data::Data;
use super::settings::Settings;
use crate::ports::{Item, Key};
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer, stored};
use crate::{Error, PAGE, Range, Result, Row, Seen, Store, Stored, Tx, decode, keys};

// A dedupe key's row holds the id of the first event that had it.
stored!(EventId);

/// Its id holds the moment of acceptance. It never changes, except that its payload may be erased.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub id: EventId,
    pub event_type: String,
    pub occurred_at: Moment,
    pub data: Data,
    pub route: Route,
    pub source: Option<SourceTie>,
    pub crossing: Option<CrossingId>,
    pub notice_depth: u8,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<EventExtras>,
    /// These follow the row's value, since a release that does not know of them can still deliver the event.
    #[serde(skip)]
    pub labels: Extras<Labels>,
}

/// What the publisher said of an event beside what receivers get.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    pub tags: Vec<String>,
    pub dedupe_key: Option<String>,
    /// The `eventId` of a message in Svix's API.
    pub uid: Option<String>,
    /// The W3C header of the request that published it. Only a host that exports traces keeps it.
    pub traceparent: Option<String>,
}

impl Marked for Event {
    fn to_body(&self) -> Bytes {
        encode_with_trailer(self, (!self.labels.is_empty()).then_some(&self.labels))
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        decode_with_trailer(body).map(|(event, labels)| Self { labels: labels.unwrap_or_default(), ..event })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventExtras {
    /// An encoded list of [`Side`](super::subject::Side), if a feed event is matched by more than the subject it shows.
    pub sides: Option<Blob>,
    /// From then on its data is `null`.
    pub erased_at: Option<Timestamp>,
    pub channels: Vec<String>,
    /// Its payload was not JSON. The data is then a JSON string, and a `svix` endpoint gets the text in it.
    pub is_text: bool,
    /// For `svix` endpoints, in place of `application/json`.
    pub content_type: Option<String>,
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

impl Route {
    fn stream_source(&self) -> String {
        match self {
            Self::Workspace(tenant, _) | Self::Direct(tenant) => stream_source(Some(tenant), tenant.mode),
            Self::Feed { mode, .. } => stream_source(None, *mode),
        }
    }
}

/// Which of a workspace's matching subscriptions get an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Recipients {
    All,
    Only(Vec<EndpointId>),
    /// A notice about this endpoint, which goes to all the others and to the operator's.
    About(EndpointId),
}

impl Recipients {
    pub fn include(&self, endpoint: &EndpointId) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.contains(endpoint),
            Self::About(id) => id != endpoint,
        }
    }
}

impl Row for Event {
    const SIGNALS: bool = true;

    fn key(&self) -> Key {
        keys::event(&self.id)
    }
}

impl Event {
    pub fn new(id: EventId, event_type: &str, data: impl Into<Data>, route: Route) -> Self {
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
            labels: Extras::default(),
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

    pub fn mode(&self) -> Mode {
        match &self.route {
            Route::Workspace(tenant, _) | Route::Direct(tenant) => tenant.mode,
            Route::Feed { mode, .. } => *mode,
        }
    }

    /// The tenants whose subscriptions get it.
    pub fn audience(&self) -> Vec<Tenant> {
        match &self.route {
            Route::Workspace(tenant, Recipients::About(_)) if !tenant.is_operator() => {
                vec![tenant.clone(), Tenant::operator(tenant.mode)]
            }
            Route::Workspace(tenant, _) => vec![tenant.clone()],
            Route::Feed { .. } | Route::Direct(_) => Vec::new(),
        }
    }

    pub fn is_visible_to(&self, tenant: &Tenant) -> bool {
        match &self.route {
            Route::Feed { mode, .. } => *mode == tenant.mode,
            Route::Direct(owner) => owner == tenant && !self.is_void(),
            Route::Workspace(..) => self.audience().contains(tenant),
        }
    }

    /// Whether it only keeps the place of an event that was never written.
    pub fn is_void(&self) -> bool {
        self.data.size() == 0
    }

    pub fn is_erased(&self) -> bool {
        self.extras.erased_at.is_some()
    }

    pub fn has_payload(&self, now: Timestamp) -> bool {
        !self.is_erased() && !self.data.has_expired(now)
    }

    /// Whether it is a notice about an endpoint, whatever its type is called.
    pub fn is_about_an_endpoint(&self) -> bool {
        matches!(self.route, Route::Workspace(_, Recipients::About(_)))
    }

    /// Whether a subscription's choice of types and channels takes it in.
    pub fn is_chosen_by(&self, routing: &Routing) -> bool {
        // Svix sends no such notices, and its receivers could not tell one from a message.
        let is_foreign = routing.extras.profile == Profile::Svix && self.is_about_an_endpoint();
        routing.names(&self.event_type) && routing.listens_to(&self.extras.channels) && !is_foreign
    }

    /// Either is asked only if it is given.
    pub fn has_channel_and_tag(&self, channel: Option<&String>, tag: Option<&String>) -> bool {
        channel.is_none_or(|channel| self.extras.channels.contains(channel))
            && tag.is_none_or(|tag| self.labels.tags.contains(tag))
    }

    pub fn is_of_the_feed(&self) -> bool {
        matches!(self.route, Route::Feed { .. })
    }

    pub fn stream_source(&self) -> String {
        self.route.stream_source()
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

/// Whose events these are, for a stream that lets each source take its turn. `None` is the feed.
pub fn stream_source(tenant: Option<&Tenant>, mode: Mode) -> String {
    [tenant.map_or("feed", |tenant| tenant.workspace.as_str()), ".", mode.as_str()].concat()
}

/// The [`stream_source`] of an item, if it is an event. This copies none of its data.
pub fn stream_source_of(item: &Item) -> Option<String> {
    type Skip = IgnoredAny;
    #[derive(Deserialize)]
    struct Routed(Skip, Skip, Skip, Skip, Route, Skip, Skip, Skip, #[serde(default)] Skip);

    if keys::kind_of(&item.key) != Some(keys::Kind::Event) {
        return None;
    }
    Some(decode::<Routed>(&item.body).ok()?.4.stream_source())
}

/// Whether the event that a dedupe or idempotency key names was written. Its publisher writes the key first, and may
/// have died before the event, or be about to write it.
pub async fn was_written(store: &Store, id: &EventId) -> Result<bool> {
    match store.item(&keys::event(id)).await? {
        None => Ok(false),
        // It was voided, so the key names another event by now.
        Some(item) if Stored::<Event>::of(&item)?.is_void() => Err(Error::Race),
        Some(_) => Ok(true),
    }
}

/// Makes sure that an event which was not written never will be, so that its key can be given to another. Its place is
/// taken by one that has no data and goes to nobody.
pub fn void_event(tx: &mut Tx, id: EventId, now: Timestamp) {
    let void = Event::new(id, "", Bytes::new(), Route::Direct(Tenant::operator(Mode::Test)));
    // Both of a request's keys may name it.
    if !tx.has_write_of(&void.key()) {
        tx.put_until(&void, Seen::ABSENT, Some(now + DAY));
    }
}

/// Writes an event again without its data. The stream does not carry this write, so nothing is fanned out again.
pub fn erase_data(tx: &mut Tx, item: &Item, mut event: Event, now: Timestamp) {
    event.data.chunk_keys().into_iter().for_each(|key| tx.delete(key, Seen::ANYTHING));
    event.data = "null".into();
    event.extras.is_text = false;
    event.extras.erased_at = Some(now);
    tx.put_at(event.key(), &event, Seen::of(item), item.expires_at);
}

/// For the work that an event still needs, however late that is. The copy may be a moment older than an erasure.
pub async fn load_event(store: &Store, id: &EventId) -> Result<Option<Event>> {
    let items = store.items_cheaply(&[keys::event(id)], |_| true).await?;
    items.iter().flatten().next().map(|item| Ok(Stored::of(item)?.row)).transpose()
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

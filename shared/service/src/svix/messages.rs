//! Reading an application's messages, which are its events less our notices.

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EventId, time_at_start};
use watchpost_domain::svix::{HasSvixId, SvixId, check_name};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::event::{Event, EventExtras, Labels, stream_source};
use watchpost_store::records::event_log::{EventLog, Walk};
use watchpost_store::tasks::compute;
use watchpost_store::{Store, keys};

use super::lookups::Lookups;
use super::page::{Page, PageFiller, PageQuery};
use super::{Application, unless_empty};
use crate::{Caller, Error, Result, Service};

/// A page ends short after this many rows of the log, so that a rare type cannot make a request slow.
const MAX_ROWS_READ: usize = 5000;
const EVENTS_PER_READ: usize = 32;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageOut {
    id: String,
    event_type: String,
    event_id: Option<String>,
    channels: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<Vec<String>>,
    #[schema(value_type = Object)]
    payload: Box<RawValue>,
    timestamp: Timestamp,
}

#[derive(Default)]
pub struct MessageFilter {
    /// With none, it takes every type.
    pub event_types: Vec<String>,
    pub channel: Option<String>,
    pub tag: Option<String>,
}

impl MessageFilter {
    pub(super) fn takes_type(&self, event_type: &str) -> bool {
        self.event_types.is_empty() || self.event_types.iter().any(|name| name == event_type)
    }

    /// Whether it asks what only the event's own row tells.
    pub(super) fn needs_event(&self) -> bool {
        self.channel.is_some() || self.tag.is_some()
    }

    pub(super) fn takes(&self, event: &Event) -> bool {
        self.takes_type(&event.event_type) && event.has_channel_and_tag(self.channel.as_ref(), self.tag.as_ref())
    }
}

fn raw(json: &str) -> Result<Box<RawValue>> {
    serde_json::from_str(json).map_err(|_| Error::unreadable("the JSON of an event is damaged"))
}

pub(super) fn empty_object() -> Box<RawValue> {
    raw("{}").expect("it is JSON")
}

/// The libraries refuse a payload that is no object, so anything else is shown inside one.
pub(super) fn as_object(json: &str) -> Result<Box<RawValue>> {
    if json.trim_ascii_start().starts_with('{') { raw(json) } else { raw(&format!(r#"{{"raw":{json}}}"#)) }
}

impl MessageOut {
    pub(super) fn new(
        id: &EventId,
        event_type: &str,
        labels: &Labels,
        extras: &EventExtras,
        payload: Box<RawValue>,
    ) -> Self {
        Self {
            id: id.svix_id(),
            event_type: event_type.to_owned(),
            event_id: labels.uid.clone(),
            channels: unless_empty(&extras.channels),
            tags: unless_empty(&labels.tags),
            payload,
            timestamp: id.created_at(),
        }
    }

    pub(super) async fn of(store: &Store, event: &Event, with_content: bool) -> Result<Self> {
        let payload = if !with_content {
            empty_object()
        } else if event.has_payload(store.now()) {
            let data = event.data.load(store).await?;
            compute(data.len(), move || as_object(&String::from_utf8_lossy(&data))).await?
        } else {
            raw(r#"{"expired":true}"#)?
        };
        Ok(Self::new(&event.id, &event.event_type, &event.labels, &event.extras, payload))
    }
}

impl Application {
    pub(super) fn has_message(&self, event: &Event) -> bool {
        event.tenant() == Some(&self.tenant) && !event.is_about_an_endpoint()
    }

    /// By its id or its `eventId`.
    pub(super) async fn message(&self, store: &Store, name: &str) -> Result<Event> {
        let tenant = self.caller.customer(Scope::WebhooksRead)?;
        let missing = || Error::not_found("message");
        let id = match EventId::from_svix_id(name) {
            Some(id) => id,
            None => {
                let uid = check_name("id", name).map_err(|_| missing())?;
                store.load::<EventId>(&keys::message_uid(tenant, uid)).await?.ok_or_else(missing)?.row
            }
        };
        let event = store.load::<Event>(&keys::event(&id)).await?.map(|stored| stored.row);
        event.filter(|event| self.has_message(event)).ok_or_else(missing)
    }
}

/// An application's events in a page's direction, a few at a time.
pub(super) struct MessageWalk<'a> {
    log: EventLog<'a>,
    filter: &'a MessageFilter,
    /// Where to go on, until the log has ended.
    position: Option<String>,
    is_descending: bool,
}

impl<'a> MessageWalk<'a> {
    pub fn new<T: Serialize>(
        store: &'a Store,
        app: &Application,
        filter: &'a MessageFilter,
        page: &PageFiller<T>,
    ) -> Result<Self> {
        let tenant = app.caller.customer(Scope::WebhooksRead)?;
        let after = page.start_as::<EventId>()?.map(|id| id.to_string()).unwrap_or_default();
        let (since, until) = page.period.clone().into_inner();
        let walk = Walk { since, until, newest_first: page.is_descending, after };
        let log = match &filter.tag {
            Some(tag) => EventLog::of_tag(store, tag, &[stream_source(Some(tenant), tenant.mode)], walk, page.limit),
            None => EventLog::of_tenant(store, tenant, walk, page.limit),
        };
        Ok(Self { log, filter, position: Some(String::new()), is_descending: page.is_descending })
    }

    pub async fn next(&mut self, wanted: usize) -> Result<Vec<EventId>> {
        let count = wanted.min(EVENTS_PER_READ);
        let (ids, position) = self.log.page(count, MAX_ROWS_READ, |name| self.filter.takes_type(name)).await?;
        self.position = position;
        Ok(ids)
    }

    /// Ask once all that `next` gave has been dealt with.
    pub fn goes_on(&self, lookups: &Lookups) -> bool {
        self.position.is_some() && self.log.rows_read < MAX_ROWS_READ && !lookups.is_spent()
    }

    pub fn finish<T: Serialize>(self, page: PageFiller<T>) -> Page<T> {
        let Some(position) = &self.position else { return page.finish(true) };
        // A position that is no id names a microsecond that is still to be read.
        let time = time_at_start(position.strip_prefix("evt_").unwrap_or_default());
        let edge = if self.is_descending { SvixId::last_at(time) } else { SvixId::first_at(time) };
        let last = EventId::parse(position).map_or(edge, |id| id.to_svix());
        page.cut_short(last.with_prefix(EventId::SVIX_PREFIX))
    }
}

impl Service {
    pub async fn get_message(&self, app: &Application, name: &str, with_content: bool) -> Result<MessageOut> {
        MessageOut::of(&self.store, &app.message(&self.store, name).await?, with_content).await
    }

    pub async fn list_messages(
        &self,
        app: &Application,
        filter: &MessageFilter,
        query: &PageQuery,
        with_content: bool,
    ) -> Result<Page<MessageOut>> {
        let store = &self.store;
        let mut page = PageFiller::by_time(query)?;
        let mut walk = MessageWalk::new(store, app, filter, &page)?;
        // Callers of Svix list a message as soon as they have created it.
        walk.log.add_newest(&app.tenant).await?;
        let lookups = Lookups::new(store, app);
        while walk.goes_on(&lookups) {
            let ids = walk.next(page.wanted()).await?;
            for event in lookups.messages(&ids).await?.into_iter().flatten().filter(|event| filter.takes(event)) {
                if !page.offer(event.id.svix_id(), MessageOut::of(store, &event, with_content).await?) {
                    return Ok(page.finish(false));
                }
            }
        }
        Ok(walk.finish(page))
    }

    pub async fn expunge_message(&self, operator: &Caller, app: &Application, name: &str) -> Result<()> {
        operator.operator(Scope::Admin)?;
        self.erase_payload(operator, app.message(&self.store, name).await?.id.as_str()).await
    }
}

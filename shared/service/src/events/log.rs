//! A workspace's events, for its operator.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{Audience, pattern_matches};
use watchpost_domain::ids::{EventId, Mode, Tenant};
use watchpost_domain::svix::HasSvixId;
use watchpost_domain::text;
use watchpost_domain::time::{Moment, Timestamp};
use watchpost_store::ports::Item;
use watchpost_store::records::event::{Event, stream_source};
use watchpost_store::records::event_deliveries::{DeliveryCursor, EventDeliveries};
use watchpost_store::records::event_log::{EventLog, Walk, tagged_anywhere};
use watchpost_store::records::type_summary::TypeSummary;
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::tasks::all;
use watchpost_store::{Store, keys};

use super::draft::read_dedupe_key;
use super::types::known_type_pattern;
use crate::input::{end_time, read_period, start_time};
use crate::listing::{Listing, Pager, Paging};
use crate::workspaces::workspace_uid;
use crate::{Caller, Error, Result, Service};

/// A page ends short after this much, so that a rare type, wide fan-outs or large events cannot make a request slow.
const MAX_ROWS_READ: usize = 2000;
const MAX_BYTES_READ: usize = 8 * 1024 * 1024;
const EVENTS_PER_READ: usize = 32;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventFilter {
    /// With `tag` it may be left out, to find the events of all workspaces and of the feed, in both modes.
    pub workspace_id: Option<String>,
    /// A type's name, or `prefix.*`.
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    pub tag: Option<String>,
    pub dedupe_key: Option<String>,
    /// Accepted then or later.
    #[serde(default, deserialize_with = "start_time")]
    pub since: Option<Timestamp>,
    /// Accepted then or earlier.
    #[serde(default, deserialize_with = "end_time")]
    pub until: Option<Timestamp>,
    /// `live` by default, if a workspace is named.
    pub mode: Option<Mode>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = LoggedEvent)]
pub struct EventView {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    /// `null` for a feed event.
    pub workspace_id: Option<String>,
    pub mode: Mode,
    pub accepted_at: Timestamp,
    /// When it occurred, according to its publisher.
    pub timestamp: Moment,
    pub tags: Vec<String>,
    /// Or the `eventId` that it was given in Svix's API.
    pub dedupe_key: Option<String>,
    pub payload_erased_at: Option<Timestamp>,
}

impl EventView {
    /// `None` if its workspace has been deleted.
    pub(crate) async fn of(event: &Event, workspaces: &WorkspaceLookups<'_>) -> Result<Option<Self>> {
        let workspace_id = match event.tenant() {
            Some(tenant) => match workspaces.get(&tenant.workspace).await? {
                Some(workspace) => Some(workspace.id.clone()),
                None => return Ok(None),
            },
            None => None,
        };
        Ok(Some(Self {
            id: event.id.clone(),
            event_type: event.event_type.clone(),
            workspace_id,
            mode: event.mode(),
            accepted_at: event.accepted_at(),
            timestamp: event.occurred_at,
            tags: event.labels.tags.clone(),
            dedupe_key: event.labels.dedupe_key.clone().or_else(|| event.labels.uid.clone()),
            payload_erased_at: event.extras.erased_at,
        }))
    }
}

impl Service {
    pub async fn list_events(
        &self,
        caller: &Caller,
        filter: &EventFilter,
        paging: &Paging,
    ) -> Result<Listing<EventView>> {
        caller.operator(Scope::Read)?;
        let store = &self.store;
        let pager = Pager::new(paging)?;
        let (since, until) = read_period(filter.since, filter.until)?.into_inner();
        let event_type = match &filter.event_type {
            Some(text) => Some(known_type_pattern("type", text, &store.type_summaries().await?)?),
            None => None,
        };
        let tenant = match &filter.workspace_id {
            Some(id) => {
                let workspace = workspace_uid(store, id).await.map_err(|error| error.at("workspace_id"))?;
                Some(Tenant { workspace, mode: filter.mode.unwrap_or_default() })
            }
            None => None,
        };
        let search = EventSearch {
            store,
            tenant,
            mode: filter.mode,
            event_type,
            tag: filter.tag.as_deref().map(|tag| text::tag("tag", tag)).transpose()?,
            dedupe_key: read_dedupe_key(&filter.dedupe_key)?,
            walk: Walk { since, until, newest_first: true, after: pager.after().to_owned() },
        };
        search.fill(pager).await
    }
}

struct EventSearch<'a> {
    store: &'a Store,
    /// `None` for everyone's events.
    tenant: Option<Tenant>,
    mode: Option<Mode>,
    event_type: Option<String>,
    tag: Option<String>,
    dedupe_key: Option<String>,
    walk: Walk,
}

/// Events that may be wanted, each after its position in the list, and the position to go on after.
type Candidates = (Vec<(String, EventId)>, Option<String>);

fn by_their_ids(ids: Vec<EventId>, after: Option<String>) -> Candidates {
    (ids.into_iter().map(|id| (id.to_string(), id)).collect(), after)
}

impl EventSearch<'_> {
    async fn fill(&self, mut pager: Pager<EventView>) -> Result<Listing<EventView>> {
        let (candidates, after) = match (&self.tenant, &self.dedupe_key, &self.tag) {
            (Some(tenant), Some(key), _) => by_their_ids(self.with_dedupe_key(tenant, key).await?, None),
            (Some(tenant), None, _) => self.logged(tenant, pager.limit + 1).await?,
            (None, _, Some(tag)) => tagged_anywhere(self.store, tag, pager.after(), pager.limit).await?,
            (None, _, None) => return Err(Error::invalid_field("workspace_id", "give one, or a `tag`")),
        };
        let workspaces = WorkspaceLookups::new(self.store);
        let mut bytes_read = 0;
        for candidates in candidates.chunks(EVENTS_PER_READ) {
            if bytes_read >= MAX_BYTES_READ {
                return Ok(pager.finish(true));
            }
            let items = self.store.items(&Vec::from_iter(candidates.iter().map(|(_, id)| keys::event(id)))).await?;
            bytes_read += items.iter().flatten().map(Item::size).sum::<usize>();
            let views = all(items.iter().map(|item| self.show(item.as_ref(), &workspaces))).await?;
            for ((position, _), view) in candidates.iter().zip(views) {
                let Some(view) = view else {
                    pager.pass(position);
                    continue;
                };
                if !pager.offer(position, view) {
                    return Ok(pager.finish(true));
                }
            }
        }
        if let Some(after) = &after {
            pager.pass(after);
        }
        Ok(pager.finish(after.is_some()))
    }

    fn takes_type(&self, event_type: &str) -> bool {
        self.event_type.as_ref().is_none_or(|pattern| pattern_matches(pattern, event_type))
    }

    async fn logged(&self, tenant: &Tenant, count: usize) -> Result<Candidates> {
        let Self { store, walk, .. } = self;
        let sources = [Some(tenant), None].map(|owner| stream_source(owner, tenant.mode));
        let mut log = match &self.tag {
            Some(tag) => EventLog::of_tag(store, tag, &sources, walk.clone(), count),
            None => EventLog::of_tenant(store, tenant, walk.clone(), count),
        };
        let (ids, after) = log.page(count, MAX_ROWS_READ, |event_type| self.takes_type(event_type)).await?;
        Ok(by_their_ids(ids, after))
    }

    /// A key counts within a type, so it is looked up under each that the filter allows.
    async fn with_dedupe_key(&self, tenant: &Tenant, key: &str) -> Result<Vec<EventId>> {
        let Self { store, walk, .. } = self;
        let types = store.type_summaries().await?;
        let row_of = |known: &TypeSummary| {
            let owner = Some(tenant).filter(|_| known.audience != Audience::Feed);
            keys::dedupe_key(owner, tenant.mode, &known.name, key)
        };
        let mut rows = Vec::from_iter(types.iter().filter(|known| self.takes_type(&known.name)).map(row_of));
        rows.push(keys::message_uid(tenant, key));
        let found = store.load_many::<EventId>(&rows).await?.into_iter().flatten().map(|stored| stored.row);
        let mut ids: Vec<_> = found.filter(|id| walk.has_ahead(id)).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    async fn show(&self, item: Option<&Item>, workspaces: &WorkspaceLookups<'_>) -> Result<Option<EventView>> {
        match self.store.readable::<Event>(item).next() {
            Some(event) if self.takes(&event) && self.concerns_tenant(&event).await? => {
                EventView::of(&event, workspaces).await
            }
            _ => Ok(None),
        }
    }

    /// Whichever filter has led to it, the others must hold too.
    fn takes(&self, event: &Event) -> bool {
        !event.is_void()
            && self.tag.as_ref().is_none_or(|tag| event.labels.tags.contains(tag))
            && self.mode.is_none_or(|mode| mode == event.mode())
            && self.takes_type(&event.event_type)
            && (self.walk.since..=self.walk.until).contains(&event.accepted_at())
            // Within a workspace the key has led to it, and an event of an earlier release does not hold its own.
            && (self.tenant.is_some() || self.dedupe_key.is_none() || self.dedupe_key == event.labels.dedupe_key)
    }

    /// A tag or a dedupe key also leads to the feed's events that reached none of this workspace's watches.
    async fn concerns_tenant(&self, event: &Event) -> Result<bool> {
        let may_not = event.is_of_the_feed() && (self.tag.is_some() || self.dedupe_key.is_some());
        let Some(tenant) = self.tenant.clone().filter(|_| may_not) else { return Ok(true) };
        let deliveries = EventDeliveries::to(self.store, &event.id, [tenant]);
        let mut cursor = DeliveryCursor::default();
        while let Some(found) = deliveries.next(&mut cursor).await? {
            if !found.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// As a caller gave it in a path.
pub(super) fn event_id(id: &str) -> Result<EventId> {
    any_event_id(id).ok_or_else(|| Error::not_found("event"))
}

/// Also as the `svix-id` that a receiver knows it by.
pub fn any_event_id(text: &str) -> Option<EventId> {
    EventId::parse(text).or_else(|| EventId::from_svix_id(text.trim()))
}

//! A workspace's events, for its operator.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{Audience, pattern_matches};
use watchpost_domain::ids::{EventId, Mode, Tenant};
use watchpost_domain::text;
use watchpost_domain::time::{Moment, Timestamp};
use watchpost_store::ports::Item;
use watchpost_store::records::event::{Event, stream_source};
use watchpost_store::records::event_deliveries::{DeliveryCursor, EventDeliveries};
use watchpost_store::records::event_log::{EventLog, Walk};
use watchpost_store::records::type_summary::TypeSummary;
use watchpost_store::records::workspace::WorkspaceLookups;
use watchpost_store::tasks::all;
use watchpost_store::{Store, keys};

use super::draft::read_dedupe_key;
use crate::input::{end_time, read_period, read_type_pattern, start_time};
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
    pub workspace_id: String,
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
    /// `live` by default.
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
            dedupe_key: event.labels.dedupe_key.clone(),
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
        let search = EventSearch {
            store,
            event_type: filter.event_type.as_deref().map(|text| read_type_pattern("type", text)).transpose()?,
            tag: filter.tag.as_deref().map(|tag| text::tag("tag", tag)).transpose()?,
            dedupe_key: read_dedupe_key(&filter.dedupe_key)?,
            walk: Walk { since, until, newest_first: true, after: pager.after().to_owned() },
            tenant: Tenant {
                workspace: workspace_uid(store, &filter.workspace_id)
                    .await
                    .map_err(|error| error.at("workspace_id"))?,
                mode: filter.mode.unwrap_or_default(),
            },
        };
        search.fill(pager).await
    }
}

struct EventSearch<'a> {
    store: &'a Store,
    tenant: Tenant,
    event_type: Option<String>,
    tag: Option<String>,
    dedupe_key: Option<String>,
    walk: Walk,
}

impl EventSearch<'_> {
    async fn fill(&self, mut pager: Pager<EventView>) -> Result<Listing<EventView>> {
        let (ids, after) = match &self.dedupe_key {
            Some(key) => (self.with_dedupe_key(key).await?, None),
            None => self.logged(pager.limit + 1).await?,
        };
        let workspaces = WorkspaceLookups::new(self.store);
        let mut bytes_read = 0;
        for ids in ids.chunks(EVENTS_PER_READ) {
            if bytes_read >= MAX_BYTES_READ {
                return Ok(pager.finish(true));
            }
            let items = self.store.items(&Vec::from_iter(ids.iter().map(keys::event))).await?;
            bytes_read += items.iter().flatten().map(Item::size).sum::<usize>();
            let views = all(items.iter().map(|item| self.show(item.as_ref(), &workspaces))).await?;
            for (id, view) in ids.iter().zip(views) {
                let Some(view) = view else {
                    pager.pass(id.as_str());
                    continue;
                };
                if !pager.offer(id.as_str(), view) {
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

    async fn logged(&self, count: usize) -> Result<(Vec<EventId>, Option<String>)> {
        let Self { store, tenant, walk, .. } = self;
        let sources = [Some(tenant), None].map(|owner| stream_source(owner, tenant.mode));
        let mut log = match &self.tag {
            Some(tag) => EventLog::of_tag(store, tag, &sources, walk.clone(), count),
            None => EventLog::of_tenant(store, tenant, walk.clone(), count),
        };
        Ok(log.page(count, MAX_ROWS_READ, |event_type| self.takes_type(event_type)).await?)
    }

    /// A key counts within a type, so it is looked up under each that the filter allows.
    async fn with_dedupe_key(&self, key: &str) -> Result<Vec<EventId>> {
        let Self { store, tenant, walk, .. } = self;
        let types = store.type_summaries().await?;
        let row_of = |known: &TypeSummary| {
            let owner = Some(tenant).filter(|_| known.audience != Audience::Feed);
            keys::dedupe_key(owner, tenant.mode, &known.name, key)
        };
        let rows = Vec::from_iter(types.iter().filter(|known| self.takes_type(&known.name)).map(row_of));
        let found = store.load_many::<EventId>(&rows).await?.into_iter().flatten().map(|stored| stored.row);
        let mut ids: Vec<_> = found.filter(|id| walk.has_ahead(id)).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    async fn show(&self, item: Option<&Item>, workspaces: &WorkspaceLookups<'_>) -> Result<Option<EventView>> {
        let has_tag = |event: &Event| self.tag.as_ref().is_none_or(|tag| event.labels.tags.contains(tag));
        match self.store.readable::<Event>(item).next() {
            Some(event) if has_tag(&event) && !event.is_void() && self.concerns_tenant(&event).await? => {
                EventView::of(&event, workspaces).await
            }
            _ => Ok(None),
        }
    }

    /// A tag or a dedupe key also leads to the feed's events that reached none of this workspace's watches.
    async fn concerns_tenant(&self, event: &Event) -> Result<bool> {
        if !event.is_of_the_feed() || self.tag.is_none() && self.dedupe_key.is_none() {
            return Ok(true);
        }
        let deliveries = EventDeliveries::to(self.store, &event.id, [self.tenant.clone()]);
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
    EventId::parse(id).ok_or_else(|| Error::not_found("event"))
}

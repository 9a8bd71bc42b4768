//! A workspace's events in order of time, and the events that have a tag.
//!
//! The log costs a delivered event nothing: a delivery's id holds its event's time, so the deliveries already list
//! those events. Only an event that left a workspace no delivery gets a row, and each tag gets one.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Tenant, time_at_start};
use watchpost_domain::profile::Profile;
use watchpost_domain::time::{INSTANT, Timestamp};

use super::event::{Event, event_page, stream_source, stream_source_of};
use super::markers::Missed;
use super::workspace::WorkspaceLookups;
use crate::ports::{Item, Key};
use crate::row::stored;
use crate::tasks::all;
use crate::unless_unreadable;
use crate::{Range, Result, Scan, Seen, Store, keys};

stored!(LogEntry);

/// Longer than a fan-out waits, unless it is behind.
const NEWEST_EVENTS: Duration = Duration::from_secs(5);

/// Its sort key ends with the event's id.
#[derive(Serialize, Deserialize)]
pub struct LogEntry {
    pub event_type: String,
}

/// The rows that an event needs in the log. `unreached` are the tenants that it left no delivery.
pub fn log_keys(event: &Event, unreached: &[Tenant]) -> Vec<Key> {
    let tags = event.labels.tags.iter().map(|tag| keys::tagged_event(tag, &event.stream_source(), &event.id));
    tags.chain(unreached.iter().map(|tenant| keys::unreached(tenant).key(event.id.as_str()))).collect()
}

/// Writes some of an event's [`log_keys`].
pub async fn file_in_log(
    store: &Store,
    workspaces: &WorkspaceLookups<'_>,
    event: &Event,
    keys: Vec<Key>,
) -> Result<()> {
    let settings = store.settings().await?;
    let entry = LogEntry { event_type: event.event_type.clone() };
    let is_tag = |key: &Key| key.sort != event.id.as_str();
    let workspace = match event.tenant() {
        Some(tenant) if !keys.iter().all(is_tag) => {
            unless_unreadable(workspaces.get(&tenant.workspace).await)?.flatten()
        }
        _ => None,
    };
    let is_for_an_application = workspace.is_some_and(|workspace| workspace.extras.profile == Profile::Svix);
    let filings = keys.into_iter().map(|key| {
        // A tag must find its event for as long as there is anything to erase, and a task for as long as it can be sent.
        let until = if is_tag(&key) || is_for_an_application {
            event.kept_until(&settings)
        } else {
            Some(event.accepted_at() + settings.delivery_retention())
        };
        let mut tx = store.tx();
        tx.put_at(key, &entry, Seen::ANYTHING, until);
        store.commit(tx)
    });
    all(filings).await.map(drop)
}

/// A page of the events that have a tag, each after its position, and the position to go on after. They come one
/// workspace's or the feed's at a time, and newest first within those.
pub async fn tagged_anywhere(
    store: &Store,
    tag: &str,
    after: &str,
    count: usize,
) -> Result<(Vec<(String, EventId)>, Option<String>)> {
    let rest = Range::all().newest_first().after(after);
    let (items, after) = store.scan(keys::tagged(tag).partitions(), rest, count).page(count).await?;
    let read = |item: &Item| Some((item.key.sort.clone(), EventId::parse(id_in(item))?));
    Ok((items.iter().filter_map(read).collect(), after))
}

/// The times of acceptance to walk through, both included, and the direction.
#[derive(Clone, Debug)]
pub struct Walk {
    pub since: Timestamp,
    pub until: Timestamp,
    pub newest_first: bool,
    /// The position to go on after, which is empty at the start.
    pub after: String,
}

impl Walk {
    /// `first_at` makes a sort key from a time.
    fn range(&self, first_at: impl Fn(Timestamp) -> String) -> Range {
        let range = Range::all().from(&first_at(self.since)).to(&first_at(self.until + INSTANT));
        let resumed_at = (!self.after.is_empty()).then(|| time_in(&self.after));
        match resumed_at {
            Some(time) if self.newest_first => range.to(&first_at(time + INSTANT)).newest_first(),
            None if self.newest_first => range.newest_first(),
            Some(time) => range.from(&first_at(time)),
            None => range,
        }
    }

    /// Whether the walk has yet to come to this event.
    pub fn has_ahead(&self, id: &EventId) -> bool {
        let after = self.after.as_str();
        let is_next = after.is_empty() || if self.newest_first { id.as_str() < after } else { after < id.as_str() };
        is_next && (self.since..=self.until).contains(&id.created_at())
    }
}

pub struct EventLog<'a> {
    store: &'a Store,
    walk: Walk,
    scans: Vec<Scan<'a, Item>>,
    /// Events that may have no row in the log yet, with their types.
    newest: BTreeMap<EventId, String>,
    pub rows_read: usize,
}

impl<'a> EventLog<'a> {
    /// `expected` is about how many events the caller will take.
    pub fn of_tenant(store: &'a Store, tenant: &Tenant, walk: Walk, expected: usize) -> Self {
        let scans = vec![
            store.scan(keys::deliveries(tenant).partitions(), walk.range(DeliveryId::first_at), expected),
            store.scan(keys::unreached(tenant).partitions(), walk.range(EventId::first_at), expected),
        ];
        Self { store, walk, scans, newest: BTreeMap::new(), rows_read: 0 }
    }

    /// Those with a tag, among the events of these [`stream_source`](super::event::stream_source)s.
    pub fn of_tag(store: &'a Store, tag: &str, sources: &[String], walk: Walk, expected: usize) -> Self {
        let scan = |source| {
            let range = walk.range(|time| format!("{source}#{}", EventId::first_at(time)));
            store.scan(keys::tagged(tag).partitions(), range, expected)
        };
        Self { store, scans: sources.iter().map(scan).collect(), walk, newest: BTreeMap::new(), rows_read: 0 }
    }

    /// Adds what an endpoint missed while it was paused or disabled. For a watch, nothing else lists that.
    pub fn with_missed_by(mut self, endpoint: &EndpointId, expected: usize) -> Self {
        let range = self.walk.range(EventId::first_at);
        self.scans.push(self.store.scan(keys::missed(endpoint).partitions(), range, expected));
        self
    }

    /// Adds a tenant's events of the last seconds, whatever their tags, since their fan-out may be yet to list them.
    /// It reads at most one page of everyone's.
    pub async fn add_newest(&mut self, tenant: &Tenant) -> Result<()> {
        let store = self.store;
        let range = self.walk.range(EventId::first_at).from(&EventId::first_at(store.now() - NEWEST_EVENTS));
        let (items, _) = event_page(store, keys::events().partitions(), range.newest_first()).await?;
        let source = Some(stream_source(Some(tenant), tenant.mode));
        let events = store.readable::<Event>(items.iter().filter(|item| stream_source_of(item) == source));
        self.newest.extend(events.map(|event| (event.row.id, event.row.event_type)));
        Ok(())
    }

    /// Up to `count` events of the types that are `wanted`, and the position to go on after unless they were the last.
    /// The page ends short once it has read `most_rows`.
    pub async fn page(
        &mut self,
        count: usize,
        most_rows: usize,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<(Vec<EventId>, Option<String>)> {
        let newest_first = self.walk.newest_first;
        let mut ids = Vec::new();
        loop {
            let times = all(self.scans.iter_mut().map(next_time)).await?.into_iter().flatten();
            let times = times.chain(self.newest.keys().map(EventId::created_at));
            let Some(time) = (if newest_first { times.max() } else { times.min() }) else { return Ok((ids, None)) };
            let mut events = Vec::from_iter(self.events_at(time).await?);
            if newest_first {
                events.reverse();
            }
            for (id, _) in events.into_iter().filter(|(id, event_type)| self.walk.has_ahead(id) && wanted(event_type)) {
                let position = id.to_string();
                ids.push(id);
                if ids.len() == count {
                    return Ok((ids, Some(position)));
                }
            }
            if self.rows_read >= most_rows {
                // It names the next microsecond, so that the next page does not read this one again.
                let position = match newest_first {
                    true => EventId::first_at(time - INSTANT) + "~",
                    false => EventId::first_at(time + INSTANT),
                };
                return Ok((ids, Some(position)));
            }
        }
    }

    /// With their types. The deliveries of events that share a microsecond lie mixed, so those are read together.
    async fn events_at(&mut self, time: Timestamp) -> Result<BTreeMap<EventId, String>> {
        let mut events: BTreeMap<_, _> = self.newest.extract_if(.., |id, _| id.created_at() == time).collect();
        for scan in &mut self.scans {
            while next_time(scan).await? == Some(time)
                && let Some(item) = scan.next().await?
            {
                self.rows_read += 1;
                // A delivery that was made later does not lie at its event's time.
                events.extend(listed_by(self.store, &item).filter(|(id, _)| id.created_at() == time));
            }
        }
        Ok(events)
    }
}

async fn next_time(scan: &mut Scan<'_, Item>) -> Result<Option<Timestamp>> {
    Ok(scan.peek().await?.map(|item| time_in(id_in(item))))
}

fn id_in(item: &Item) -> &str {
    item.key.sort.rsplit('#').next().unwrap_or_default()
}

fn time_in(id: &str) -> Timestamp {
    time_at_start(id.split_once('_').map_or("", |(_, body)| body))
}

/// The event that a row stands for, and its type.
fn listed_by(store: &Store, item: &Item) -> Option<(EventId, String)> {
    let event = match item.key.partition.split_once('#')?.0 {
        "d" => store.readable::<Delivery>([item]).next()?.row.event,
        "miss" => store.readable::<Missed>([item]).next()?.row.event,
        _ => return Some((EventId::parse(id_in(item))?, store.readable::<LogEntry>([item]).next()?.row.event_type)),
    };
    Some((event.id, event.event_type))
}

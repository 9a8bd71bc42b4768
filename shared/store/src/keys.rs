//! Where every row lives. `docs/architecture.md` has the same as a table of access patterns.
//!
//! Stored data depends on all of this, shard counts included. One partition takes 1,000 write units a second, and
//! the counts keep each below that at 5,000 deliveries a second for one workspace.

use watchpost_domain::ids::*;
use watchpost_domain::matching::terms::{self, IndexSlot};
use watchpost_domain::matching::{Parcel, Place};
use watchpost_domain::product::filing_id;
use watchpost_domain::time::Timestamp;

use crate::ports::Key;

/// The sort key of a row that has its partition to itself.
const ONLY: &str = "-";
const SHARD_NAMES: &str = "abcdefghijklmnopqrstuvwx";

/// A partition spread over several, each row going to the one that its id picks.
pub struct Sharded {
    name: String,
    shards: usize,
}

impl Sharded {
    fn new(name: String, shards: usize) -> Self {
        Self { name, shards }
    }

    pub fn partitions(&self) -> Vec<String> {
        (0..self.shards).map(|shard| self.partition(shard)).collect()
    }

    pub fn key(&self, sort: &str) -> Key {
        self.key_by(sort, sort.to_owned())
    }

    pub fn key_by(&self, id: &str, sort: String) -> Key {
        Key { partition: self.partition(shard_of(id, self.shards)), sort }
    }

    pub fn partition(&self, shard: usize) -> String {
        [&self.name, "#", &SHARD_NAMES[shard..=shard]].concat()
    }
}

/// A list across all workspaces, in the listed index, whose length can be told without reading all of it. It is spread
/// over shards, and a small share of its entries have a partition to themselves.
pub struct Sampled(Sharded);

impl Sampled {
    const RARE: usize = 256;

    pub fn key_by(&self, id: &str, sort: String) -> Key {
        match shard_of(id, Self::RARE) {
            0 => Key::new(self.rare_partition(), sort),
            _ => self.0.key_by(id, sort),
        }
    }

    pub fn partitions(&self) -> Vec<String> {
        [self.0.partitions(), vec![self.rare_partition()]].concat()
    }

    /// Two partitions, each with how many entries of the list one of its own stands for. Shard 0 would not do, since
    /// the rare entries are taken from it.
    pub fn samples(&self) -> [(String, usize); 2] {
        [(self.0.partition(1), self.0.shards), (self.rare_partition(), Self::RARE)]
    }

    fn rare_partition(&self) -> String {
        format!("{}#rare", self.0.name)
    }
}

/// The rows that a wake-up or a stream record can be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Event,
    Delivery,
    Endpoint,
    Job,
}

pub fn kind_of(key: &Key) -> Option<Kind> {
    match key.partition.split_once('#')?.0 {
        "ev" => Some(Kind::Event),
        "d" => Some(Kind::Delivery),
        "sub" | "hook" => Some(Kind::Endpoint),
        "job" => Some(Kind::Job),
        _ => None,
    }
}

/// The tenant in a delivery's or an endpoint's key, as text.
pub fn tenant_of(key: &Key) -> &str {
    key.partition.split('#').nth(1).unwrap_or_default()
}

fn hashed(parts: &[&str]) -> String {
    hex::encode(&digest(&parts.iter().map(|part| part.as_bytes()).collect::<Vec<_>>())[..16])
}

pub fn timers() -> Sharded {
    Sharded::new("timer".into(), 16)
}

pub fn timer(row: &Key, alarm: Timestamp) -> Key {
    let id = hashed(&[&row.partition, &row.sort]);
    timers().key_by(&id, [&sortable(alarm), &id[..16]].concat())
}

/// The alarm in the sort key of a timer.
pub fn alarm_of(sort: &str) -> Timestamp {
    time_at_start(sort)
}

pub fn chunk(partition: &str, name: &str, number: u32) -> Key {
    Key::new(partition, format!("{name}#{number:03}"))
}

pub fn chunks(owner: &str) -> String {
    format!("chunk#{owner}")
}

pub fn past(owner: &str) -> String {
    format!("past#{owner}")
}

pub fn job(name: &str) -> Key {
    Key::new(format!("job#{name}"), ONLY)
}

/// The jobs that have a stream source's events to fan out, in order of their first events.
pub fn handed_over(source: &str) -> String {
    format!("job#many#{source}")
}

// The deployment.

pub const ERASURES: &str = "erasures";
pub const EVENT_TYPES: &str = "types";
pub const TYPE_SUMMARIES: &str = "typelist";
pub const SOURCES: &str = "sources";
/// In the listed index: the jobs that Svix's API shows.
pub const TASK_LIST: &str = "tasks";
pub const WORKSPACE_LIST: &str = "workspaces";

pub fn settings() -> Key {
    Key::new("settings", ONLY)
}

pub fn logo() -> Key {
    Key::new("settings", "logo")
}

/// Written with every event type, so that its version tells whether any has changed.
pub fn types_changed() -> Key {
    Key::new("typeschanged", ONLY)
}

pub fn watermark() -> Key {
    Key::new("watermark", ONLY)
}

/// Exists once nothing that an earlier release stored is left to bring up to date. Its number grows whenever the
/// upgrade gains a step, so that it runs again.
pub fn upgraded() -> Key {
    Key::new("upgraded", "4")
}

// The console's search.

/// Who has the endpoints of a [lane](EndpointId::lane), by their ids.
pub fn lane(lane: &str) -> String {
    format!("lane#{lane}")
}

/// Who has the endpoints at a host, by their ids.
pub fn host(host: &str) -> String {
    format!("host#{}", hashed(&[host]))
}

/// The words of workspaces' names that begin as this ASCII word does, each followed by a uid.
pub fn words_like(word: &str) -> String {
    format!("word#{}", &word[..word.len().min(2)])
}

// The health of the whole.

/// What deliveries that jobs made add to the traffic, by when they were counted.
pub const JOB_TRAFFIC: &str = "traffic";

pub fn survey() -> Key {
    Key::new("survey", ONLY)
}

/// The endpoints that have an unresolved incident, by its id.
pub fn failing() -> Sampled {
    Sampled(Sharded::new("failing".into(), 4))
}

/// The markers of every endpoint's backlog, oldest delivery first.
pub fn waiting() -> Sampled {
    Sampled(Sharded::new("waiting".into(), 16))
}

/// The markers of failed deliveries, by when they failed.
pub fn given_up() -> Sampled {
    Sampled(Sharded::new("given up".into(), 8))
}

// Workspaces and access.

pub fn workspace(uid: &WorkspaceUid) -> Key {
    Key::new(format!("ws#{uid}"), ONLY)
}

pub fn workspace_name(id: &str) -> Key {
    Key::new(format!("name#{id}"), ONLY)
}

/// Says for a moment that a workspace of this id has been deleted.
pub fn freed_name(id: &str) -> Key {
    Key::new(format!("freed#{}", hashed(&[id])), ONLY)
}

pub fn billing(uid: &WorkspaceUid) -> Key {
    Key::new(format!("stripe#{uid}"), ONLY)
}

pub fn usage(uid: &WorkspaceUid) -> String {
    format!("usage#{uid}")
}

/// Counts the bytes that a workspace's requests have left in the table on this day.
pub fn bytes_stored(uid: &WorkspaceUid, day: Timestamp) -> Key {
    Key::new(usage(uid), format!("stored#{}", sortable(day)))
}

/// Counts the events that a workspace's replays have gone through on this day.
pub fn events_replayed(uid: &WorkspaceUid, day: Timestamp) -> Key {
    Key::new(usage(uid), format!("replayed#{}", sortable(day)))
}

pub fn suspensions(uid: &WorkspaceUid) -> Key {
    Key::new(usage(uid), "suspensions")
}

/// Counts the times that a workspace's links and sign-ins have been ended.
pub fn sign_in_generation(uid: &WorkspaceUid) -> Key {
    Key::new(usage(uid), "generation")
}

/// Says which of a workspace's portal tokens have been ended: those of one session id, or with none all of them.
pub fn ended_tokens(uid: &WorkspaceUid, session: Option<&str>) -> Key {
    Key::new(usage(uid), format!("ended#{}", session.map(|session| hashed(&[session])).unwrap_or_default()))
}

pub fn credential(hash: &[u8; 32]) -> Key {
    Key::new(format!("auth#{}", hex::encode(hash)), ONLY)
}

/// A workspace's API keys, or the operator's.
pub fn api_keys(owner: Option<&WorkspaceUid>) -> String {
    format!("keys#{}", owner.map_or("operator", WorkspaceUid::as_str))
}

pub fn idempotency(tenant: Option<&Tenant>, key: &str) -> Key {
    Key::new(format!("idem#{}", hashed(&[&tenant.map(Tenant::to_string).unwrap_or_default(), key])), ONLY)
}

pub fn audit(tenant: &Tenant) -> String {
    format!("audit#{tenant}")
}

pub fn operator_audit() -> Sharded {
    Sharded::new("acts".into(), 4)
}

/// In the listed index. It goes by the operator's id for the workspace, by which a deleted one is still asked for.
pub fn operator_audit_of(workspace_id: &str) -> String {
    format!("acts#of#{}", hashed(&[workspace_id]))
}

// Events.

pub fn events() -> Sharded {
    Sharded::new("ev".into(), 16)
}

pub fn event(id: &EventId) -> Key {
    events().key(id.as_str())
}

/// The events that left a tenant no delivery. Its deliveries list the others.
pub fn unreached(tenant: &Tenant) -> Sharded {
    Sharded::new(format!("log#{tenant}"), 8)
}

/// Everyone's events that have this tag.
pub fn tagged(tag: &str) -> Sharded {
    Sharded::new(format!("tag#{}", hashed(&[tag])), 8)
}

pub fn tagged_event(tag: &str, stream_source: &str, event: &EventId) -> Key {
    tagged(tag).key_by(event.as_str(), format!("{stream_source}#{event}"))
}

/// Lists of a feed event's deliveries, which lie in many workspaces.
pub fn reached(event: &EventId) -> String {
    format!("reach#{event}")
}

pub fn dedupe(parts: &[&str]) -> Key {
    Key::new(format!("dedupe#{}", hashed(parts)), ONLY)
}

/// The row of a publisher's `dedupe_key`. A feed event has no tenant.
pub fn dedupe_key(tenant: Option<&Tenant>, mode: Mode, event_type: &str, key: &str) -> Key {
    dedupe(&[&tenant.map_or_else(|| mode.as_str().to_owned(), Tenant::to_string), event_type, key])
}

/// The row of a Svix message's `eventId`, which unlike a `dedupe_key` counts across types.
pub fn message_uid(tenant: &Tenant, uid: &str) -> Key {
    dedupe(&["message", &tenant.to_string(), "", uid])
}

pub fn history(mode: Mode, term: &str) -> Sharded {
    Sharded::new(format!("hist#{}#{term}", mode.as_str()), if terms::is_broad(term) { 4 } else { 1 })
}

// Endpoints.

pub fn endpoints(tenant: &Tenant, kind: EndpointKind) -> String {
    match kind {
        EndpointKind::Subscription => format!("sub#{tenant}"),
        EndpointKind::Watch => format!("hook#{tenant}"),
    }
}

pub fn endpoint(tenant: &Tenant, id: &EndpointId) -> Key {
    Key::new(endpoints(tenant, id.kind()), id.as_str())
}

/// The uids and imported ids of a tenant's `svix` endpoints.
pub fn endpoint_names(tenant: &Tenant) -> String {
    format!("epname#{tenant}")
}

/// Deleted subscriptions sort by time just before the live ones, so one query finds all that an event may concern.
pub fn deleted_since(time: Timestamp) -> String {
    format!("gone#{}", sortable(time))
}

pub fn incidents(endpoint: &EndpointId) -> String {
    format!("inc#{endpoint}")
}

/// They expire within seconds of their last use.
pub fn turnstile(endpoint: &EndpointId, number: u32) -> Key {
    Key::new(if number == 0 { format!("rate#{endpoint}") } else { format!("rate#{endpoint}#{number}") }, ONLY)
}

// Deliveries, and the markers that find the unhappy ones.

pub fn deliveries(tenant: &Tenant) -> Sharded {
    Sharded::new(["d#", tenant.workspace.as_str(), ".", tenant.mode.as_str()].concat(), 24)
}

pub fn delivery(tenant: &Tenant, id: &DeliveryId) -> Key {
    deliveries(tenant).key(id.as_str())
}

/// Where an event's own delivery to an endpoint is, as against one that a recovery or a replay made later.
pub fn original_delivery(tenant: &Tenant, event: &EventId, endpoint: &EndpointId) -> Key {
    delivery(tenant, &DeliveryId::of(event, endpoint, event.created_at()))
}

/// In the listed index.
pub fn deliveries_to(tenant: &Tenant, endpoint: &EndpointId) -> Sharded {
    Sharded::new(["to#", tenant.workspace.as_str(), ".", tenant.mode.as_str(), "#", endpoint.as_str()].concat(), 8)
}

pub fn backlog(endpoint: &EndpointId) -> Sharded {
    Sharded::new(format!("back#{endpoint}"), 16)
}

pub fn source_backlog(source: &str) -> Sharded {
    Sharded::new(format!("sback#{source}"), 16)
}

pub fn failed(tenant: &Tenant) -> Sharded {
    Sharded::new(format!("fail#{tenant}"), 16)
}

/// The delivery that a row of [`failed`] stands for.
pub fn marked_as_failed(marker: &Key) -> Option<(Tenant, DeliveryId)> {
    Some((marker.partition.split('#').nth(1)?.parse().ok()?, DeliveryId::parse(&marker.sort)?))
}

pub fn missed(endpoint: &EndpointId) -> Sharded {
    Sharded::new(format!("miss#{endpoint}"), 8)
}

/// The deliveries that a recovery or a replay made for an event, whose ids do not share the event's time.
pub fn recovered(tenant: &Tenant, event: &EventId) -> String {
    format!("rec#{tenant}#{event}")
}

pub fn attempts(endpoint: &EndpointId) -> Sharded {
    Sharded::new(format!("try#{endpoint}"), 16)
}

/// The kept replies to all of an event's deliveries. Those of one delivery share a shard.
pub fn replies(event: &EventId) -> Sharded {
    Sharded::new(format!("reply#{event}"), 8)
}

/// In the listed index.
pub fn replies_of(workspace: &WorkspaceUid) -> Sharded {
    Sharded::new(format!("replies#{workspace}"), 4)
}

pub fn metric_periods(tenant: &Tenant) -> String {
    format!("mp#{tenant}")
}

pub fn metric_hours(tenant: &Tenant) -> String {
    format!("mh#{tenant}")
}

// Watches.

pub fn watches(tenant: &Tenant) -> String {
    format!("watch#{tenant}")
}

pub fn watch(tenant: &Tenant, id: &WatchId) -> Key {
    Key::new(watches(tenant), id.as_str())
}

pub fn watch_parts(watch: &WatchId) -> String {
    format!("item#{watch}")
}

/// The bounds of those of a watch's items that have outlines.
pub fn item_extents(watch: &WatchId) -> String {
    format!("extent#{watch}")
}

pub fn item_index(mode: Mode, at: &IndexSlot) -> String {
    format!("idx#{}#{}", mode.as_str(), at.partition)
}

pub fn indexed_item(mode: Mode, at: &IndexSlot, watch: &WatchId, item: &ItemId) -> Key {
    Key::new(item_index(mode, at), format!("{}{watch}#{item}", at.slot))
}

// Places.

/// A line for each municipality that has an outline or parcels.
pub const PLACE_DIRECTORY: &str = "places";

/// Changes whenever the directory does.
pub fn directory_revision() -> Key {
    Key::new("places#revision", ONLY)
}

/// All spellings of a place share a row, and the parcels of one family a partition.
pub fn place(place: &Place) -> Key {
    match place {
        Place::Parcel(parcel) => {
            let id = parcel.common_id();
            Key::new(format!("place#{}", Parcel::family_of(&id)), id)
        }
        Place::Gmina(gmina) => gmina_outlines(gmina.code()),
    }
}

pub fn gmina_outlines(code: u32) -> Key {
    Key::new(format!("place#{code:06}"), ONLY)
}

// Sources.

pub fn versions(source: &str) -> String {
    format!("ver#{source}")
}

pub fn version(source: &str, name: &str) -> Key {
    Key::new(versions(source), name)
}

/// Offers and watched products are spread alike, by product, so that one shard of each can be read side by side.
pub const PRODUCT_SHARDS: usize = 16;

pub fn observations(source: &str, begun_at: Timestamp) -> Sharded {
    Sharded::new(format!("obs#{source}#{}", sortable(begun_at)), PRODUCT_SHARDS)
}

/// A product's id holds no control character, so its offers sort together and in the order of products.
pub fn offer(version: &Sharded, product: &str, seller: Option<&str>) -> Key {
    let sort = seller.map_or(product.to_owned(), |seller| [product, "\u{1}", &hashed(&[seller])[..16]].concat());
    version.key_by(product, sort)
}

/// The product in the sort key of an offer.
pub fn product_of(sort: &str) -> &str {
    sort.split_once('\u{1}').map_or(sort, |(product, _)| product)
}

/// Sorts after all of a product's offers, and before the next product.
pub fn past_product(product: &str) -> String {
    [product, "\u{2}"].concat()
}

pub fn snapshots(source: &str) -> String {
    format!("snap#{source}")
}

pub fn snapshot(source: &str, begun_at: Timestamp) -> Key {
    Key::new(snapshots(source), sortable(begun_at))
}

/// The calls that have loaded records into a version.
pub fn segments(source: &str, begun_at: Timestamp) -> String {
    format!("seg#{source}#{}", sortable(begun_at))
}

pub fn record_blocks(source: &str, begun_at: Timestamp) -> Sharded {
    Sharded::new(format!("blk#{source}#{}", sortable(begun_at)), 16)
}

pub const RECORD_BUCKETS: usize = 16;

/// Each shard lists the records of one bucket.
pub fn record_lists(source: &str, begun_at: Timestamp) -> Sharded {
    Sharded::new(format!("ids#{source}#{}", sortable(begun_at)), RECORD_BUCKETS)
}

// Price watchlists.

pub fn watchlists(tenant: &Tenant) -> String {
    format!("wl#{tenant}")
}

pub fn watchlists_of_source(source: &str) -> Sharded {
    Sharded::new(format!("swl#{source}"), 4)
}

pub fn watchlists_of_product(mode: Mode, product: &str) -> String {
    format!("pwl#{}", hashed(&[mode.as_str(), filing_id(product)]))
}

/// The watchlists that mail one address, however it is capitalised.
pub fn watchlists_of_address(tenant: &Tenant, address: &str) -> String {
    format!("awl#{}", hashed(&[&tenant.to_string(), &address.to_lowercase()]))
}

/// Says that an address has unsubscribed. It takes the address's [`watchlists_of_address`].
pub fn unsubscribed(watchlists: &str) -> Key {
    Key::new(format!("optout#{}", hashed(&[watchlists])), ONLY)
}

pub fn watched_products() -> Sharded {
    Sharded::new("watched".into(), PRODUCT_SHARDS)
}

/// The watched products that a source lists, or has listed until its last version.
pub fn listed_by(source: &str) -> Sharded {
    Sharded::new(format!("lists#{source}"), PRODUCT_SHARDS)
}

pub fn price_history(product: &str) -> String {
    format!("chart#{}", hashed(&[product]))
}

pub fn unsubscribe_token(token: &str) -> Key {
    Key::new(format!("unsub#{}", hashed(&[token])), ONLY)
}

pub fn acknowledgements(crossing: &CrossingId) -> String {
    format!("ack#{crossing}")
}

pub fn acknowledgement(crossing: &CrossingId, endpoint: &EndpointId) -> Key {
    Key::new(acknowledgements(crossing), endpoint.as_str())
}

/// Says that a crossing's watchlist was paused or deleted.
pub fn stop_mark(crossing: &CrossingId) -> Key {
    Key::new(acknowledgements(crossing), "stopped")
}

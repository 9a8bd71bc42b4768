//! Erases a deleted workspace: its own rows first, and then its events.

use serde_json::Value;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::{EMAIL_REQUESTED, RESERVED_PREFIX, WORKSPACE_RESUMED, WORKSPACE_SUSPENDED};
use watchpost_domain::ids::{EndpointId, EndpointKind, EventId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::svix::Operational;
use watchpost_store::keys::{self, Sharded};
use watchpost_store::ports::{Item, Key};
use watchpost_store::records::access::ApiKey;
use watchpost_store::records::cursors::Erasure;
use watchpost_store::records::erasure::note_erasure;
use watchpost_store::records::event::{Event, event_page};
use watchpost_store::records::event_log::log_keys;
use watchpost_store::records::job::JobExtras;
use watchpost_store::records::reply::{erase_replies, erase_workspace_replies};
use watchpost_store::records::search::endpoint_entries;
use watchpost_store::records::watch_parts::{PARTS_PER_PAGE, index_entries_of};
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::records::workspace::load_workspace_uid;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Result, Row, Seen, Store, Stored, decode, unless_unreadable};

use crate::progress::Progress;

/// Each has over forty partitions to look at.
const ENDPOINTS_PER_PAGE: usize = 5;

pub async fn run_page(store: &Store, erasure: &mut Erasure, cursors: &mut JobExtras) -> Result<Progress> {
    if let Some(after) = &erasure.events_after {
        erasure.events_after = erase_events(store, erasure, after).await?;
        if erasure.events_after.is_some() {
            return Ok(Progress::More);
        }
        let mut tx = store.tx();
        note_erasure(&mut tx, erasure.settles_at - REPAIR_GRACE);
        return store.commit(tx).await.map(|()| Progress::Done);
    }
    let has_settled = erasure.settles_at <= store.now();
    if !erase_own_rows(store, &erasure.workspace, &mut cursors.wiped_to).await?
        || !erase_workspace_replies(store, &erasure.workspace, &mut cursors.replies_after).await?
    {
        return Ok(Progress::More);
    }
    if !has_settled {
        return Ok(Progress::Until(erasure.settles_at));
    }
    // From its creation, since an event may be kept longer than today's settings say.
    erasure.events_after = Some(EventId::first_at(erasure.workspace.created_at() - REPAIR_GRACE));
    Ok(Progress::More)
}

/// Returns whether none was left.
async fn erase_own_rows(store: &Store, uid: &WorkspaceUid, wiped_to: &mut String) -> Result<bool> {
    let credential = |key: &Item| Ok(vec![keys::credential(&decode::<ApiKey>(&key.body)?.hash)]);
    let pointers = |watchlist: &Item| Ok(Stored::<Watchlist>::of(watchlist)?.pointers());
    let mut erased = erase_with_dependants(store, keys::api_keys(Some(uid)), PAGE, credential).await?;
    let mut endpoints = Vec::new();
    let mut plain = vec![keys::usage(uid), keys::past(uid.as_str()), keys::billing(uid).partition];
    for tenant in Mode::ALL.map(|mode| Tenant { workspace: uid.clone(), mode }) {
        erased += erase_with_dependants(store, keys::watchlists(&tenant), PAGE, pointers).await?;
        endpoints.extend([EndpointKind::Subscription, EndpointKind::Watch].map(|kind| keys::endpoints(&tenant, kind)));
        plain.extend([
            keys::audit(&tenant),
            keys::endpoint_names(&tenant),
            keys::metric_hours(&tenant),
            keys::metric_periods(&tenant),
            keys::watches(&tenant),
        ]);
        plain.extend(
            [keys::deliveries(&tenant), keys::failed(&tenant), keys::unreached(&tenant)]
                .iter()
                .flat_map(Sharded::partitions),
        );
    }
    let endpoints = store.scan(endpoints, Range::all(), ENDPOINTS_PER_PAGE).take(ENDPOINTS_PER_PAGE).await?;
    if !endpoints.is_empty() {
        return erase_endpoints(store, endpoints, wiped_to).await.map(|()| false);
    }
    Ok(store.wipe(plain, wiped_to, PAGE).await? && erased == 0)
}

/// Deletes up to `count` rows of a partition, each together with the rows elsewhere that only it knows of.
async fn erase_with_dependants(
    store: &Store,
    partition: String,
    count: usize,
    dependants: impl Fn(&Item) -> Result<Vec<Key>>,
) -> Result<usize> {
    let mut commits = Vec::new();
    for item in store.scan(vec![partition], Range::all(), count).take(count).await? {
        let mut tx = store.tx();
        for key in dependants(&item)? {
            tx.delete(key, Seen::ANYTHING);
        }
        tx.delete(item.key, Seen::ANYTHING);
        commits.push(store.commit(tx));
    }
    Ok(all(commits).await?.len())
}

/// Their own rows go last, since those are the only way to the others.
async fn erase_endpoints(store: &Store, endpoints: Vec<Item>, wiped_to: &mut String) -> Result<()> {
    let mut partitions = Vec::new();
    let mut entries = Vec::new();
    let mut parts_erased = 0;
    for endpoint in &endpoints {
        let endpoint = decode::<Endpoint>(&endpoint.body)?;
        let id = &endpoint.id;
        entries.extend(endpoint_entries(&endpoint));
        partitions.extend(partitions_of(id));
        if let Some(watch) = id.watch() {
            parts_erased +=
                erase_with_dependants(store, keys::watch_parts(&watch), PARTS_PER_PAGE, index_entries_of).await?;
        }
    }
    if store.wipe(partitions, wiped_to, PAGE).await? && parts_erased == 0 {
        all(entries.into_iter().map(|entry| store.delete(entry, Seen::ANYTHING))).await?;
        all(endpoints.into_iter().map(|endpoint| store.delete(endpoint.key, Seen::ANYTHING))).await?;
    }
    Ok(())
}

fn partitions_of(id: &EndpointId) -> Vec<String> {
    let mut partitions = vec![keys::incidents(id), keys::past(id.as_str())];
    partitions.extend([keys::backlog(id), keys::missed(id), keys::attempts(id)].iter().flat_map(Sharded::partitions));
    partitions.extend(id.watch().map(|watch| keys::past(watch.as_str())));
    partitions
}

/// Events are filed by time alone, so this walks everyone's. Returns the key to go on after.
async fn erase_events(store: &Store, erasure: &Erasure, after: &str) -> Result<Option<String>> {
    let range = Range::all().after(after).to(&EventId::first_at(erasure.settles_at));
    let (items, after) = event_page(store, keys::events().partitions(), range).await?;
    all(items.iter().map(|item| erase_event_if_theirs(store, &erasure.workspace, item))).await?;
    Ok(after)
}

async fn erase_event_if_theirs(store: &Store, workspace: &WorkspaceUid, item: &Item) -> Result<()> {
    let Some(event) = unless_unreadable(Stored::<Event>::of(item))? else { return Ok(()) };
    let is_theirs = event.tenant().is_some_and(|tenant| tenant.workspace == *workspace);
    if is_theirs { delete_event(store, &event).await } else { erase_if_orphaned(store, &event).await }
}

/// The event goes last, since it is the only way to its tags and chunks.
async fn delete_event(store: &Store, event: &Event) -> Result<()> {
    let mut tx = store.tx();
    for key in [log_keys(event, &[]), event.data.chunk_keys(), vec![event.key()]].concat() {
        tx.delete(key, Seen::ANYTHING);
    }
    store.commit_in_order(tx).await
}

/// Erases an event of the operator's if it tells of a workspace that is gone.
pub async fn erase_if_orphaned(store: &Store, event: &Event) -> Result<()> {
    if !is_about_the_erased(store, event).await? {
        return Ok(());
    }
    // A reply may repeat what was sent.
    erase_replies(store, &event.id).await?;
    delete_event(store, event).await
}

/// Mail, notices and operational webhooks are the operator's events, but hold a workspace's ids and addresses.
async fn is_about_the_erased(store: &Store, event: &Event) -> Result<bool> {
    let is_mail = event.event_type == EMAIL_REQUESTED;
    let is_operators = event.tenant().is_some_and(Tenant::is_operator);
    if !is_operators || !(is_mail || event.event_type.starts_with(RESERVED_PREFIX)) {
        return Ok(false);
    }
    let data: Value = serde_json::from_slice(&event.data.load(store).await?).unwrap_or_default();
    // The operator may ask for mail of its own.
    let is_our_mail = event.is_about_an_endpoint()
        || event.crossing.is_some()
        || data["template"].as_str().is_some_and(|template| template.starts_with(RESERVED_PREFIX));
    let about = &data["data"];
    let workspace = match event.event_type.as_str() {
        EMAIL_REQUESTED if is_our_mail => &about["workspace_id"],
        WORKSPACE_SUSPENDED | WORKSPACE_RESUMED => &data["workspace_id"],
        name if Operational::is_type(name) => &about["appId"],
        _ => return Ok(false),
    };
    if let Some(id) = workspace.as_str() {
        // The id may have been given to a new workspace since.
        let holder = load_workspace_uid(store, id).await?;
        return Ok(holder.is_none_or(|uid| event.accepted_at() < uid.created_at()));
    }
    // A stored price alert may name only its watchlist, which is gone if its workspace is.
    let (Some(source), Some(watchlist)) = (&event.source, about["watchlist_id"].as_str()) else { return Ok(false) };
    Ok(store.item(&keys::watchlists_of_source(&source.source).key(watchlist)).await?.is_none())
}

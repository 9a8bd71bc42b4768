//! Erases a deleted workspace: its own rows first, and then its events.

use serde_json::Value;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{EndpointKind, EventId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_store::keys::{self, Sharded};
use watchpost_store::ports::{Item, Key};
use watchpost_store::records::access::ApiKey;
use watchpost_store::records::cursors::Erasure;
use watchpost_store::records::event::{Event, Recipients, Route, event_page};
use watchpost_store::records::watch_parts::{PARTS_PER_PAGE, index_entries_of};
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::records::workspace::load_workspace_uid;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Result, Seen, Store, Stored, decode, unless_unreadable};

use crate::progress::Progress;

/// Each may have a page of rows of its own.
const ENDPOINTS_PER_PAGE: usize = 5;

pub async fn run_page(store: &Store, erasure: &mut Erasure) -> Result<Progress> {
    if let Some(after) = &erasure.events_after {
        erasure.events_after = erase_events(store, erasure, after).await?;
        return Ok(Progress::more_if(erasure.events_after.is_some()));
    }
    let has_settled = erasure.settles_at <= store.now();
    if erase_own_rows(store, &erasure.workspace).await? > 0 {
        return Ok(Progress::More);
    }
    if !has_settled {
        return Ok(Progress::Until(erasure.settles_at));
    }
    // From its creation, since an event may be kept longer than today's settings say.
    erasure.events_after = Some(EventId::first_at(erasure.workspace.created_at() - REPAIR_GRACE));
    Ok(Progress::More)
}

/// Returns how many rows went, which is zero only when none is left.
async fn erase_own_rows(store: &Store, uid: &WorkspaceUid) -> Result<usize> {
    let credential = |key: &Item| Ok(vec![keys::credential(&decode::<ApiKey>(&key.body)?.hash)]);
    let pointer = |watchlist: &Item| Ok(vec![decode::<Watchlist>(&watchlist.body)?.pointer()]);
    let mut erased = erase_with_dependants(store, keys::api_keys(Some(uid)), PAGE, credential).await?;
    let mut plain = vec![keys::usage(uid), keys::past(uid.as_str()), keys::billing(uid).partition];
    for tenant in Mode::ALL.map(|mode| Tenant { workspace: uid.clone(), mode }) {
        erased += erase_with_dependants(store, keys::watchlists(&tenant), PAGE, pointer).await?;
        let partitions = [EndpointKind::Subscription, EndpointKind::Watch].map(|kind| keys::endpoints(&tenant, kind));
        for endpoint in store.scan(partitions.into(), Range::all(), ENDPOINTS_PER_PAGE).take(ENDPOINTS_PER_PAGE).await?
        {
            erased += erase_endpoint(store, endpoint).await?;
        }
        plain.extend([
            keys::audit(&tenant),
            keys::metric_hours(&tenant),
            keys::metric_periods(&tenant),
            keys::watches(&tenant),
        ]);
        plain.extend([keys::deliveries(&tenant), keys::failed(&tenant)].iter().flat_map(Sharded::partitions));
    }
    Ok(erased + store.wipe(plain, PAGE).await?)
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

/// Its own row goes last, since it is the only way to the others.
async fn erase_endpoint(store: &Store, endpoint: Item) -> Result<usize> {
    let id = &decode::<Endpoint>(&endpoint.body)?.id;
    let mut partitions = vec![keys::incidents(id), keys::past(id.as_str())];
    partitions.extend([keys::backlog(id), keys::missed(id), keys::attempts(id)].iter().flat_map(Sharded::partitions));
    let mut erased = 0;
    if let Some(watch) = id.watch() {
        partitions.push(keys::past(watch.as_str()));
        erased += erase_with_dependants(store, keys::watch_parts(&watch), PARTS_PER_PAGE, index_entries_of).await?;
    }
    erased += store.wipe(partitions, PAGE).await?;
    if erased == 0 {
        store.delete(endpoint.key, Seen::ANYTHING).await?;
        erased = 1;
    }
    Ok(erased)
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
    if is_theirs || is_mail_for_the_erased(store, &event).await? {
        store.delete(item.key.clone(), Seen::ANYTHING).await?;
    }
    Ok(())
}

/// A request for a mail is the operator's event, but holds an address of the workspace that it is about.
async fn is_mail_for_the_erased(store: &Store, event: &Event) -> Result<bool> {
    let is_notice = matches!(event.route, Route::Workspace(_, Recipients::About(_)));
    if event.event_type != EMAIL_REQUESTED || !(is_notice || event.crossing.is_some()) {
        return Ok(false);
    }
    let mail: Value = serde_json::from_slice(&event.data).unwrap_or_default();
    let about = &mail["data"];
    if let Some(id) = about["workspace_id"].as_str() {
        // The id may have been given to a new workspace since.
        let holder = load_workspace_uid(store, id).await?;
        return Ok(holder.is_none_or(|uid| event.accepted_at() < uid.created_at()));
    }
    // A stored price alert may name only its watchlist, which is gone if its workspace is.
    let (Some(source), Some(watchlist)) = (&event.source, about["watchlist_id"].as_str()) else { return Ok(false) };
    Ok(store.item(&keys::watchlists_of_source(&source.source).key(watchlist)).await?.is_none())
}

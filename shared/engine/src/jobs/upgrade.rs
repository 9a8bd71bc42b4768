//! Brings up to date what an earlier release stored. It files watchlists under their products, which evaluations wait
//! for, writes the event types' summaries, and enters endpoints, incidents, backlogs and names in the lists across
//! workspaces. Then it files parcels under their common ids, in watches and in the history, and starts the timers that
//! announce an expiry. Until then those work as they did.
//!
//! That release may go on writing for some minutes of a deploy, so a second pass follows an hour after the first. That
//! one ends by erasing the mail about the workspaces which that release erased.

use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EventId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::matching::terms::{ALL_EVENTS, common_parcel_terms};
use watchpost_domain::time::{HOUR, SECOND};
use watchpost_store::matching::Families;
use watchpost_store::ports::{Item, Key};
use watchpost_store::records::cursors::{EndpointCursor, Upgrade, UpgradeStage};
use watchpost_store::records::event::{Event, Route, event_page};
use watchpost_store::records::job::{Job, Work, ensure_job};
use watchpost_store::records::markers::BacklogMarker;
use watchpost_store::records::market::Market;
use watchpost_store::records::search::{file_endpoint, file_name};
use watchpost_store::records::source::{all_sources, tidying_job};
use watchpost_store::records::subject::load_subject;
use watchpost_store::records::suspension::{announcing_job, current_suspensions};
use watchpost_store::records::type_summary::refresh_summary;
use watchpost_store::records::watch::{Watch, load_watch_items};
use watchpost_store::records::watch_parts::refile_item;
use watchpost_store::records::watchlist::{Watchlist, file_watchlist};
use watchpost_store::records::watermark::Watermark;
use watchpost_store::records::workspace::{load_workspace, workspace_exists};
use watchpost_store::tasks::all;
use watchpost_store::{Mark, Range, Result, Seen, Store, Stored, keys, unless_unreadable};

use super::endpoints::{next_workspace, scan_endpoints};
use super::erase::erase_if_orphaned;
use crate::Engine;
use crate::fan_out::file_in_history;
use crate::progress::Progress;

const JOB: &str = "upgrade";
const TIME_FOR_A_PAGE: std::time::Duration = SECOND.saturating_mul(5);
const STEPS_PER_PAGE: usize = 200;
const WATCHLISTS_PER_STEP: usize = 32;
const TYPES_PER_STEP: usize = 16;
const MARKERS_PER_STEP: usize = 64;
const WATCHES_PER_STEP: usize = 4;
const EVENTS_PER_STEP: usize = 8;

/// Starts the job if it is needed. Returns whether the table is known to be up to date.
pub async fn start_upgrade(store: &Store) -> Result<bool> {
    let upgrade = Upgrade { stage: first_stage(), began_at: store.now(), is_second_pass: false };
    let job = Job::new(JOB, Work::Upgrade(upgrade), store.now());
    // A new table gets its mark together with this workspace, so the workspace is read first.
    let has_data = workspace_exists(store, &WorkspaceUid::operator()).await?;
    let is_marked = store.item(&keys::upgraded()).await?.is_some();
    if let Some(watermark) = store.load::<Watermark>(&keys::watermark()).await?.filter(|it| it.is_from_earlier_release)
    {
        // After a rollback, whatever was done before is not enough.
        let mut tx = store.tx();
        tx.put(&watermark.row, watermark.seen);
        tx.delete(keys::upgraded(), Seen::ANYTHING);
        tx.put(&job, Seen::ANYTHING);
        return store.commit_unless_present(tx).await.map(|()| false);
    }
    if has_data && !is_marked {
        ensure_job(store, &job).await?;
    }
    Ok(is_marked)
}

pub async fn is_upgrading(store: &Store) -> Result<bool> {
    Ok(store.item(&keys::job(JOB)).await?.is_some())
}

/// The operator's workspace sorts first.
fn first_workspace() -> EndpointCursor {
    EndpointCursor::new(WorkspaceUid::operator())
}

fn first_stage() -> UpgradeStage {
    UpgradeStage::Watchlists(first_workspace())
}

pub async fn are_watchlists_filed(engine: &Engine) -> Result<bool> {
    if engine.upgrade().await? {
        return Ok(true);
    }
    let store = &engine.store;
    Ok(match store.load::<Job>(&keys::job(JOB)).await?.map(|job| job.row.work) {
        Some(Work::Upgrade(upgrade)) => upgrade.is_second_pass || !matches!(upgrade.stage, UpgradeStage::Watchlists(_)),
        // Without this workspace there is no other.
        _ => !workspace_exists(store, &WorkspaceUid::operator()).await?,
    })
}

pub async fn run_page(store: &Store, upgrade: &mut Upgrade) -> Result<Progress> {
    let began = store.now();
    for _ in 0..STEPS_PER_PAGE {
        let Some(next) = store.bulk_step(EVENTS_PER_STEP, step(store, upgrade)).await? else {
            return end_pass(store, upgrade).await;
        };
        upgrade.stage = next;
        if began + TIME_FOR_A_PAGE < store.now() {
            break;
        }
    }
    Ok(Progress::More)
}

async fn end_pass(store: &Store, upgrade: &mut Upgrade) -> Result<Progress> {
    if !upgrade.is_second_pass {
        *upgrade = Upgrade { stage: first_stage(), is_second_pass: true, ..*upgrade };
        return Ok(Progress::Until(upgrade.began_at + HOUR));
    }
    let mut tx = store.tx();
    tx.put_at(keys::upgraded(), &Mark, Seen::ANYTHING, None);
    store.commit(tx).await?;
    tracing::info!("what an earlier release stored is up to date");
    Ok(Progress::Done)
}

/// Returns the stage to go on from, unless this pass has ended.
async fn step(store: &Store, upgrade: &Upgrade) -> Result<Option<UpgradeStage>> {
    match &upgrade.stage {
        UpgradeStage::Watchlists(cursor) => {
            let (watchlists, next) = next_rows(store, cursor, keys::watchlists, WATCHLISTS_PER_STEP).await?;
            let file = async |row: &Item| unless_unreadable(store.retrying(|| refile_watchlist(store, &row.key)).await);
            all(watchlists.iter().map(file)).await?;
            Ok(Some(next.map_or(UpgradeStage::Sources, UpgradeStage::Watchlists)))
        }
        UpgradeStage::Sources => {
            let sources = all_sources(store).await?;
            let jobs = Vec::from_iter(
                sources
                    .iter()
                    .filter(|it| store.now() < it.current.expires_at)
                    .map(|it| tidying_job(&it.id, store.now())),
            );
            all(jobs.iter().map(|job| store.put(job, Seen::ANYTHING))).await?;
            Ok(Some(UpgradeStage::EventTypes(String::new())))
        }
        UpgradeStage::EventTypes(after) => {
            let mut scan = store.scan(vec![keys::EVENT_TYPES.into()], Range::all().after(after), TYPES_PER_STEP);
            let (types, after) = scan.page(TYPES_PER_STEP).await?;
            let refresh = async |row: &Item| unless_unreadable(refresh_summary(store, &row.key.sort).await);
            all(types.iter().map(refresh)).await?;
            Ok(Some(after.map_or(UpgradeStage::Endpoints(first_workspace(), String::new()), UpgradeStage::EventTypes)))
        }
        UpgradeStage::Endpoints(cursor, marker) => list_next_endpoint(store, cursor, marker).await.map(Some),
        UpgradeStage::Workspaces(cursor) => {
            let already_seen = upgrade.is_second_pass.then(|| EventId::first_at(upgrade.began_at - REPAIR_GRACE));
            let history = || UpgradeStage::History(already_seen.unwrap_or_default());
            Ok(Some(upgrade_workspace(store, cursor).await?.map_or_else(history, UpgradeStage::Workspaces)))
        }
        UpgradeStage::History(after) => {
            let partitions = Mode::ALL.iter().flat_map(|mode| keys::history(*mode, ALL_EVENTS).partitions());
            let range = Range::all().after(after).to(&EventId::first_at(upgrade.began_at + HOUR));
            let (entries, after) =
                store.scan(partitions.collect(), range, EVENTS_PER_STEP).page(EVENTS_PER_STEP).await?;
            all(entries.iter().map(|entry| async { unless_unreadable(refile_event(store, entry).await) })).await?;
            if after.is_some() || !upgrade.is_second_pass {
                return Ok(after.map(UpgradeStage::History));
            }
            let oldest = store.now() - store.settings().await?.payload_lifetime();
            Ok(Some(UpgradeStage::Mail(EventId::first_at(oldest))))
        }
        UpgradeStage::Mail(after) => {
            let range = Range::all().after(after).to(&EventId::first_at(upgrade.began_at + HOUR));
            let (items, after) = event_page(store, keys::events().partitions(), range).await?;
            let events = Vec::from_iter(store.readable::<Event>(&items));
            all(events.iter().map(|event| erase_if_orphaned(store, event))).await?;
            Ok(after.map(UpgradeStage::Mail))
        }
    }
}

/// The next few of a workspace's rows of one kind, and where to go on unless that was the last workspace.
async fn next_rows(
    store: &Store,
    cursor: &EndpointCursor,
    partition: fn(&Tenant) -> String,
    count: usize,
) -> Result<(Vec<Item>, Option<EndpointCursor>)> {
    let uid = &cursor.workspace;
    let partitions = Mode::ALL.map(|mode| partition(&Tenant { workspace: uid.clone(), mode }));
    let (rows, after) = store.scan(partitions.into(), Range::all().after(&cursor.after), count).page(count).await?;
    let next = match after {
        Some(after) => Some(EndpointCursor { workspace: uid.clone(), after }),
        None => next_workspace(store, uid).await?.map(EndpointCursor::new),
    };
    Ok((rows, next))
}

async fn upgrade_workspace(store: &Store, cursor: &EndpointCursor) -> Result<Option<EndpointCursor>> {
    if cursor.after.is_empty() {
        unless_unreadable(store.retrying(|| refile_name(store, &cursor.workspace)).await)?;
        unless_unreadable(start_announcing(store, &cursor.workspace).await)?;
    }
    let (watches, next) = next_rows(store, cursor, keys::watches, WATCHES_PER_STEP).await?;
    all(watches.iter().map(|watch| async { unless_unreadable(refile_watch(store, watch).await) })).await?;
    Ok(next)
}

/// Its incident, and a page of its backlog.
async fn list_next_endpoint(store: &Store, cursor: &EndpointCursor, marker: &str) -> Result<UpgradeStage> {
    let Some(endpoint) = scan_endpoints(store, cursor, 0).next().await? else {
        return Ok(match next_workspace(store, &cursor.workspace).await? {
            Some(next) => UpgradeStage::Endpoints(EndpointCursor::new(next), String::new()),
            None => UpgradeStage::Workspaces(first_workspace()),
        });
    };
    Ok(match unless_unreadable(list_endpoint(store, &endpoint, marker).await)?.flatten() {
        Some(marker) => UpgradeStage::Endpoints(cursor.clone(), marker),
        None => UpgradeStage::Endpoints(EndpointCursor { after: endpoint.key.sort, ..cursor.clone() }, String::new()),
    })
}

/// Returns the marker to go on after. A marker that has changed meanwhile was listed by its writer.
async fn list_endpoint(store: &Store, item: &Item, after: &str) -> Result<Option<String>> {
    let endpoint = Stored::<Endpoint>::of(item)?;
    if after.is_empty() {
        store.retrying(|| refile_endpoint(store, &item.key)).await?;
    }
    let mut backlog = store.scan(keys::backlog(&endpoint.id).partitions(), Range::all().after(after), MARKERS_PER_STEP);
    let (markers, after) = backlog.page(MARKERS_PER_STEP).await?;
    let unlisted = store.readable::<BacklogMarker>(markers.iter().filter(|marker| marker.listed.is_none()));
    let commits = unlisted.map(|marker| {
        let mut tx = store.tx();
        marker.add_to(&mut tx, &endpoint.id, marker.seen);
        store.commit_unless_present(tx)
    });
    all(commits).await.map(|_| after)
}

/// Its row is written again, which lists its incident and keeps a change from slipping in between.
async fn refile_endpoint(store: &Store, key: &Key) -> Result<()> {
    let Some(endpoint) = store.load::<Endpoint>(key).await? else { return Ok(()) };
    let mut tx = store.tx();
    tx.put(&endpoint.row, endpoint.seen);
    file_endpoint(&mut tx, None, &endpoint);
    store.commit(tx).await
}

async fn refile_name(store: &Store, uid: &WorkspaceUid) -> Result<()> {
    let Some(workspace) = load_workspace(store, uid).await? else { return Ok(()) };
    let mut tx = store.tx();
    tx.put(&workspace.row, workspace.seen);
    file_name(&mut tx, None, Some(&workspace));
    store.commit(tx).await
}

/// It stays armed or fired as it was.
async fn refile_watchlist(store: &Store, key: &Key) -> Result<()> {
    let Some(watchlist) = store.load::<Watchlist>(key).await? else { return Ok(()) };
    let mut tx = store.tx();
    file_watchlist(&mut tx, &watchlist, watchlist.seen);
    if watchlist.tenant.mode == Mode::Live {
        let (market, mut draft) = Market::survey_one(store, &watchlist.product).await?;
        market.secure(vec![&mut draft]).await?;
        draft.product.revision = draft.product.revision.max(watchlist.seen_revision);
        market.save(&mut tx, &mut draft);
    }
    store.commit(tx).await
}

async fn start_announcing(store: &Store, uid: &WorkspaceUid) -> Result<()> {
    let Some(workspace) = load_workspace(store, uid).await? else { return Ok(()) };
    let (mut log, _) = current_suspensions(store, &workspace).await?;
    if log.suspensions.is_empty() && workspace.plan.expires_at.is_none() {
        return Ok(());
    }
    // What happened before the upgrade is shown, but is no news.
    while log.next_announcement(store.now()).is_some() {}
    let mut tx = store.tx();
    tx.put_at(keys::suspensions(uid), &log, Seen::ABSENT, None);
    store.commit_unless_present(tx).await?;
    store.put(&announcing_job(uid, store.now()), Seen::ANYTHING).await.map(drop)
}

async fn refile_watch(store: &Store, row: &Item) -> Result<()> {
    let watch = Stored::<Watch>::of(row)?;
    let items = load_watch_items(store, &watch.items).await?;
    let places = items.iter().filter(|item| item.selector.place().is_some());
    let families = Families::new(store);
    all(places.map(|item| refile_item(&families, &watch.tenant, &watch.id, &item.id))).await.map(drop)
}

async fn refile_event(store: &Store, entry: &Item) -> Result<()> {
    let Some(event) = store.load::<Event>(&keys::events().key(&entry.key.sort)).await? else { return Ok(()) };
    let (Route::Feed { mode, .. }, Some(subject)) = (&event.route, load_subject(store, &event).await?) else {
        return Ok(());
    };
    let terms: Vec<_> = subject.sides.iter().flat_map(common_parcel_terms).collect();
    file_in_history(store, &event, *mode, terms.iter().collect()).await.map(drop)
}

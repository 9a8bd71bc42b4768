//! A look at what is waiting, failing or late across all workspaces. It reads a bounded amount, and leaves one row.

mod lists;
mod overdue;

use std::time::Duration;

use watchpost_domain::ids::{DeliveryId, sortable};
use watchpost_domain::time::{DAY, HOUR, MINUTE, Timestamp};
use watchpost_store::records::source::{LATE_FOR, Source, all_sources};
use watchpost_store::records::survey::{Backlog, Count, Survey};
use watchpost_store::{Range, Result, Seen, Store, keys, unless_unreadable};

use self::lists::measure_list;
use self::overdue::find_overdue;
use super::watermark::load_watermark;
use crate::jobs::is_upgrading;

/// While all is well, a survey every minute would be much of a quiet deployment's bill. After ten, one reads as stale.
const CALM_INTERVAL: Duration = MINUTE.saturating_mul(8);
const MOST_SOURCES_NAMED: usize = 20;

/// `seems_well` is what the run of repair has just found.
pub async fn survey_if_due(store: &Store, seems_well: bool) -> Result<()> {
    if seems_well && let Some(last) = unless_unreadable(store.load::<Survey>(&keys::survey()).await)?.flatten() {
        let counts = [last.waiting.count, last.unattempted.count, last.incidents];
        let was_calm = counts == [Count::Exact(0); 3] && last.overdue_since.is_none();
        if was_calm && last.made_at.is_some_and(|at| store.now().apart_from(at) < CALM_INTERVAL) {
            return Ok(());
        }
    }
    survey(store).await
}

pub async fn survey(store: &Store) -> Result<()> {
    let now = store.now();
    // What an earlier release stored is in no list until the upgrade has come to it.
    let is_upgrading = is_upgrading(store).await?;
    let (waiting, overdue, incidents, (watermark, _), sources) = futures::try_join!(
        measure_list(store, keys::waiting(), Range::all()),
        find_overdue(store, now),
        measure_list(store, keys::failing(), Range::all()),
        load_watermark(store),
        late_sources(store, now),
    )?;
    let given_up_within = async |period: Duration| -> Result<Count> {
        let given_up = measure_list(store, keys::given_up(), Range::all().from(&sortable(now - period))).await?;
        Ok(given_up.count.at_least_if(now - period < watermark.traffic.since))
    };
    let given_up_in_last_day = given_up_within(DAY).await?;
    let given_up_in_last_hour = match given_up_in_last_day {
        Count::Exact(0) => Count::Exact(0),
        _ => given_up_within(HOUR).await?,
    };
    let oldest = waiting.first.and_then(|sort| DeliveryId::parse(sort.split('#').next()?));
    let expired_sources = sources.iter().filter(|(_, expires_at)| *expires_at <= now).count();
    let survey = Survey {
        made_at: Some(now),
        waiting: Backlog {
            count: waiting.count.at_least_if(is_upgrading),
            oldest_at: oldest.map(|id| id.created_at()),
        },
        unattempted: overdue.unattempted,
        overdue_since: overdue.since,
        incidents: incidents.count.at_least_if(is_upgrading),
        given_up_in_last_hour,
        given_up_in_last_day,
        expired_sources: expired_sources as u64,
        expiring_sources: (sources.len() - expired_sources) as u64,
        late_sources: sources.into_iter().take(MOST_SOURCES_NAMED).collect(),
        extras: Default::default(),
    };
    store.put(&survey, Seen::ANYTHING).await.map(drop)
}

/// Those that have expired, or are in the last tenth of their version's life, with the earliest expiry first.
async fn late_sources(store: &Store, now: Timestamp) -> Result<Vec<(String, Timestamp)>> {
    let is_late = |source: &Source| {
        let expires_at = source.current.expires_at;
        let life = expires_at.since(source.job.created_at());
        expires_at - life / 10 <= now && now < expires_at + LATE_FOR
    };
    let late = all_sources(store).await?.into_iter().filter(is_late);
    let mut late = Vec::from_iter(late.map(|source| (source.id, source.current.expires_at)));
    late.sort_by_key(|(_, expires_at)| *expires_at);
    Ok(late)
}

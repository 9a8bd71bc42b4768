//! What a workspace has used of its plan in a month, and when the plan has kept its alerts from it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_domain::suspension::{Suspension, SuspensionReason};
use watchpost_domain::time::Timestamp;
use watchpost_store::Store;
use watchpost_store::records::suspension::current_suspensions;
use watchpost_store::records::workspace::Workspace;

use super::find::{list_workspaces, workspace_of};
use crate::listing::{Listing, Paging};
use crate::{Caller, Error, Result, Service};

const MONTHS_SHOWN: usize = 13;

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UsageQuery {
    /// The UTC month of `events_read`, as `2026-12`: this one or one of the twelve before. All else is as of now.
    pub period: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Usage {
    pub workspace_id: String,
    /// The UTC month, as `2026-12`.
    pub period: String,
    /// Live events returned from the history.
    pub events_read: u64,
    pub event_read_limit: Option<u64>,
    pub watch_items: u64,
    pub watch_item_limit: Option<u64>,
    pub endpoints: u64,
    pub endpoint_limit: Option<u64>,
    pub watchlists: u64,
    pub watchlist_limit: Option<u64>,
    /// When the plan ends.
    pub expires_at: Option<Timestamp>,
    /// Those of the last 90 days, newest first. Events of those times were not delivered, and cannot be recovered.
    pub suspensions: Vec<SuspensionView>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Suspension)]
pub struct SuspensionView {
    pub from: Timestamp,
    /// `null` while it lasts.
    pub until: Option<Timestamp>,
    pub reason: SuspensionReason,
}

impl Service {
    pub async fn usage(&self, caller: &Caller, period: Option<&str>) -> Result<Usage> {
        let tenant = caller.any_customer()?;
        let month = read_period(period, self.now())?;
        let workspace = workspace_of(&self.store, tenant).await?;
        usage_of(&self.store, workspace.row, tenant.mode, &month).await
    }

    pub async fn list_usage(&self, caller: &Caller, period: Option<&str>, paging: &Paging) -> Result<Listing<Usage>> {
        caller.operator(Scope::Read)?;
        let month = read_period(period, self.now())?;
        list_workspaces(&self.store, paging, |workspace| usage_of(&self.store, workspace, Mode::Live, &month)).await
    }
}

fn read_period(period: Option<&str>, now: Timestamp) -> Result<String> {
    let Some(period) = period.map(str::trim) else { return Ok(now.month()) };
    let months: Vec<_> = now.months_back().take(MONTHS_SHOWN).collect();
    if months.iter().any(|month| month == period) {
        return Ok(period.to_owned());
    }
    Err(Error::invalid_field("period", format!("give a month from {} to {}", months[months.len() - 1], months[0])))
}

async fn usage_of(store: &Store, workspace: Workspace, mode: Mode, month: &str) -> Result<Usage> {
    let reads = workspace.reads_key(month);
    let events_read = store.load::<u64>(&reads).await?.map_or(0, |count| count.row);
    let (log, _) = current_suspensions(store, &workspace).await?;
    let show = |Suspension { from, until, reason }| SuspensionView { from, until, reason };
    let is_metered = mode == Mode::Live;
    let plan = &workspace.plan;
    let slots = &workspace.slots[mode as usize];
    Ok(Usage {
        period: reads.sort,
        events_read: if is_metered { events_read } else { 0 },
        event_read_limit: if is_metered { plan.event_read_limit } else { None },
        watch_items: slots.watch_items,
        watch_item_limit: plan.watch_item_limit,
        endpoints: slots.endpoints,
        endpoint_limit: plan.endpoint_limit,
        watchlists: slots.watchlists,
        watchlist_limit: plan.watchlist_limit,
        expires_at: plan.expires_at,
        suspensions: log.suspensions.into_iter().rev().map(show).collect(),
        workspace_id: workspace.id,
    })
}

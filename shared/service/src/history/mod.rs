//! Reading the feed's history, which is the one metered thing.

mod query;
mod search;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EventId, Mode};
use watchpost_domain::time::{DAY, Moment, Timestamp};

use self::query::Criteria;
pub use self::query::{HistoryParams, HistoryQuery};
use self::search::Search;
use crate::access::Caller;
use crate::command::Change;
use crate::events::{Event, Route};
use crate::listing::{Listing, Pager, Paging};
use crate::store::{keys, unless_unreadable};
use crate::workspaces::plan_required;
use crate::{Answer, Error, RefusalKind, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FeedEvent {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    /// When it occurred, according to its publisher.
    pub timestamp: Moment,
    /// When Watchpost accepted it. This is no claim about legal effect.
    pub detected_at: Timestamp,
    #[schema(value_type = Object)]
    pub subject: Box<RawValue>,
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
}

impl Service {
    /// The count of events read commits with the answer, so a replay of an idempotent query is free.
    pub async fn read_history(&self, caller: &Caller, query: &HistoryQuery) -> Result<Answer<Listing<FeedEvent>>> {
        let tenant = caller.customer(Scope::EventsRead)?;
        let plan = || async {
            if caller.idempotency.is_some() {
                // The page is stored for a replay.
                self.store.check_room()?;
            }
            let criteria = self.criteria(query).await?;
            let mut pager = Pager::new(&Paging { limit: query.limit, offset: query.offset.clone() })?;
            let (workspace, mut tx) = (self.workspace_of(tenant).await?, self.store.tx());
            if tenant.mode == Mode::Test {
                return Ok(Change::new(tx, self.search_history(tenant.mode, &criteria, pager).await?));
            }
            if workspace.plan.is_expired(self.now()) {
                return Err(plan_required("the plan has expired; renew it to read the history"));
            }
            let key = self.reads_key(&workspace);
            let left = |read: Option<u64>| {
                workspace.plan.event_read_limit.map_or(u64::MAX, |limit| limit.saturating_sub(read.unwrap_or(0)))
            };
            match left(self.store.slot(&key).await?.0) {
                0 => {
                    let detail = "the plan's event_read_limit for this month is used up; ask for an upgrade";
                    return Err(Error::refused(RefusalKind::OverReadLimit, "read_limit_exceeded", detail));
                }
                left => pager.limit = left.min(pager.limit as u64) as usize,
            }
            let page = self.search_history(tenant.mode, &criteria, pager).await?;
            // Read again after the search, so that racing readers contend only for a moment.
            let ((read, seen), count) = (self.store.slot::<u64>(&key).await?, page.result.len() as u64);
            if count > left(read) {
                return Err(Error::Race);
            }
            if count > 0 {
                tx.put_at(key, &(read.unwrap_or(0) + count), seen, None);
            }
            Ok(Change::new(tx, page))
        };
        self.command(caller, plan).await
    }

    async fn search_history(
        &self,
        mode: Mode,
        criteria: &Criteria,
        mut pager: Pager<FeedEvent>,
    ) -> Result<Listing<FeedEvent>> {
        let oldest = self.settings().await?.retention.history_days.map(|days| self.now() - DAY * days);
        let range = pager.rest_of(criteria.range(oldest));
        let mut search = Search::new(&self.store, mode, &criteria.lookups(), &range, pager.limit);
        loop {
            let ids = search.next_ids((pager.limit + 1 - pager.len()).min(32)).await?;
            let keys: Vec<_> = ids.iter().map(|id| keys::events().key(id)).collect();
            for (id, item) in ids.iter().zip(self.store.items(&keys).await?) {
                let event = self.store.readable::<Event>(&item).next();
                let shown = match event {
                    Some(event) => unless_unreadable(self.show_if_wanted(event.row, criteria).await)?.flatten(),
                    None => None,
                };
                match shown {
                    Some(event) => {
                        if !pager.offer(id, event) {
                            return Ok(pager.finish(true));
                        }
                    }
                    None => pager.pass(id),
                }
            }
            if ids.is_empty() {
                let stopped_at = search.stopped_at();
                stopped_at.iter().for_each(|key| pager.pass(key));
                return Ok(pager.finish(stopped_at.is_some()));
            }
        }
    }

    async fn show_if_wanted(&self, event: Event, criteria: &Criteria) -> Result<Option<FeedEvent>> {
        let Route::Feed { subject, .. } = &event.route else { return Ok(None) };
        let (json, subject) = self.read_subject(subject).await?;
        if !criteria.matches(&event, &subject) {
            return Ok(None);
        }
        let damaged = |_| Error::Unreadable(format!("the JSON of {} is damaged", event.id));
        let (subject, data) =
            (RawValue::from_string(json).map_err(damaged)?, serde_json::from_slice(&event.data).map_err(damaged)?);
        Ok(Some(FeedEvent {
            detected_at: event.accepted_at(),
            id: event.id,
            event_type: event.event_type,
            timestamp: event.occurred_at,
            subject,
            data,
        }))
    }
}

//! Testing every watchlist of a source against its new version. A watchlist's state and its trigger commit together.

use serde::{Deserialize, Serialize};
use serde_json::json;
use watchpost_domain::event_type::{EMAIL_REQUESTED, WATCHLIST_TRIGGERED};
use watchpost_domain::ids::{CrossingId, EndpointId, Mode, Tenant};
use watchpost_domain::price::{CurrentVersion, Movement, Price, Quote, SourceTie};
use watchpost_domain::time::Timestamp;

use super::watchlists::{Crossing, Watchlist};
use crate::engine::Router;
use crate::events::{Event, Recipients, Route};
use crate::jobs::{Counts, PAGE, Progress};
use crate::ports::Key;
use crate::store::{Range, Stored, all, keys};
use crate::{Result, Service};

/// Walks the watchlists from `start` to the end, and then from the beginning to `start`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Evaluation {
    source: String,
    version: Timestamp,
    start: String,
    after: String,
    wrapped: bool,
}

impl Evaluation {
    pub(super) fn new(source: &str, version: Timestamp, start: String) -> Self {
        Self { source: source.to_owned(), version, after: start.clone(), start, wrapped: false }
    }

    pub(super) fn place(&self) -> &str {
        &self.after
    }
}

impl Watchlist {
    /// Whose subscriptions hear its trigger, and as which type.
    fn audience(&self) -> (Tenant, &'static str) {
        match self.email {
            Some(_) => (Tenant::operator(Mode::Live), EMAIL_REQUESTED),
            None => (self.tenant.clone(), WATCHLIST_TRIGGERED),
        }
    }
}

impl Service {
    pub(crate) async fn evaluate_page(&self, evaluation: &mut Evaluation, counts: &mut Counts) -> Result<Progress> {
        let current = self.current_version(&evaluation.source).await?;
        let Some(current) =
            current.filter(|current| current.begun_at == evaluation.version && self.now() < current.expires_at)
        else {
            return Ok(Progress::Done);
        };
        let range = if evaluation.wrapped { Range::all().to(&evaluation.start) } else { Range::all() };
        let partitions = keys::watchlists_of_source(&evaluation.source).partitions();
        let (pointers, after) =
            self.store.scan(partitions, range.after(&evaluation.after), PAGE).rows::<Key>(PAGE).await?;
        let keys: Vec<Key> = pointers.into_iter().map(|pointer| pointer.row).collect();
        let watchlists: Vec<_> = self.store.load_many::<Watchlist>(&keys).await?.into_iter().flatten().collect();
        let prices = keys::observations(&evaluation.source, current.begun_at);
        let quotes = self
            .store
            .load_many::<Quote>(&watchlists.iter().map(|w| prices.key(&w.product)).collect::<Vec<_>>())
            .await?;

        let router = Router::new(self, self.now());
        let evaluations = watchlists
            .into_iter()
            .zip(&quotes)
            .map(|(watchlist, quote)| self.evaluate(&router, watchlist, quote.as_deref(), &current));
        counts.add(all(evaluations).await?);
        let finished = after.is_none() && (evaluation.wrapped || evaluation.start.is_empty());
        evaluation.wrapped |= after.is_none();
        evaluation.after = after.unwrap_or_default();
        Ok(Progress::more_if(!finished))
    }

    /// `Some(true)` if it fired. After a lost race the page runs again, and passes over those that have seen the version.
    async fn evaluate(
        &self,
        router: &Router<'_>,
        before: Stored<Watchlist>,
        quote: Option<&Quote>,
        version: &CurrentVersion,
    ) -> Result<Option<bool>> {
        if version.begun_at <= before.seen_version {
            return Ok(None);
        }
        let (mut after, mut tx, mut fired) = (before.row.clone(), self.store.tx(), None);
        match (Movement::of(quote, &before.target), quote) {
            (Movement::AtOrAbove, _) => after.crossing = None,
            (Movement::Below, Some(quote)) if before.enabled => {
                let Some((crossing, recipients)) = self.owed_for(router, &before).await? else {
                    return Ok(Some(false));
                };
                if let Some(recipients) = recipients {
                    let trigger = self.trigger(&before, &crossing.id, quote.price, version, recipients);
                    trigger.add_to(&mut tx, &*self.settings().await?);
                    (fired, after.seen_version) = (Some(true), version.begun_at);
                }
                after.crossing = Some(crossing);
            }
            _ => {}
        }
        if after != before.row {
            tx.put(&Watchlist { seen_version: version.begun_at, ..after }, before.seen);
        }
        self.store.commit(tx).await.map(|()| fired)
    }

    /// The crossing as it stands, and who must hear of it now. `None` if a mail cannot be sent: the watchlist then
    /// stays armed, so that the alert is not swallowed.
    async fn owed_for(
        &self,
        router: &Router<'_>,
        watchlist: &Watchlist,
    ) -> Result<Option<(Crossing, Option<Recipients>)>> {
        if let Some(settled) = watchlist.crossing.as_ref().filter(|crossing| crossing.owed.is_empty()) {
            return Ok(Some((settled.clone(), None)));
        }
        if watchlist.email.is_some() {
            let workspace = router.workspace(&watchlist.tenant.workspace).await?;
            let is_paid_up =
                workspace.as_ref().as_ref().is_some_and(|workspace| !workspace.plan.is_expired(self.now()));
            if !is_paid_up || !self.has_bridge(router).await? {
                return Ok(None);
            }
        }
        let (tenant, event_type) = watchlist.audience();
        let subscribers = router.subscribers(&tenant, event_type).await?;
        let Some(crossing) = &watchlist.crossing else {
            let workspace = router.workspace(&tenant.workspace).await?;
            let suspended = |endpoint| {
                workspace.as_ref().as_ref().is_none_or(|workspace| workspace.suspends_endpoint(endpoint, self.now()))
            };
            // One that is paused or disabled is owed it too, and hears from the first low version after it is back.
            let told = subscribers.iter().filter(|endpoint| !suspended(endpoint));
            let crossing = Crossing {
                id: CrossingId::new(self.now(), self.random()),
                owed: told.map(|endpoint| endpoint.id.clone()).collect(),
            };
            return Ok(Some((crossing, Some(Recipients::All))));
        };
        let keys: Vec<_> = crossing.owed.iter().map(|endpoint| keys::acknowledgement(&crossing.id, endpoint)).collect();
        let unanswered =
            crossing.owed.iter().zip(self.store.items(&keys).await?).filter(|(_, acknowledged)| acknowledged.is_none());
        let owed: Vec<EndpointId> =
            unanswered.map(|(id, _)| id).filter(|id| subscribers.iter().any(|s| s.id == **id)).cloned().collect();
        let recipients = (!owed.is_empty()).then(|| Recipients::Only(owed.clone()));
        Ok(Some((Crossing { id: crossing.id.clone(), owed }, recipients)))
    }

    fn trigger(
        &self,
        watchlist: &Watchlist,
        crossing: &CrossingId,
        price: Price,
        version: &CurrentVersion,
        recipients: Recipients,
    ) -> Event {
        let alert = json!({
            "watchlist_id": watchlist.id,
            "crossing_id": crossing,
            "canonical_product_id": watchlist.product,
            "price": price,
            "target_price": watchlist.target.price,
            "currency": watchlist.target.currency,
            "source": {"id": watchlist.source, "version": version.name},
        });
        let data = match &watchlist.email {
            Some(to) => json!({"to": to, "template": WATCHLIST_TRIGGERED, "data": alert}),
            None => alert,
        };
        let (tenant, event_type) = watchlist.audience();
        Event {
            source: Some(SourceTie { source: watchlist.source.clone(), begun_at: version.begun_at }),
            crossing: Some(crossing.clone()),
            ..Event::new(self.new_event_id(), event_type, data.to_string(), Route::Workspace(tenant, recipients))
        }
    }
}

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
use crate::store::{Range, Stored, all, keys, unless_unreadable};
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

/// What a price below the target calls for.
enum Alert {
    /// The watchlist stays as it is, so that a later version alerts whoever listens by then.
    NobodyListens,
    /// Everyone who is owed this crossing has acknowledged it.
    Heard(CrossingId),
    Owed(Crossing, Recipients),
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
        let items = self.store.items(&keys).await?;
        let watchlists: Vec<Stored<Watchlist>> = self.store.readable(items.iter().flatten()).collect();
        let prices = keys::observations(&evaluation.source, current.begun_at);
        let quotes = self.store.items(&watchlists.iter().map(|w| prices.key(&w.product)).collect::<Vec<_>>()).await?;

        let (router, current) = (&Router::new(self, self.now()), &current);
        let evaluations = watchlists.into_iter().zip(&quotes).map(|(watchlist, quote)| async move {
            let evaluated = async {
                let quote = self.store.open::<Quote>(quote.as_ref())?;
                self.evaluate(router, watchlist, quote.as_deref(), current).await
            };
            // It stays as it is, for the next version to try again.
            Ok(unless_unreadable(evaluated.await)?.unwrap_or(Some(false)))
        });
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
            (Movement::Below, Some(quote)) if before.enabled => match self.alert_for(router, &before).await? {
                Alert::NobodyListens => return Ok(Some(false)),
                Alert::Heard(crossing) => after.crossing = Some(Crossing { id: crossing, owed: Vec::new() }),
                Alert::Owed(crossing, recipients) => {
                    let trigger = self.trigger(router, &before, &crossing.id, quote.price, version, recipients).await?;
                    trigger.add_to(&mut tx, &*self.settings().await?);
                    fired = Some(true);
                    after.seen_version = version.begun_at;
                    after.crossing = Some(crossing);
                }
            },
            _ => {}
        }
        if after != before.row {
            tx.put(&Watchlist { seen_version: version.begun_at, ..after }, before.seen);
        }
        self.store.commit(tx).await.map(|()| fired)
    }

    async fn alert_for(&self, router: &Router<'_>, watchlist: &Watchlist) -> Result<Alert> {
        if let Some(heard) = watchlist.crossing.as_ref().filter(|crossing| crossing.owed.is_empty()) {
            return Ok(Alert::Heard(heard.id.clone()));
        }
        if !self.can_be_alerted(router, watchlist).await? {
            return Ok(Alert::NobodyListens);
        }
        // One that is paused or disabled is owed it too, and hears from the first low version after it is back.
        let (tenant, event_type) = watchlist.audience();
        let subscribers = router.subscribers(&tenant, event_type).await?;
        let subscribers: Vec<EndpointId> = subscribers.into_iter().map(|endpoint| endpoint.id).collect();
        let acknowledged = self.acknowledgements(watchlist).await?;
        match &watchlist.crossing {
            Some(crossing) if !acknowledged.is_empty() => {
                let is_owed = |id: &&EndpointId| subscribers.contains(id) && !acknowledged.contains(id);
                let owed: Vec<EndpointId> = crossing.owed.iter().filter(is_owed).cloned().collect();
                if owed.is_empty() {
                    return Ok(Alert::Heard(crossing.id.clone()));
                }
                Ok(Alert::Owed(Crossing { id: crossing.id.clone(), owed: owed.clone() }, Recipients::Only(owed)))
            }
            _ if subscribers.is_empty() => Ok(Alert::NobodyListens),
            unheard => {
                let id = unheard.as_ref().map_or_else(|| CrossingId::new(self.now(), self.random()), |c| c.id.clone());
                Ok(Alert::Owed(Crossing { id, owed: subscribers }, Recipients::All))
            }
        }
    }

    /// Whether its plan is in force and, for a mail, the bridge is active.
    async fn can_be_alerted(&self, router: &Router<'_>, watchlist: &Watchlist) -> Result<bool> {
        let workspace = router.workspace(&watchlist.tenant.workspace).await?;
        let is_paid_up = workspace.as_ref().as_ref().is_some_and(|workspace| !workspace.plan.is_expired(self.now()));
        Ok(is_paid_up && (watchlist.email.is_none() || self.has_bridge(router).await?))
    }

    /// The endpoints that have acknowledged its crossing.
    async fn acknowledgements(&self, watchlist: &Watchlist) -> Result<Vec<EndpointId>> {
        let Some(crossing) = &watchlist.crossing else { return Ok(Vec::new()) };
        let mut scan = self.store.scan(vec![keys::acknowledgements(&crossing.id)], Range::all(), crossing.owed.len());
        Ok(scan.take(usize::MAX).await?.iter().filter_map(|mark| EndpointId::parse(&mark.key.sort)).collect())
    }

    async fn trigger(
        &self,
        router: &Router<'_>,
        watchlist: &Watchlist,
        crossing: &CrossingId,
        price: Price,
        version: &CurrentVersion,
        recipients: Recipients,
    ) -> Result<Event> {
        let mut alert = json!({
            "watchlist_id": watchlist.id,
            "crossing_id": crossing,
            "canonical_product_id": watchlist.product,
            "price": price,
            "target_price": watchlist.target.price,
            "currency": watchlist.target.currency,
            "source": {"id": watchlist.source, "version": version.name},
        });
        let data = match &watchlist.email {
            Some(to) => {
                // Erasing a workspace finds its mail by this.
                let workspace = router.workspace(&watchlist.tenant.workspace).await?;
                alert["workspace_id"] = json!(workspace.as_ref().as_ref().map(|workspace| &workspace.id));
                json!({"to": to, "template": WATCHLIST_TRIGGERED, "data": alert})
            }
            None => alert,
        };
        let (tenant, event_type) = watchlist.audience();
        Ok(Event {
            source: Some(SourceTie { source: watchlist.source.clone(), begun_at: version.begun_at }),
            crossing: Some(crossing.clone()),
            ..Event::new(self.new_event_id(), event_type, data.to_string(), Route::Workspace(tenant, recipients))
        })
    }
}

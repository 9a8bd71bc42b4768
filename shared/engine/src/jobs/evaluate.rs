//! Tests every watchlist of a source against its new version. A watchlist's state and its trigger commit together.

use serde_json::json;
use watchpost_domain::event_type::{EMAIL_REQUESTED, WATCHLIST_TRIGGERED};
use watchpost_domain::ids::{CrossingId, EndpointId, EventId, Mode, Tenant};
use watchpost_domain::price::{CurrentVersion, Movement, Price, Quote, SourceTie};
use watchpost_store::ports::{Item, Key};
use watchpost_store::records::cursors::Evaluation;
use watchpost_store::records::event::{Event, Recipients, Route, add_event};
use watchpost_store::records::job::Counts;
use watchpost_store::records::source::current_version;
use watchpost_store::records::subscriptions::SubscriptionLookups;
use watchpost_store::records::watchlist::{Crossing, Watchlist, load_acknowledgements};
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Range, Result, Store, Stored, keys};

use crate::progress::{Progress, RowOutcome, count, skip_if_unreadable};

pub async fn run_page(store: &Store, evaluation: &mut Evaluation, counts: &mut Counts) -> Result<Progress> {
    let Some(version) = current_version(store, &evaluation.source).await? else { return Ok(Progress::Done) };
    if version.begun_at != evaluation.version || version.expires_at <= store.now() {
        return Ok(Progress::Done);
    }
    let (watchlists, after) = next_watchlists(store, evaluation).await?;
    let prices = keys::observations(&evaluation.source, version.begun_at);
    let price_keys: Vec<_> = watchlists.iter().map(|watchlist| prices.key(&watchlist.product)).collect();
    let quotes = store.items(&price_keys).await?;

    let evaluator = &Evaluator { store, version, lookups: SubscriptionLookups::new(store, store.now()) };
    let evaluations = watchlists.into_iter().zip(quotes).map(|(watchlist, quote)| async move {
        // One that cannot be read stays as it is, for the next version to try again.
        skip_if_unreadable(evaluator.evaluate(watchlist, quote).await)
    });
    count(counts, all(evaluations).await?);

    let is_finished = after.is_none() && (evaluation.wrapped || evaluation.start.is_empty());
    evaluation.wrapped |= after.is_none();
    evaluation.after = after.unwrap_or_default();
    Ok(Progress::more_if(!is_finished))
}

async fn next_watchlists(store: &Store, evaluation: &Evaluation) -> Result<(Vec<Stored<Watchlist>>, Option<String>)> {
    let range = if evaluation.wrapped { Range::all().to(&evaluation.start) } else { Range::all() };
    let partitions = keys::watchlists_of_source(&evaluation.source).partitions();
    let (pointers, after) = store.scan(partitions, range.after(&evaluation.after), PAGE).rows::<Key>(PAGE).await?;
    let keys: Vec<Key> = pointers.into_iter().map(|pointer| pointer.row).collect();
    let items = store.items(&keys).await?;
    Ok((store.readable(items.iter().flatten()).collect(), after))
}

/// What a price below the target calls for.
enum Alert {
    /// The watchlist stays as it is, so that a later version alerts whoever listens by then.
    NobodyListens,
    /// Everyone who is owed this crossing has acknowledged it.
    Acknowledged(CrossingId),
    Owed(Crossing, Recipients),
}

/// Whose subscriptions get a watchlist's trigger, and as which type.
fn audience(watchlist: &Watchlist) -> (Tenant, &'static str) {
    match watchlist.email {
        Some(_) => (Tenant::operator(Mode::Live), EMAIL_REQUESTED),
        None => (watchlist.tenant.clone(), WATCHLIST_TRIGGERED),
    }
}

/// What the watchlists of one page share.
struct Evaluator<'a> {
    store: &'a Store,
    version: CurrentVersion,
    lookups: SubscriptionLookups<'a>,
}

impl Evaluator<'_> {
    /// After a lost race the page runs again, and passes over those that have seen the version.
    async fn evaluate(&self, before: Stored<Watchlist>, quote: Option<Item>) -> Result<RowOutcome> {
        let store = self.store;
        let quote = store.open::<Quote>(quote.as_ref())?;
        if self.version.begun_at <= before.seen_version {
            return Ok(RowOutcome::NothingToDo);
        }
        let mut after = before.row.clone();
        let mut tx = store.tx();
        let mut has_fired = false;
        match (Movement::of(quote.as_deref(), &before.target), quote) {
            (Movement::AtOrAbove, _) => after.crossing = None,
            (Movement::Below, Some(quote)) if before.enabled => match self.alert_for(&before).await? {
                Alert::NobodyListens => return Ok(RowOutcome::Skipped),
                Alert::Acknowledged(id) => after.crossing = Some(Crossing { id, owed: Vec::new() }),
                Alert::Owed(crossing, recipients) => {
                    let trigger = self.trigger(&before, &crossing.id, quote.price, recipients).await?;
                    add_event(&mut tx, &trigger, &*store.settings().await?);
                    after.crossing = Some(crossing);
                    has_fired = true;
                }
            },
            _ => {}
        }
        if has_fired || after != before.row {
            after.seen_version = self.version.begun_at;
            tx.put(&after, before.seen);
            store.commit(tx).await?;
        }
        Ok(if has_fired { RowOutcome::Queued } else { RowOutcome::NothingToDo })
    }

    async fn alert_for(&self, watchlist: &Watchlist) -> Result<Alert> {
        if let Some(crossing) = &watchlist.crossing
            && crossing.owed.is_empty()
        {
            return Ok(Alert::Acknowledged(crossing.id.clone()));
        }
        if !self.can_be_alerted(watchlist).await? {
            return Ok(Alert::NobodyListens);
        }
        // One that is paused or disabled is owed it too, and gets it from the first low version after it is back.
        let (tenant, event_type) = audience(watchlist);
        let subscribers = self.lookups.subscribers(&tenant, event_type).await?;
        let subscribers: Vec<EndpointId> = subscribers.into_iter().map(|endpoint| endpoint.id).collect();

        if let Some(crossing) = &watchlist.crossing {
            let acknowledged = load_acknowledgements(self.store, crossing).await?;
            if !acknowledged.is_empty() {
                return Ok(alert_the_rest(crossing, &subscribers, &acknowledged));
            }
        }
        if subscribers.is_empty() {
            return Ok(Alert::NobodyListens);
        }
        let id = match &watchlist.crossing {
            Some(unacknowledged) => unacknowledged.id.clone(),
            None => self.store.new_id(CrossingId::new),
        };
        Ok(Alert::Owed(Crossing { id, owed: subscribers }, Recipients::All))
    }

    /// Whether its plan is in force and, for a mail, the bridge is active.
    async fn can_be_alerted(&self, watchlist: &Watchlist) -> Result<bool> {
        let workspace = self.lookups.workspaces.get(&watchlist.tenant.workspace).await?;
        let is_paid_up = workspace.is_some_and(|workspace| !workspace.plan.is_expired(self.store.now()));
        Ok(is_paid_up && (watchlist.email.is_none() || self.lookups.has_mail_bridge().await?))
    }

    async fn trigger(
        &self,
        watchlist: &Watchlist,
        crossing: &CrossingId,
        price: Price,
        recipients: Recipients,
    ) -> Result<Event> {
        let mut alert = json!({
            "watchlist_id": watchlist.id,
            "crossing_id": crossing,
            "canonical_product_id": watchlist.product,
            "price": price,
            "target_price": watchlist.target.price,
            "currency": watchlist.target.currency,
            "source": {"id": watchlist.source, "version": self.version.name},
        });
        let data = match &watchlist.email {
            Some(to) => {
                // Erasing a workspace finds its mail by this.
                let workspace = self.lookups.workspaces.get(&watchlist.tenant.workspace).await?;
                alert["workspace_id"] = json!(workspace.as_ref().map(|workspace| &workspace.id));
                json!({"to": to, "template": WATCHLIST_TRIGGERED, "data": alert})
            }
            None => alert,
        };
        let (tenant, event_type) = audience(watchlist);
        let route = Route::Workspace(tenant, recipients);
        let mut event = Event::new(self.store.new_id(EventId::new), event_type, data.to_string(), route);
        event.source = Some(SourceTie { source: watchlist.source.clone(), begun_at: self.version.begun_at });
        event.crossing = Some(crossing.clone());
        Ok(event)
    }
}

/// Once someone has acknowledged a crossing, it goes again only to those who were told of it and have not.
fn alert_the_rest(crossing: &Crossing, subscribers: &[EndpointId], acknowledged: &[EndpointId]) -> Alert {
    let is_owed = |id: &&EndpointId| subscribers.contains(id) && !acknowledged.contains(id);
    let owed: Vec<EndpointId> = crossing.owed.iter().filter(is_owed).cloned().collect();
    if owed.is_empty() {
        return Alert::Acknowledged(crossing.id.clone());
    }
    Alert::Owed(Crossing { id: crossing.id.clone(), owed: owed.clone() }, Recipients::Only(owed))
}

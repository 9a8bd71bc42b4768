//! What a product's best offer means for one watchlist, and whom it is to tell.

use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{CrossingId, EndpointId};
use watchpost_domain::offer::Offer;
use watchpost_domain::price_rule::Verdict;
use watchpost_domain::skip::SkipReason;
use watchpost_store::cache::Memo;
use watchpost_store::records::crossing::{Crossing, Reception, Trigger};
use watchpost_store::records::market::{Best, Market};
use watchpost_store::records::watched_product::WatchedProduct;
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::records::watermark::Watermark;
use watchpost_store::tasks::all;
use watchpost_store::{Result, Seen, Stored, Tx, keys};

use super::Evaluator;
use crate::progress::RowOutcome;

/// Judges the watchlists of one product.
pub struct Judge<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub market: &'a Market<'a>,
    pub product: &'a WatchedProduct,
    /// The best, by currency.
    pub offers: Memo<String, Option<Offer>>,
}

pub enum Judgement<'a> {
    Unchanged,
    /// It stays as it is, so that a later version alerts whoever listens by then.
    NobodyListens,
    Changed(Box<Watchlist>, Seen, Option<Alert<'a>>),
}

pub struct Alert<'a> {
    pub crossing: CrossingId,
    pub best: Best<'a>,
    pub to: Vec<EndpointId>,
    /// Whether that is every subscriber.
    pub is_for_all: bool,
}

impl<'a> Judge<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, market: &'a Market<'a>, product: &'a WatchedProduct) -> Self {
        Self { evaluator, market, product, offers: Memo::default() }
    }

    pub async fn judge(&self, before: &Stored<Watchlist>) -> Result<Judgement<'a>> {
        if self.product.revision <= before.seen_revision {
            return Ok(Judgement::Unchanged);
        }
        let best = self.market.best(self.product, &before.target.currency);
        let mut after = before.row.clone();
        let mut alert = None;
        match (before.rule().verdict(best.map(|best| best.total), before.crossing.is_some()), best) {
            (Verdict::Arms, _) => self.arm(&mut after, best).await?,
            (Verdict::Holds, _) if before.crossing.as_ref().is_some_and(|it| it.owed.is_empty()) => {}
            (verdict @ (Verdict::Crosses | Verdict::Holds), Some(best)) if before.enabled => {
                let Some(audience) = self.audience(before).await? else { return Ok(Judgement::NobodyListens) };
                alert = self.alert(&mut after, verdict, best, audience).await?;
            }
            _ => {}
        }
        after.hints.product_name = after.hints.product_name.or_else(|| self.product.name.clone());
        if alert.is_none() && after == before.row {
            return Ok(Judgement::Unchanged);
        }
        after.seen_revision = self.product.revision;
        let crossing = after.crossing.as_ref().filter(|it| !it.owed.is_empty()).map(|it| &it.id);
        after.hints.triggers.retain(|trigger| self.market.is_current(&trigger.tie));
        // Those of earlier crossings are kept only so that a pause can cancel them, which needs no endpoints.
        for earlier in after.hints.triggers.iter_mut().filter(|trigger| Some(&trigger.crossing) != crossing) {
            earlier.to.clear();
        }
        Ok(Judgement::Changed(after.into(), before.seen, alert))
    }

    /// A watchlist's state and its trigger commit together.
    pub async fn add(&self, tx: &mut Tx, judgement: Judgement<'_>) -> Result<RowOutcome> {
        let (mut watchlist, seen, alert) = match judgement {
            Judgement::Unchanged => return Ok(RowOutcome::NothingToDo),
            Judgement::NobodyListens => return Ok(RowOutcome::Skipped(SkipReason::NobodyListens)),
            Judgement::Changed(watchlist, seen, alert) => (watchlist, seen, alert),
        };
        let outcome = if alert.is_some() { RowOutcome::Queued } else { RowOutcome::NothingToDo };
        if let Some(alert) = alert {
            self.add_trigger(tx, &mut watchlist, alert).await?;
        }
        tx.put(&*watchlist, seen);
        Ok(outcome)
    }

    async fn arm(&self, watchlist: &mut Watchlist, best: Option<Best<'_>>) -> Result<()> {
        let mut rule = watchlist.rule();
        if let Some(crossing) = watchlist.crossing.take()
            && rule.fell_from().is_some()
            && !was_heard(&crossing, &crossing.reception(self.evaluator.store).await?)
        {
            rule = rule.without_last_alert();
        }
        watchlist.set_rule(rule.armed_at(best.map(|best| best.total)));
        Ok(())
    }

    /// Its subscribers, unless it has none, its plan has lapsed or, for a mail, no bridge is active. One that is paused
    /// or disabled is owed a crossing too, and gets it from the first low version after it is back.
    async fn audience(&self, watchlist: &Watchlist) -> Result<Option<Vec<Endpoint>>> {
        let lookups = &self.evaluator.lookups;
        if !lookups.is_paid_up(&watchlist.tenant).await?
            || (watchlist.email.is_some() && !lookups.has_mail_bridge().await?)
        {
            return Ok(None);
        }
        let (tenant, event_type) = watchlist.audience();
        Ok(Some(lookups.subscribers(&tenant, event_type).await?).filter(|subscribers| !subscribers.is_empty()))
    }

    /// For a crossing that is new, or that some endpoint may still be owed.
    async fn alert(
        &self,
        watchlist: &mut Watchlist,
        verdict: Verdict,
        best: Best<'a>,
        mut owed: Vec<Endpoint>,
    ) -> Result<Option<Alert<'a>>> {
        let store = self.evaluator.store;
        let subscribers = owed.len();
        let mut rule = watchlist.rule();
        let mut continued = None;
        if let Some(last) = watchlist.crossing.take() {
            let reception = last.reception(store).await?;
            let was_heard = was_heard(&last, &reception);
            if !was_heard {
                rule = rule.without_last_alert();
            }
            if verdict == Verdict::Holds && was_heard {
                // It goes again only to those who were told of it and have not acknowledged.
                let is_owed = |id: &_| last.owed.contains(id) && !reception.acknowledged.contains(id);
                owed.retain(|endpoint| !reception.is_stopped && is_owed(&endpoint.id));
                continued = Some((last.id, rule));
            } else if verdict == Verdict::Holds && !reception.is_stopped {
                continued = Some((last.id, rule.alerted_at(best.total)));
            }
        }
        let (id, rule) = continued.unwrap_or_else(|| (store.new_id(CrossingId::new), rule.alerted_at(best.total)));
        watchlist.crossing = Some(Crossing { id: id.clone(), owed: owed.iter().map(|it| it.id.clone()).collect() });

        let to = self.not_on_the_way(watchlist, &id, &owed).await?;
        if to.is_empty() {
            return Ok(None);
        }
        watchlist.set_rule(rule);
        Ok(Some(Alert { crossing: id, best, is_for_all: to.len() == subscribers, to }))
    }

    /// Those that no earlier trigger of the crossing can still reach. One source's new version cancels only its own
    /// triggers, and a second beside a live one would tell the crossing twice. Spent triggers are forgotten.
    async fn not_on_the_way(
        &self,
        watchlist: &mut Watchlist,
        crossing: &CrossingId,
        owed: &[Endpoint],
    ) -> Result<Vec<EndpointId>> {
        let mut unreached: Vec<_> = owed.iter().map(|endpoint| endpoint.id.clone()).collect();
        for trigger in std::mem::take(&mut watchlist.hints.triggers) {
            if trigger.crossing == *crossing {
                let told = owed.iter().filter(|it| trigger.to.contains(&it.id) && self.market.is_current(&trigger.tie));
                let checks =
                    told.map(|it| async { self.can_reach(&trigger, it).await.map(|can| can.then_some(&it.id)) });
                let reached: Vec<_> = all(checks).await?.into_iter().flatten().collect();
                if reached.is_empty() {
                    continue;
                }
                unreached.retain(|id| !reached.contains(&id));
            }
            watchlist.hints.triggers.push(trigger);
        }
        Ok(unreached)
    }

    async fn can_reach(&self, trigger: &Trigger, endpoint: &Endpoint) -> Result<bool> {
        let store = self.evaluator.store;
        let key = keys::original_delivery(&endpoint.tenant, &trigger.event, &endpoint.id);
        Ok(match store.load::<Delivery>(&key).await? {
            Some(delivery) if delivery.status() == Status::Pending => endpoint.cancels(&delivery).is_none(),
            Some(delivery) => matches!(delivery.status(), Status::Sending | Status::Delivered),
            // Its fan-out is still to come, unless repair has seen that done or it has passed the endpoint over.
            None => {
                let watermark = store.load::<Watermark>(&keys::watermark()).await?;
                watermark.is_none_or(|checked| checked.event.as_str() < trigger.event.as_str())
                    && store.item(&keys::missed(&endpoint.id).key(trigger.event.as_str())).await?.is_none()
            }
        })
    }
}

fn was_heard(crossing: &Crossing, reception: &Reception) -> bool {
    crossing.owed.is_empty() || !reception.acknowledged.is_empty()
}

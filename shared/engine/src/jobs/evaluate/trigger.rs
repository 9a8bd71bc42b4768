//! The event that tells of a crossing: a webhook's data, or a request for a mail.

use serde_json::{Value, json};
use watchpost_domain::event_type::WATCHLIST_TRIGGERED;
use watchpost_domain::ids::EventId;
use watchpost_domain::offer::OfferView;
use watchpost_store::records::crossing::Trigger;
use watchpost_store::records::event::{Event, Recipients, Route, add_event};
use watchpost_store::records::unsubscribe::add_unsubscribe_token;
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::{Result, Tx};

use super::judge::{Alert, Judge};

/// A pause writes a mark for each, in one transaction.
const MOST_TRIGGERS_KEPT: usize = 32;

impl Judge<'_> {
    pub async fn add_trigger(&self, tx: &mut Tx, watchlist: &mut Watchlist, alert: Alert<'_>) -> Result<()> {
        let store = self.evaluator.store;
        let mut data = self.describe(watchlist, &alert).await?;
        if let Some(to) = &watchlist.email {
            data = self.request_mail(tx, watchlist, to, data).await?;
        }
        let (tenant, event_type) = watchlist.audience();
        let recipients = if alert.is_for_all { Recipients::All } else { Recipients::Only(alert.to.clone()) };
        let route = Route::Workspace(tenant, recipients);
        let mut event = Event::new(store.new_id(EventId::new), event_type, data.to_string(), route);
        event.source = Some(alert.best.tie());
        event.crossing = Some(alert.crossing.clone());
        add_event(tx, &event, &*store.settings().await?);

        let triggers = &mut watchlist.hints.triggers;
        triggers.push(Trigger { crossing: alert.crossing, event: event.id, tie: alert.best.tie(), to: alert.to });
        triggers.drain(..triggers.len().saturating_sub(MOST_TRIGGERS_KEPT));
        Ok(())
    }

    async fn describe(&self, watchlist: &Watchlist, Alert { crossing, best, .. }: &Alert<'_>) -> Result<Value> {
        let currency = &watchlist.target.currency;
        let offer = self.offers.get(currency, || self.market.offer(*best, &watchlist.product, currency)).await?;
        let offer = offer.map(OfferView::from);
        let rule = watchlist.rule();
        Ok(json!({
            "watchlist_id": watchlist.id,
            "crossing_id": crossing,
            "canonical_product_id": watchlist.product,
            "name": offer.as_ref().and_then(|offer| offer.name.as_ref()).or(self.product.name.as_ref()),
            "label": watchlist.extras.label,
            "condition": rule.condition(),
            "price": best.total,
            "currency": currency,
            "target_price": rule.target_price(),
            "percent": rule.percent(),
            "previous_price": rule.fell_from(),
            "source": {"id": best.source.id, "version": best.source.current.name},
            "offer": offer,
        }))
    }

    async fn request_mail(&self, tx: &mut Tx, watchlist: &Watchlist, to: &str, mut data: Value) -> Result<Value> {
        let evaluator = self.evaluator;
        // Erasing a workspace finds its mail by this.
        let workspace = evaluator.lookups.workspaces.get(&watchlist.tenant.workspace).await?;
        data["workspace_id"] = json!(workspace.as_ref().map(|workspace| &workspace.id));
        let language = watchlist.extras.language.unwrap_or_default();
        data["language"] = json!(language);
        let token = add_unsubscribe_token(evaluator.store, tx, &watchlist.tenant, to, language);
        let link = format!("{}/dashboard/unsubscribe?token={token}", evaluator.public_url.trim_end_matches('/'));
        Ok(json!({"to": to, "template": WATCHLIST_TRIGGERED, "unsubscribe_url": link, "data": data}))
    }
}

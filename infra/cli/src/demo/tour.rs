//! What the demo does and says.

use anyhow::{Context, ensure};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use watchpost_domain::time::{DAY, SECOND};
use watchpost_store::ports::{Clock, SystemClock};

use super::deployment::{Deployment, PATIENCE, text};
use super::receiver::{Arrival, Receiver};
use super::{land, traffic};

pub struct Tour {
    pub deployment: Deployment,
    pub receiver: Receiver,
}

fn show(Arrival { path, body, verified, answer }: &Arrival) {
    let signature = if *verified { "signature verified" } else { "signature NOT verified" };
    let request = format!("/{path} {body}").replace(char::is_control, " ");
    println!("   <- {request}\n      {signature}, answered {answer}");
}

impl Tour {
    async fn expect_delivery(&mut self) -> anyhow::Result<()> {
        let arrival = tokio::time::timeout(PATIENCE, self.receiver.arrivals.recv()).await;
        let arrival = arrival.ok().flatten().context("no delivery arrived")?;
        show(&arrival);
        ensure!(arrival.verified, "a delivery's signature was wrong");
        Ok(())
    }

    pub async fn run(&mut self) -> anyhow::Result<()> {
        println!("Watchpost is running at {}, and a receiver at http://{}", self.deployment.url, self.receiver.address);
        self.deliver().await?;
        self.retry().await?;
        self.watch().await?;
        self.flood_alert().await?;
        self.price_alert().await?;
        self.busy_day().await?;
        self.suggest().await
    }

    async fn publish_invoice(&self, number: u32) -> anyhow::Result<Value> {
        self.deployment
            .post(
                "/v1/admin/events",
                json!({"type": "invoice.paid", "workspace_id": "acme", "data": {"invoice": number}}),
            )
            .await
    }

    async fn deliver(&mut self) -> anyhow::Result<()> {
        println!("\n1. The customer Acme subscribes, and the operator publishes an event.");
        self.deployment
            .call(Method::PUT, "/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"}))
            .await?;
        let plan = json!({"watch_item_limit": 100, "event_read_limit": 10_000});
        self.deployment.post("/v1/admin/workspaces", json!({"id": "acme", "name": "Acme", "plan": plan})).await?;
        self.deployment.customer_key =
            text(&self.deployment.post("/v1/admin/workspaces/acme/keys", json!({"mode": "live"})).await?, "key")?
                .to_owned();
        let subscription = json!({
            "url": self.receiver.url("billing"),
            "events": ["invoice.*", "watchlist.triggered"],
            "description": "Billing service",
        });
        let endpoint = self.deployment.post("/v1/webhooks", subscription).await?;
        self.receiver.trust(&endpoint)?;
        self.publish_invoice(1001).await?;
        self.expect_delivery().await
    }

    async fn retry(&mut self) -> anyhow::Result<()> {
        println!("\n2. The receiver fails once. The retry is due in about 30 s, so the demo moves its clock.");
        self.receiver.fail_next("billing", StatusCode::INTERNAL_SERVER_ERROR, 1);
        self.publish_invoice(1002).await?;
        self.expect_delivery().await?;
        self.deployment.advance(40 * SECOND).await?;
        self.expect_delivery().await
    }

    async fn watch(&mut self) -> anyhow::Result<()> {
        println!("\n3. The operator loads its parcels' outlines, and Acme watches one parcel and an area of Warsaw.");
        let flood = json!({"audience": "feed", "subject_fields": ["parcel_ids", "geometry"]});
        self.deployment.call(Method::PUT, "/v1/admin/event-types/flood.changed", flood).await?;
        self.deployment.run_job("/v1/admin/places", json!({"places": land::places()})).await?;
        let watch = json!({"name": "Warsaw sites", "items": land::watch_items()});
        let watch = self.deployment.post("/v1/watches", watch).await?;
        let path = format!("/v1/watches/{}/webhook", text(&watch, "id")?);
        let endpoint = self.deployment.call(Method::PUT, &path, json!({"url": self.receiver.url("floods")})).await?;
        self.receiver.trust(&endpoint)?;
        let path = format!("/v1/webhooks/{}", text(&endpoint, "id")?);
        self.deployment.call(Method::PATCH, &path, json!({"description": "Flood alerts"})).await?;
        Ok(())
    }

    async fn flood_alert(&mut self) -> anyhow::Result<()> {
        println!(
            "\n4. Two daily exports of a flood layer are loaded. It names no parcel, but Tuesday's reaches Acme's."
        );
        for (day, records) in land::flood_exports() {
            let path = format!("/v1/admin/sources/floods/versions/{day}");
            self.deployment
                .post(&format!("{path}/records"), json!({"type": "flood.changed", "records": records}))
                .await?;
            let activation = json!({"type": "flood.changed", "expires_at": SystemClock.now() + 30 * DAY});
            let job = self.deployment.run_job(&format!("{path}/activate"), activation).await?;
            match job["baseline"] == true {
                true => println!("   {day}: the baseline, which publishes nothing"),
                false => println!("   {day}: {} changed, {} unchanged", job["changed"], job["unchanged"]),
            }
        }
        self.expect_delivery().await
    }

    async fn price_alert(&mut self) -> anyhow::Result<()> {
        println!("\n5. Acme wants headphones below 250 EUR, and their price falls from 279.00 to 239.90.");
        self.set_price("monday", "279.00").await?;
        let watchlist = json!({
            "canonical_product_id": "headphones",
            "condition": "target_price",
            "target_price": 250,
            "channel": "webhook",
        });
        self.deployment.post("/v1/watchlists", watchlist).await?;
        self.set_price("tuesday", "239.90").await?;
        self.expect_delivery().await
    }

    async fn set_price(&self, version: &str, price: &str) -> anyhow::Result<Value> {
        let path = format!("/v1/admin/sources/shops/versions/{version}");
        let observation = json!({"canonical_product_id": "headphones", "price": price, "currency": "EUR"});
        self.deployment.post(&format!("{path}/observations"), json!({"observations": [observation]})).await?;
        self.deployment.post(&format!("{path}/activate"), json!({"expires_at": SystemClock.now() + 30 * DAY})).await
    }

    async fn busy_day(&mut self) -> anyhow::Result<()> {
        println!("\n6. The clock runs through a day of made-up events, and at its end Acme's CRM is down for a while.");
        traffic::play_a_day(&self.deployment, &self.receiver).await?;
        let arrivals: Vec<_> = std::iter::from_fn(|| self.receiver.arrivals.try_recv().ok()).collect();
        ensure!(arrivals.iter().all(|arrival| arrival.verified), "a delivery's signature was wrong");
        let failed = arrivals.iter().filter(|arrival| !arrival.answer.is_success()).count();
        println!("   <- {} requests, every signature verified, {failed} answered with an error", arrivals.len());
        Ok(())
    }

    async fn suggest(&self) -> anyhow::Result<()> {
        let link = self.deployment.post("/v1/admin/workspaces/acme/portal-links", json!({})).await?;
        let Deployment { url, admin_key: admin, customer_key: customer, .. } = &self.deployment;
        println!(
            r#"
Open Acme's dashboard (the link works once, for ten minutes; after that, sign in with Acme's key below):
  {link}

Publish an event, list Acme's deliveries, or search the history:
  curl {url}/v1/admin/events -H 'Authorization: Bearer {admin}' \
    -d '{{"type": "invoice.paid", "workspace_id": "acme", "data": {{"invoice": 1003}}}}'
  curl {url}/v1/webhook-deliveries -H 'Authorization: Bearer {customer}'
  curl '{url}/v1/events?q=powisle' -H 'Authorization: Bearer {customer}'"#,
            link = text(&link, "url")?
        );
        Ok(())
    }

    pub async fn show_later_deliveries(&mut self) {
        while let Some(arrival) = self.receiver.arrivals.recv().await {
            show(&arrival);
        }
    }
}

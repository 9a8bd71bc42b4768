//! What the demo does and says.

use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use watchpost_domain::time::DAY;
use watchpost_service::ports::{Clock, SystemClock};

use super::receiver::{Arrival, Receiver};

const PATIENCE: Duration = Duration::from_secs(20);

pub struct Tour {
    http: reqwest::Client,
    url: String,
    admin_key: String,
    customer_key: String,
    receiver: Receiver,
}

fn text<'a>(result: &'a Value, field: &str) -> anyhow::Result<&'a str> {
    result[field].as_str().with_context(|| format!("the answer has no {field}"))
}

fn show(Arrival { body, verified, answer }: &Arrival) {
    let signature = if *verified { "signature verified" } else { "signature NOT verified" };
    println!("   <- {}\n      {signature}, answered {answer}", body.replace(char::is_control, " "));
}

impl Tour {
    pub fn new(url: String, admin_key: &str, receiver: Receiver) -> anyhow::Result<Self> {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
        Ok(Self { http, url, admin_key: admin_key.to_owned(), customer_key: String::new(), receiver })
    }

    /// Calls as the operator or as the customer, as the path asks.
    async fn call(&self, method: Method, path: &str, body: Value) -> anyhow::Result<Value> {
        let key = if path.starts_with("/v1/admin/") { &self.admin_key } else { &self.customer_key };
        let reply = self.http.request(method, [&self.url, path].concat()).bearer_auth(key).json(&body).send().await?;
        let mut answer: Value = reply.json().await?;
        ensure!(answer["code"].is_null(), "{path}: {}", answer["detail"]);
        Ok(answer["result"].take())
    }

    async fn post(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        self.call(Method::POST, path, body).await
    }

    async fn expect_delivery(&mut self) -> anyhow::Result<()> {
        let arrival = self.receiver.next(PATIENCE).await?;
        show(&arrival);
        ensure!(arrival.verified, "a delivery's signature was wrong");
        Ok(())
    }

    pub async fn run(&mut self) -> anyhow::Result<()> {
        println!("Watchpost is running at {}, and a receiver at {}", self.url, self.receiver.url);
        self.deliver().await?;
        self.retry().await?;
        self.watch().await?;
        self.price_alert().await?;
        self.suggest().await
    }

    async fn publish_invoice(&self, number: u32) -> anyhow::Result<Value> {
        self.post(
            "/v1/admin/events",
            json!({"type": "invoice.paid", "workspace_id": "acme", "data": {"invoice": number}}),
        )
        .await
    }

    async fn deliver(&mut self) -> anyhow::Result<()> {
        println!("\n1. The customer Acme subscribes, and the operator publishes an event.");
        self.call(Method::PUT, "/v1/admin/event-types/invoice.paid", json!({"audience": "workspace"})).await?;
        let plan = json!({"watch_item_limit": 100, "event_read_limit": 10_000});
        self.post("/v1/admin/workspaces", json!({"id": "acme", "name": "Acme", "plan": plan})).await?;
        self.customer_key =
            text(&self.post("/v1/admin/workspaces/acme/keys", json!({"mode": "live"})).await?, "key")?.to_owned();
        let subscription = json!({"url": self.receiver.url, "events": ["invoice.*", "watchlist.triggered"], "description": "The demo's receiver"});
        let endpoint = self.post("/v1/webhooks", subscription).await?;
        self.receiver.trust(text(&endpoint, "id")?, text(&endpoint, "secret")?);
        self.publish_invoice(1001).await?;
        self.expect_delivery().await
    }

    async fn retry(&mut self) -> anyhow::Result<()> {
        println!("\n2. The receiver fails once. The retry is due in about 30 s, so the demo moves its clock.");
        self.receiver.fail_next();
        let path = format!("/v1/webhook-deliveries?event_id={}", text(&self.publish_invoice(1002).await?, "id")?);
        self.expect_delivery().await?;
        let recorded = async {
            while self.call(Method::GET, &path, json!({})).await?[0]["attempts"] != 1 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            anyhow::Ok(())
        };
        tokio::time::timeout(PATIENCE, recorded).await.context("the failure was not recorded")??;
        self.post("/v1/admin/clock", json!({"advance_seconds": 40})).await?;
        self.expect_delivery().await
    }

    async fn watch(&mut self) -> anyhow::Result<()> {
        println!("\n3. Acme watches an area of Warsaw, and a flood zone inside it changes.");
        self.call(Method::PUT, "/v1/admin/event-types/flood.changed", json!({"audience": "feed"})).await?;
        let ring = [[21.00, 52.22], [21.05, 52.21], [21.06, 52.25], [21.02, 52.27], [21.00, 52.22]];
        let watch = self
            .post("/v1/watches", json!({"items": [{"polygon": {"type": "Polygon", "coordinates": [ring]}}]}))
            .await?;
        let path = format!("/v1/watches/{}/webhook", text(&watch, "id")?);
        let endpoint = self.call(Method::PUT, &path, json!({"url": self.receiver.url})).await?;
        self.receiver.trust(text(&endpoint, "id")?, text(&endpoint, "secret")?);
        let subject =
            json!({"geometry": {"type": "Point", "coordinates": [21.03, 52.24]}, "label": "Powiśle, Warszawa"});
        self.post("/v1/admin/events", json!({"type": "flood.changed", "subject": subject, "data": {"zone": "Q100"}}))
            .await?;
        self.expect_delivery().await
    }

    async fn price_alert(&mut self) -> anyhow::Result<()> {
        println!("\n4. Acme wants headphones below 250 EUR, and their price falls from 279.00 to 239.90.");
        self.set_price("monday", "279.00").await?;
        let watchlist = json!({"canonical_product_id": "headphones", "condition": "target_price", "target_price": 250, "channel": "webhook"});
        self.post("/v1/watchlists", watchlist).await?;
        self.set_price("tuesday", "239.90").await?;
        self.expect_delivery().await
    }

    async fn set_price(&self, version: &str, price: &str) -> anyhow::Result<Value> {
        let path = format!("/v1/admin/sources/shops/versions/{version}");
        let observation = json!({"canonical_product_id": "headphones", "price": price, "currency": "EUR"});
        self.post(&format!("{path}/observations"), json!({"observations": [observation]})).await?;
        self.post(&format!("{path}/activate"), json!({"expires_at": SystemClock.now() + DAY})).await
    }

    async fn suggest(&self) -> anyhow::Result<()> {
        let link = self.post("/v1/admin/workspaces/acme/portal-links", json!({})).await?;
        let (url, admin, customer) = (&self.url, &self.admin_key, &self.customer_key);
        println!(
            r#"
Open Acme's dashboard (the link works once; after that, sign in with Acme's key below):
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
        while let Ok(arrival) = self.receiver.next(Duration::MAX).await {
            show(&arrival);
        }
    }
}

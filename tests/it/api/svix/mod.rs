//! Svix's API. The live tests go through Svix's own libraries; these need the clock, the table or the native API.

mod access;
mod messages;
mod operational;
mod profile;
mod read_costs;
mod tasks;

use super::support::*;

const SHOP: &str = "/app/shop";

trait Svix {
    /// Returns the body, or `null` if there is none.
    async fn svix(&self, method: &str, path: &str, body: Value) -> Value;
    async fn svix_status(&self, method: &str, path: &str, body: Value) -> u16;

    async fn read(&self, path: &str) -> Value {
        self.svix("GET", path, Value::Null).await
    }

    /// Every page of a list.
    async fn rows(&self, path: &str) -> Vec<Value> {
        let path = format!("{path}{}limit=3", if path.contains('?') { '&' } else { '?' });
        let mut page = self.read(&path).await;
        let mut rows = Vec::new();
        loop {
            rows.extend(page["data"].as_array().expect("a list").iter().cloned());
            if page["done"] == true {
                return rows;
            }
            page = self.read(&format!("{path}&iterator={}", text(&page["iterator"]))).await;
        }
    }
}

impl Svix for Client {
    async fn svix(&self, method: &str, path: &str, body: Value) -> Value {
        let reply = self.call(method, &format!("/api/v1{path}"), body).await;
        assert!(reply.status < 300, "{method} {path}: {reply:?}");
        if reply.body.is_empty() { Value::Null } else { reply.json() }
    }

    async fn svix_status(&self, method: &str, path: &str, body: Value) -> u16 {
        self.call(method, &format!("/api/v1{path}"), body).await.status
    }
}

/// Creates the application `shop`.
async fn with_shop(app: App) -> App {
    app.admin.svix("POST", "/app", json!({"name": "Shop", "uid": "shop"})).await;
    app
}

async fn shop() -> App {
    with_shop(App::start().await).await
}

/// An endpoint of `shop`, and its path.
async fn endpoint(app: &App, fields: Value, statuses: &[u16]) -> (Hook, String) {
    let hook = app.receivers.hook(statuses);
    let made = app.admin.svix("POST", "/app/shop/endpoint", merged(json!({"url": hook.url}), fields)).await;
    (hook, format!("{SHOP}/endpoint/{}", text(&made["id"])))
}

/// Sends a message to `shop`, settles, and returns its path.
async fn send(app: &App, fields: Value) -> String {
    let message = merged(json!({"eventType": "invoice.paid", "payload": {}}), fields);
    let sent = app.admin.svix("POST", "/app/shop/msg", message).await;
    app.settle().await;
    format!("{SHOP}/msg/{}", text(&sent["id"]))
}

fn id_in(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Longer than the longest wait, seven times.
async fn outlast_the_retries(app: &App) {
    for wait in [MINUTE, 10 * MINUTE, HOUR, 3 * HOUR, 7 * HOUR, 13 * HOUR, 13 * HOUR] {
        app.advance(wait).await;
    }
}

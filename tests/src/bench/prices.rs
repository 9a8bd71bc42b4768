//! A large source against many watchlists, a tenth of which fire.

use std::time::Instant;

use serde_json::json;

use super::receiver::Receiver;
use super::server::Server;
use super::{for_each, until};
use crate::client::text;

async fn load(server: &Server, version: &str, products: usize, price: impl Fn(usize) -> u32) {
    let path = format!("/v1/admin/sources/shop/versions/{version}/observations");
    let row =
        |number| json!({"canonical_product_id": format!("sku-{number}"), "price": price(number), "currency": "EUR"});
    for_each(0..products / 1000, 4, async |call| {
        let rows: Vec<_> = (call * 1000..(call + 1) * 1000).map(row).collect();
        server.admin.post(&path, json!({"observations": rows})).await;
    })
    .await;
}

async fn activate(server: &Server, version: &str, products: usize) {
    let body = json!({"expires_at": "2100-01-01T00:00:00Z", "expected_count": products});
    let job = server.admin.post(&format!("/v1/admin/sources/shop/versions/{version}/activate"), body).await;
    until(async || server.admin.get(&format!("/v1/jobs/{}", text(&job["job_id"]))).await["status"] == "done").await;
}

pub async fn run(products: usize) {
    for products in [products / 10, products] {
        let server = Server::start().await;
        let receiver = Receiver::start();
        let watchlists = products / 10;
        server.subscribe(&receiver.url(0), "watchlist.triggered").await;
        load(&server, "1", products, |_| 10).await;
        activate(&server, "1", products).await;
        // One workspace's creations take turns at its count of slots, so more at a time would only race.
        for_each(0..watchlists, 1, async |number| {
            let watchlist = json!({"canonical_product_id": format!("sku-{}", number * 10), "condition": "target_price",
                "target_price": 10, "channel": "webhook"});
            server.api.post("/v1/watchlists", watchlist).await;
        })
        .await;

        let began = Instant::now();
        load(&server, "2", products, |number| if number % 100 == 0 { 9 } else { 10 }).await;
        let loading = began.elapsed();
        let began = Instant::now();
        activate(&server, "2", products).await;
        until(async || receiver.others() == watchlists / 10).await;
        let evaluating = began.elapsed();
        let memory = server.megabytes("VmHWM");
        println!(
            "{products} products loaded in {loading:.1?}; {watchlists} watchlists evaluated and {} alerts delivered \
            in {evaluating:.1?}; peak memory {memory:.0} MB",
            receiver.others()
        );
    }
}

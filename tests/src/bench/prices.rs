//! A price comparison: twenty sources, each product in five of them, and one source's new version.

use std::ops::Range;
use std::time::Instant;

use serde_json::{Value, json};

use super::receiver::Receiver;
use super::server::Server;
use super::{for_each, median_time, until};
use crate::client::text;

const SOURCES: usize = 20;
/// Each source has a quarter of the products.
const QUARTERS: usize = 4;
const TARGET: usize = 100;

/// Ids in no order, as barcodes are.
fn product(number: usize) -> String {
    format!("{:013}", number.wrapping_mul(7_919_000_017) % 10_000_000_000_000)
}

/// In a new version every price moves, and one in ten falls below the target.
fn offer(source: usize, number: usize, is_new: bool) -> Value {
    let price =
        if is_new && number % 70 < 7 { TARGET - 20 } else { TARGET + (number + source + usize::from(is_new)) % 50 };
    let id = product(number * QUARTERS + source % QUARTERS);
    json!({"price": format!("{price}.90"), "currency": "EUR", "seller": format!("Shop {source}"), "shipping": "4.90",
        "name": format!("Wireless headphones with noise cancelling, model {number}"),
        "url": format!("https://shop-{source}.example/products/{id}"), "canonical_product_id": id})
}

async fn load(server: &Server, source: usize, version: &str, offers: usize) {
    let path = format!("/v1/admin/sources/shop-{source}/versions/{version}/observations");
    for_each(0..offers / 1000, 4, async |call| {
        let rows: Vec<_> = (call * 1000..(call + 1) * 1000).map(|it| offer(source, it, version != "1")).collect();
        server.admin.post(&path, json!({"observations": rows})).await;
    })
    .await;
}

/// Returns how many alerts it queued.
async fn activate(server: &Server, source: usize, version: &str) -> usize {
    let path = format!("/v1/admin/sources/shop-{source}/versions/{version}/activate");
    let job = server.admin.post(&path, json!({"expires_at": "2100-01-01T00:00:00Z"})).await;
    let job = format!("/v1/jobs/{}", text(&job["job_id"]));
    until(async || server.admin.get(&job).await["status"] == "done").await;
    server.admin.get(&job).await["queued"].as_u64().expect("a count") as usize
}

/// One on every eighth product, spread evenly over the quarters.
async fn watch(server: &Server, numbers: Range<usize>) {
    let watchlist = |number: usize| {
        json!({"canonical_product_id": product(number / QUARTERS * 8 * QUARTERS + number % QUARTERS),
            "condition": "target_price", "target_price": TARGET, "channel": "webhook"})
    };
    for batch in Vec::from_iter(numbers.map(watchlist)).chunks(100) {
        let entries = server.api.post("/v1/watchlists/batch", json!({"watchlists": batch})).await;
        assert!(entries.as_array().is_some_and(|all| all.iter().all(|it| it["id"].is_string())), "{entries}");
    }
}

pub async fn run(offers: usize) {
    for offers in [offers / 10, offers] {
        let server = Server::start().await;
        let receiver = Receiver::start();
        server.subscribe(&receiver.url(0), "watchlist.triggered").await;
        let began = Instant::now();
        for source in 0..SOURCES {
            load(&server, source, "1", offers).await;
            activate(&server, source, "1").await;
        }
        println!("{SOURCES} sources of {offers} offers loaded in {:.1?}", began.elapsed());
        let began = Instant::now();
        watch(&server, 0..offers / 2).await;
        println!("{} watchlists created in {:.1?}", offers / 2, began.elapsed());

        // So that the peak of memory is the new version's.
        server.rest().await;
        let server = server.restart();
        server.rest().await;
        let began = Instant::now();
        load(&server, 0, "2", offers).await;
        let loading = began.elapsed();
        let began = Instant::now();
        let alerts = activate(&server, 0, "2").await;
        let evaluating = began.elapsed();
        until(async || receiver.others() == alerts).await;
        println!(
            "a new version loaded in {loading:.1?} and evaluated in {evaluating:.1?}; its {alerts} alerts delivered \
            after {:.1?}; peak memory {:.0} MB",
            began.elapsed(),
            server.megabytes("VmHWM")
        );
        for query in ["limit=100", "q=no+such+thing"] {
            let time = median_time(9, async |_| drop(server.api.get(&format!("/v1/watchlists?{query}")).await)).await;
            println!("a page of watchlists with {query} in {time:.1?}");
        }
    }
}

//! Matching one event among many watch items, and one event that matches many watches.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::load::Traffic;
use super::receiver::Receiver;
use super::server::Server;
use super::{for_each, median_time, parcel, percentile, point, rest};
use crate::app::App;
use crate::client::{Client, text};

const ITEMS_PER_WATCH: usize = 100;
const WORKSPACES: usize = 50;
const SAMPLES: usize = 300;

/// Every tenth is a polygon of about 150 m.
fn item(number: usize) -> Value {
    let [x, y] = point(number);
    let side = 0.002;
    let ring = [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]];
    match number % 10 {
        0 => json!({"polygon": {"type": "Polygon", "coordinates": [ring]}}),
        1..=3 => json!({"key": format!("key-{number}")}),
        _ => json!({"parcel_id": parcel(number)}),
    }
}

pub async fn watch(client: &Client, items: Vec<Value>, url: &str) {
    let id = text(&client.post("/v1/watches", json!({"items": items})).await["id"]);
    client.put(&format!("/v1/watches/{id}/webhook"), json!({"url": url})).await;
}

pub async fn among_items(items: usize) {
    let app = App::start().await;
    let mut clients = Vec::new();
    let mut stored = 0;
    app.admin.put("/v1/admin/event-types/land.changed", json!({"audience": "feed"})).await;
    for number in 0..WORKSPACES {
        clients.push(app.workspace(&format!("w{number}"), json!({"watch_item_limit": null})).await);
    }
    let hook = app.receivers.hook(&[]);
    for size in [items / 10, items] {
        for_each(stored / ITEMS_PER_WATCH..size / ITEMS_PER_WATCH, 4, async |number| {
            let items = (number * ITEMS_PER_WATCH..(number + 1) * ITEMS_PER_WATCH).map(item).collect();
            watch(&clients[number % WORKSPACES], items, &hook.url).await;
        })
        .await;
        stored = size;
        app.advance(Duration::from_secs(300)).await;
        rest(std::process::id()).await;

        // It lies in one polygon and names one parcel, of the same watch.
        let deliver = async |sample: usize| {
            let number = sample * size / SAMPLES / 10 * 10;
            let geometry = json!({"type": "Point", "coordinates": point(number).map(|degrees| degrees + 0.001)});
            let subject = json!({"geometry": geometry, "parcel_ids": [parcel(number + 5)]});
            app.admin.post("/v1/admin/events", json!({"type": "land.changed", "subject": subject, "data": 0})).await;
            while !app.workers.are_idle() {
                std::thread::sleep(Duration::from_micros(20));
            }
        };
        let before = hook.received().len();
        let time = median_time(SAMPLES, &deliver).await;
        let deliveries = (hook.received().len() - before) as f64 / SAMPLES as f64;
        app.meter.start();
        median_time(SAMPLES, &deliver).await;
        let reading = app.meter.stop();
        let reads = reading.table_reads as f64 / SAMPLES as f64;
        let units = reading.read_units / SAMPLES as f64;
        println!("{size} items: {time:.2?}, {reads:.1} reads and {units:.1} read units for {deliveries:.2} deliveries");
    }
}

pub async fn crowd(watches: usize) {
    for watches in [watches / 10, watches] {
        let server = Server::start().await;
        let receiver = Receiver::start();
        let mut clients = Vec::new();
        server.admin.put("/v1/admin/event-types/land.changed", json!({"audience": "feed"})).await;
        server.subscribe(&receiver.url(0), "invoice.paid").await;
        for id in (0..WORKSPACES).map(|number| format!("w{number}")) {
            let workspace = json!({"id": id, "name": id, "plan": {"watch_item_limit": null}});
            server.admin.post("/v1/admin/workspaces", workspace).await;
            clients.push(server.client(&id).await);
        }
        let items = vec![json!({"gmina_teryt": "146501"})];
        for_each(0..watches, 16, async |n| watch(&clients[n % WORKSPACES], items.clone(), &receiver.url(n)).await)
            .await;
        server.rest().await;

        let event = json!({"type": "land.changed", "subject": {"gmina_teryts": ["146501"]}, "data": 0});
        let began = Instant::now();
        let _ = server.admin.post("/v1/admin/events", event).await;
        let interval = Some(Duration::from_millis(5));
        let others = Traffic { interval, ..Traffic::PLAIN }
            .publish(server.address, &server.admin.key, |_| receiver.others() < watches);
        let took = began.elapsed();
        let worst = percentile(receiver.collect(others).await.latencies, 100);
        println!("{watches} watches told in {took:.1?}; the slowest of {others} other events took {worst:.0?}");
    }
}

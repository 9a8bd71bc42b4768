//! What a large store and a large backlog do to speed, memory and disk.

use std::time::{Duration, Instant};

use serde_json::json;

use super::load::Traffic;
use super::receiver::Receiver;
use super::server::Server;
use super::speed::Load;
use super::{for_each, median_time, percentile};
use crate::client::text;

async fn publish_batches(server: &Server, events: usize) {
    let body = format!(r#"{{"events":[{}]}}"#, vec![Traffic::PLAIN.event(0, Duration::ZERO); 100].join(","));
    for_each(0..events / 100, 4, async |_| {
        drop(server.admin.call("POST", "/v1/admin/events/batch", &body).await.result())
    })
    .await;
}

/// The median of three runs, each from rest.
async fn single_rate(server: &Server, receiver: &Receiver) -> f64 {
    let mut rates = Vec::new();
    for _ in 0..3 {
        server.rest().await;
        rates.push(Load::new(Traffic::PLAIN, 30_000).drive(server, receiver).await.per_second);
    }
    percentile(rates, 50)
}

pub async fn stored(deliveries: usize) {
    let server = Server::start().await;
    let receiver = Receiver::start();
    let endpoint = text(&server.subscribe(&receiver.url(0), "invoice.paid").await["id"]);
    let empty = single_rate(&server, &receiver).await;

    let mut others = Vec::new();
    for number in 1..10 {
        others.push(text(&server.subscribe(&receiver.url(number), "invoice.paid").await["id"]));
    }
    for _ in 0..deliveries / 20_000 {
        publish_batches(&server, 2000).await;
        receiver.collect(20_000).await;
    }
    for id in others {
        server.api.delete(&format!("/v1/webhooks/{id}")).await;
    }
    server.rest().await;
    server.advance(200).await;
    let full = single_rate(&server, &receiver).await;
    println!("single: {empty:.0} a second when empty, {full:.0} with {deliveries} stored");

    server.rest().await;
    let of_endpoint = format!("/v1/webhook-deliveries?limit=100&subscription_id={endpoint}");
    for path in ["/v1/webhook-deliveries?limit=100", &of_endpoint, "/v1/webhook-metrics"] {
        println!("{path}: {:.1?}", median_time(21, async |_| drop(server.api.get(path).await)).await);
    }
    println!("peak memory: {:.0} MB", server.megabytes("VmHWM"));
    let began = Instant::now();
    let server = server.restart();
    server.api.get("/v1/webhook-deliveries").await;
    println!("from kill -9 to the first list page: {:.2?}", began.elapsed());

    server.rest().await;
    let before = server.disk_megabytes();
    server.advance(40 * 86_400).await;
    tokio::time::sleep(Duration::from_secs(3)).await;
    server.rest().await;
    println!("disk: {before} MB, and {} MB once all has expired", server.disk_megabytes());
}

pub async fn held(deliveries: usize) {
    let server = Server::start().await;
    let receiver = Receiver::start();
    // Bound and never listening, so that connections are refused and nobody else can take the port.
    let dead = tokio::net::TcpSocket::new_v4().expect("a socket");
    dead.bind(([127, 0, 0, 1], 0).into()).expect("a free port");
    let endpoint = server.subscribe(&format!("http://{}/", dead.local_addr().expect("a port")), "invoice.paid").await;
    publish_batches(&server, deliveries).await;
    server.rest().await;
    server.advance(3600).await;
    server.rest().await;
    assert_eq!(server.api.get("/v1/webhook-metrics").await["by_status"]["pending"], deliveries);
    println!("{deliveries} held: peak memory {:.0} MB", server.megabytes("VmHWM"));

    let began = Instant::now();
    let path = format!("/v1/webhooks/{}", text(&endpoint["id"]));
    receiver.take_over(dead);
    server.api.patch(&path, json!({"enabled": true})).await;
    receiver.collect(deliveries).await;
    println!("released in {:.0?}: peak memory {:.0} MB", began.elapsed(), server.megabytes("VmHWM"));
}
